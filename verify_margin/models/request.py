"""What the user passed beside the model."""

import math
import numbers
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..arrays import Array, Indices, is_sparse
from ..errors import InputError
from ..files import PathLike
from ..problem import Intercept

FLAGS = {
    "C": "-C",
    "nu": "--nu",
    "epsilon": "--epsilon",
    "class_weight": "--class-weight",
    "intercept": "--intercept",
    "loss": "--loss",
    "scale": "--scale",
}

Step = Callable[[Any], Any]  # from rows to rows: a scaler, a choice of columns


@dataclass(frozen=True, eq=False)
class Request:
    X: Any  # as given: a pipeline may need a data frame, or text
    y: Any
    sample_weight: Array | None
    C: float | None = None
    class_weight: Mapping[Any, float] | None = None
    nu: float | None = None
    epsilon: float | None = None
    intercept: Intercept | None = None
    loss: str | None = None
    scale: PathLike | None = None  # a scale file
    trust_pickle: bool = False
    feature_names: Sequence[str] | None = None
    first_index: int = 1  # the svmlight index of X's column 0
    labelled: bool = True  # otherwise y was not given, and is all ones
    steps: tuple[Step, ...] = ()  # what made X of the user's rows
    computed: bool = False  # X came out of a pipeline, so its last digits may differ from those in training
    refit: bool = False  # a pipeline's steps are to be fitted again, to learn what they passed on in training
    slack: Array | float = 0.0  # how far a file's rounded scaling may have moved each column of X
    classes: list[Any] | None = None  # what a multiclass wrapper's inner 0 and 1 stand for
    understood: dict[str, str] = field(default_factory=dict)

    @classmethod
    def checked(cls, X: Any, y: Any = None, sample_weight: Any = None, **options: Any) -> Request:
        try:
            n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
            labelled, y = y is not None, np.ones(n_rows) if y is None else np.asarray(y)
            weight = None if sample_weight is None else np.asarray(sample_weight, dtype=np.float64)
        except TypeError, ValueError, IndexError:
            raise InputError("X, y or sample_weight is not an array; pass one entry for each row") from None
        y = y[:, 0] if y.shape == (n_rows, 1) else y
        weight = np.full(n_rows, weight) if weight is not None and weight.ndim == 0 else weight
        for name, values in (("y", y), ("sample_weight", weight)):
            if values is not None and values.shape != (n_rows,):
                raise InputError(
                    f"X has {n_rows} rows but {name} has shape {values.shape}; "
                    "call check_model(model, X, y) with one entry for each row"
                )
        if weight is not None and not (np.isfinite(weight) & (weight >= 0)).all():
            raise InputError("a sample weight is negative, NaN or infinite; pass finite weights of 0 or more")
        request = cls(X, y, weight, labelled=labelled, **options)
        request._check_options()
        return request

    def _check_options(self) -> None:
        if self.C is not None and not _within(self.C, math.inf):
            raise InputError(f"-C {self.C!r} is not valid; pass a positive number")
        if self.nu is not None and not _within(self.nu, 1):
            raise InputError(f"--nu {self.nu!r} is not valid; pass a number above 0 and at most 1")
        if self.epsilon is not None and not (self.epsilon == 0 or _within(self.epsilon, 1e299)):
            raise InputError(f"--epsilon {self.epsilon!r} is not valid; pass a number of 0 or more")
        weights = {} if self.class_weight is None else self.class_weight
        if not (isinstance(weights, Mapping) and all(_within(weight, 1e300) for weight in weights.values())):
            raise InputError(f"--class-weight {weights!r} is not valid; give each label a positive weight")

    def targets(self) -> Any:
        """y, for a model that was trained on one."""
        if not self.labelled:
            raise InputError("only a one-class model has no y; pass the labels or targets of training")
        return self.y

    def through(self, step: Step) -> Request:
        """With X as the model's own preprocessing passes it on. New rows will take the same step."""
        return replace(self, X=step(self.X), steps=(*self.steps, step))

    def of_rows(self, rows: Indices) -> Request:
        if np.array_equal(rows, np.arange(len(self.y))):
            return self
        from sklearn.utils import _safe_indexing

        X = _safe_indexing(self.X.tocsr() if is_sparse(self.X) else self.X, rows)
        weight = None if self.sample_weight is None else self.sample_weight[rows]
        return replace(self, X=X, y=self.y[rows], sample_weight=weight)

    def noting(self, **understood: str) -> Request:
        return replace(self, understood=self.understood | understood)

    def refuse(self, model: str, *options: str) -> None:
        """Stop at an option that means nothing for this model."""
        for option in options:
            if getattr(self, option) is not None:
                raise InputError(f"{FLAGS[option]} does not apply to {model}; leave it out")


def after(steps: Sequence[Step], X: Any) -> Any:
    for step in steps:
        X = step(X)
    return X


def _within(value: Any, highest: float) -> bool:
    return isinstance(value, numbers.Real) and 0 < float(value) <= highest
