"""Binary classification, and how it compiles to the one dual.

With f(x) = w·φ(x) + b and a cost Cᵢ for each row:

    primal   min ½‖w‖² [+ ½(b/s)²] + Σ Cᵢ max(0, 1 − yᵢf(xᵢ))^p       p = 1 or 2; a hard margin has Cᵢ = ∞
    dual     max Σαᵢ − ½ ΣΣ αᵢαⱼyᵢyⱼ (k(xᵢ, xⱼ) + lift) − ½ Σ ridgeᵢ αᵢ²
             subject to 0 ≤ αᵢ ≤ upperᵢ, and Σαᵢyᵢ = 0 if the intercept is free
"""

import math
import numbers
from collections.abc import Callable, Mapping, Sized
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from . import kernels
from .arrays import Array, Indices, Matrix, dense, frozen, is_sparse
from .dual import Dual
from .errors import InputError

Loss = Literal["hinge", "squared_hinge"]
Intercept = Literal["free", "penalised", "none"]


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Problem:
    """Training data and the objective to minimise on it.

    `y` holds any two labels; the larger is +1. `C=None` is a hard margin. Row i costs
    `C * sample_weight[i] * class_weight[label]`, and a row of weight 0 takes no part.
    A penalised intercept adds ½(b / intercept_scaling)², as LIBLINEAR does.

    A problem has its own copy of the data and cannot be changed; `replace` makes another.
    """

    X: Matrix
    y: Array  # ±1
    labels: tuple[Any, Any]  # what −1 and +1 stand for
    C: float | None
    kernel: kernels.Kernel
    sample_weight: Array | None
    loss: Loss
    intercept: Intercept
    intercept_scaling: float

    def __init__(
        self,
        X: Any,
        y: Any,
        C: float | None = None,
        kernel: kernels.Kernel | str | Callable[[Any, Any], Any] = "linear",
        sample_weight: Any = None,
        loss: Loss = "hinge",
        intercept: Intercept = "free",
        *,
        class_weight: Mapping[Any, float] | None = None,
        intercept_scaling: float = 1.0,
    ) -> None:
        X = as_matrix(X)
        labels, y = _signs(y, X.shape[0])
        vars(self).update(
            X=X,
            y=y,
            labels=labels,
            C=None if C is None or math.inf == C else _positive("C", C),
            kernel=_kernel(kernel, X),
            sample_weight=_weights(sample_weight, class_weight, labels, y),
            loss=_choice("loss", loss, Loss),
            intercept=_choice("intercept", intercept, Intercept),
            intercept_scaling=_positive("intercept_scaling", intercept_scaling),
        )
        if not 1e-150 < self.intercept_scaling < 1e150:
            raise InputError(
                f"intercept_scaling={intercept_scaling!r} is out of range; keep it within 1e±150"
            )
        if (
            self.C is not None
            and not 1e-300 < self.costs[self.costs > 0].min(initial=1e300) <= self.costs.max() < 1e300
        ):
            raise InputError(f"C={C!r} times the weights is out of range; keep it between 1e-300 and 1e300")

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @property
    def n_features(self) -> int:
        return int(self.X.shape[1])

    @property
    def is_linear(self) -> bool:
        return isinstance(self.kernel, kernels.Linear)

    @cached_property
    def costs(self) -> Array:
        """Cᵢ: the float64 product of C and the row's weight; ∞ for a hard margin."""
        weight = np.ones(self.n_rows) if self.sample_weight is None else self.sample_weight
        with np.errstate(over="ignore"):
            return frozen(np.where(weight > 0, np.inf, 0.0) if self.C is None else self.C * weight)

    @cached_property
    def dual(self) -> Dual:
        """With β = αy. The squared hinge has a ridge of 1/(2Cᵢ) in place of an upper bound."""
        squared, unlimited = self.loss == "squared_hinge", np.broadcast_to(np.inf, self.n_rows)
        return Dual(
            self.X,
            self.kernel,
            target=self.y,
            sign=self.y,
            upper=frozen(np.where(self.costs > 0, np.inf, 0.0)) if squared else self.costs,
            inverse_ridge=frozen(np.where(self.costs > 0, 2 * self.costs, np.inf)) if squared else unlimited,
            constant=self.intercept_scaling if self.intercept == "penalised" else 0.0,
            balanced=self.intercept == "free",
        )

    def gram(self, rows: Indices | slice = slice(None), columns: Indices | slice = slice(None)) -> Array:
        """k(xᵢ, xⱼ) for the given rows and columns."""
        return self.dual.gram(rows, columns)

    def replace(self, **changes: Any) -> "Problem":
        """The same problem with some arguments changed. Its labels are ±1."""
        names = ("X", "y", "C", "kernel", "sample_weight", "loss", "intercept", "intercept_scaling")
        return Problem(**{name: getattr(self, name) for name in names} | changes)

    def subset(self, rows: Indices) -> "Problem":
        """The problem on these rows, in this order."""
        X = self.X[rows][:, rows] if isinstance(self.kernel, kernels.Precomputed) else self.X[rows]
        weight = None if self.sample_weight is None else self.sample_weight[rows]
        return self.replace(X=X, y=self.y[rows], sample_weight=weight)

    def describe(self) -> str:
        """The objective in words."""
        parts = ["hard margin" if self.C is None else f"C = {self.C:.8g}", str(self.kernel)]
        if self.C is not None and self.loss == "squared_hinge":
            parts.append("squared hinge")
        if self.intercept == "none":
            parts.append("no intercept")
        elif self.intercept == "penalised":
            scaling = "" if self.intercept_scaling == 1 else f" (scaling {self.intercept_scaling:g})"
            parts.append(f"penalised intercept{scaling}")
        if self.sample_weight is not None:
            parts.append("weighted rows")
        return ", ".join(parts)

    def __repr__(self) -> str:
        if self.n_rows * self.n_features > 200:
            return f"<Problem: {self.n_rows} rows, {self.n_features} features, {self.describe()}>"
        options = {
            "C": self.C,
            "kernel": None if self.is_linear else self.kernel,
            "sample_weight": None if self.sample_weight is None else self.sample_weight.tolist(),
            "loss": None if self.loss == "hinge" else self.loss,
            "intercept": None if self.intercept == "free" else self.intercept,
            "intercept_scaling": None if self.intercept_scaling == 1 else self.intercept_scaling,
        }
        given = "".join(f", {name}={value!r}" for name, value in options.items() if value is not None)
        return f"Problem({dense(self.X).tolist()}, {self.y.astype(int).tolist()}{given})"


def require_problem(problem: Any) -> None:
    if not isinstance(problem, Problem):
        raise InputError(f"expected a Problem, not {type(problem).__name__}; pass vm.Problem(X, y)")


def as_matrix(X: Any) -> Matrix:
    """`X` as finite, read-only float64 rows: an array, or CSR if it is sparse."""
    if hasattr(X, "sparse") and hasattr(X.sparse, "to_coo"):  # a sparse data frame
        X = X.sparse.to_coo()
    try:
        if np.iscomplexobj(X):
            raise TypeError("it holds complex numbers")
        if is_sparse(X):
            from scipy.sparse import csr_array

            X = csr_array(X, dtype=np.float64, copy=True)
            X.sum_duplicates()
        else:
            X = np.ma.filled(X.astype(np.float64), np.nan) if np.ma.isMaskedArray(X) else X
            unchanging = isinstance(X, np.ndarray) and X.flags.owndata and not X.flags.writeable
            X = np.array(X, dtype=np.float64, order="C", copy=None if unchanging else True)
    except (TypeError, ValueError, OverflowError) as error:
        if isinstance(X, list | tuple) and len({len(row) if isinstance(row, Sized) else 0 for row in X}) > 1:
            raise InputError("X is ragged; give every row the same number of features") from None
        raise InputError(
            f"X is not a table of real numbers ({error}); encode or drop those columns"
        ) from None
    if 0 in X.shape:
        raise InputError(f"X is empty (shape {X.shape}); pass at least two rows and one feature")
    if X.ndim != 2:
        raise InputError(f"X has shape {X.shape}; pass rows × features (for one feature, X.reshape(-1, 1))")
    if not (np.isfinite(X.min()) and np.isfinite(X.max())):
        row, column = (int(index[0]) for index in _not_finite(X))
        raise InputError(f"X[{row}, {column}] is {X[row, column]}; remove that row or fill in the value")
    return frozen(X)


def _not_finite(X: Matrix) -> tuple[Indices, ...]:
    if is_sparse(X):
        entries = X.tocoo()
        return tuple(index[~np.isfinite(entries.data)] for index in entries.coords)
    return np.nonzero(~np.isfinite(X))


def _signs(y: Any, n_rows: int) -> tuple[tuple[Any, Any], Array]:
    try:
        y = np.asarray(y)
        y = y[:, 0] if y.shape == (n_rows, 1) else y
        if y.shape != (n_rows,):
            raise InputError(f"X has {n_rows} rows but y has shape {y.shape}; pass one label for each row")
        labels = np.unique(y).tolist()
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(
            "y has missing labels or labels of mixed kinds; use two numbers or two words"
        ) from None
    if any(isinstance(label, float) and not math.isfinite(label) for label in labels):
        raise InputError("y holds NaN or infinity; remove those rows or fill in their labels")
    if len(labels) == 1:
        raise InputError(f"y has one class ({labels[0]!r}); an SVM needs rows of two classes")
    if len(labels) > 2:
        shown = ", ".join(map(repr, labels[:5])) + (", …" if len(labels) > 5 else "")
        raise InputError(f"y has {len(labels)} classes ({shown}); keep the rows of two of them")
    return (labels[0], labels[1]), frozen(np.where(y == labels[1], 1.0, -1.0))


def _weights(
    sample_weight: Any, class_weight: Mapping[Any, float] | None, labels: tuple[Any, Any], y: Array
) -> Array | None:
    if sample_weight is None and not class_weight:
        return None
    if class_weight and not isinstance(class_weight, Mapping):
        raise InputError(f"class_weight={class_weight!r} is not valid; pass a dict of label: weight")
    by_class = dict(class_weight or {})
    if unknown := [label for label in by_class if label not in labels]:
        raise InputError(f"class_weight names {unknown[0]!r}; the labels are {labels[0]!r} and {labels[1]!r}")
    try:
        weight = np.ones(len(y)) if sample_weight is None else np.array(sample_weight, dtype=np.float64)
        factor = np.where(y > 0, float(by_class.get(labels[1], 1)), float(by_class.get(labels[0], 1)))
    except (TypeError, ValueError):
        raise InputError("the weights are not numbers; pass one number for each row or class") from None
    if weight.shape != y.shape:
        raise InputError(f"sample_weight has shape {weight.shape}; pass one weight for each of {len(y)} rows")
    if not all((np.isfinite(part) & (part >= 0)).all() for part in (weight, factor)):
        raise InputError("a weight is negative, NaN or infinite; pass finite weights of 0 or more")
    weight *= factor
    for sign, label in zip((-1, 1), labels, strict=True):
        if not weight[y == sign].any():
            raise InputError(f"every row of class {label!r} has weight 0; give both classes some weight")
    return frozen(weight)


def _kernel(kernel: Any, X: Matrix) -> kernels.Kernel:
    if isinstance(kernel, str):
        kernel = kernels.named(kernel, X)
    elif isinstance(kernel, type) or not callable(kernel):
        raise InputError(f"kernel={kernel!r} is not valid; pass a name, a function or e.g. kernels.RBF(0.5)")
    elif not isinstance(kernel, kernels.Kernel):
        kernel = kernels.Custom(kernel)
    if isinstance(kernel, kernels.Precomputed) and X.shape[0] != X.shape[1]:
        raise InputError(f"X has shape {X.shape}; a precomputed kernel needs the square matrix of its values")
    assert isinstance(kernel, kernels.Kernel)
    return kernel


def _positive(name: str, value: Any) -> float:
    if not (isinstance(value, numbers.Real) and 0 < float(value) < math.inf):
        raise InputError(f"{name}={value!r} is not valid; pass a positive number")
    return float(value)


def _choice(name: str, value: Any, options: Any) -> Any:
    if value not in get_args(options):
        raise InputError(f"{name}={value!r} is not known; choose from {', '.join(get_args(options))}")
    return value
