"""One SVM for all classes at once. With fₖ(x) = wₖ·φ(x) + bₖ and ξᵢₖ = max(0, 1 − f_yᵢ(xᵢ) + fₖ(xᵢ)):

    Crammer–Singer   min ½ Σ‖wₖ‖² [+ ½ Σ(bₖ/s)²] + Σᵢ Cᵢ max over k ≠ yᵢ of ξᵢₖ
    Weston–Watkins   the same, with the sum over k ≠ yᵢ

Each row has a variable for each class, and they sum to 0: its own class's is positive, and the others lie
within [−Cᵢ, 0]. The two differ only in the bound on its own, which is Cᵢ for Crammer–Singer and never reached
for Weston–Watkins.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..arrays import Array, Indices
from ..dual import Dual
from ..errors import InputError
from ..inputs import as_choice, as_class_weights, as_classes, as_matrix, as_positive
from ..problem import KernelLike, SupervisedProblem

MulticlassLoss = Literal["crammer_singer", "weston_watkins"]
MulticlassIntercept = Literal["none", "penalised"]
LOSS_NAMES = {"crammer_singer": "Crammer–Singer", "weston_watkins": "Weston–Watkins"}
MAX_CLASSES, MAX_VARIABLES = 1000, 20_000_000


@dataclass(frozen=True, init=False, eq=False, repr=False)
class MulticlassProblem(SupervisedProblem):
    """Rows with two or more labels. Class k, in w, b and every matrix, is `labels[k]`."""

    kind = "multiclass"
    y: Indices  # positions in `labels`
    labels: tuple[Any, ...]  # in order
    C: float
    loss: MulticlassLoss
    intercept: MulticlassIntercept

    def __init__(
        self,
        X: Any,
        y: Any,
        C: float = 1.0,
        loss: MulticlassLoss = "crammer_singer",
        kernel: KernelLike = "linear",
        *,
        intercept: MulticlassIntercept = "none",
        sample_weight: Any = None,
        class_weight: Mapping[Any, float] | None = None,
        intercept_scaling: float = 1.0,
    ) -> None:
        X = as_matrix(X)
        labels, codes = as_classes(y, X.shape[0])
        if len(labels) > min(MAX_CLASSES, MAX_VARIABLES // len(codes)):
            raise InputError(
                f"{len(labels):,} classes are too many for {len(codes):,} rows; merge some, or use regression"
            )
        if str(intercept) == "free":
            raise InputError('a free intercept for each class is not covered; pass intercept="penalised"')
        self._hold(
            X,
            kernel,
            intercept_scaling,
            y=codes,
            labels=labels,
            C=as_positive("C", C),
            loss=as_choice("loss", loss, MulticlassLoss),
            intercept=as_choice("intercept", intercept, MulticlassIntercept),
            sample_weight=as_class_weights(sample_weight, class_weight, labels, codes),
        )

    @property
    def arguments(self) -> dict[str, Any]:
        return super().arguments | {"y": np.array(self.labels)[self.y]}

    @cached_property
    def dual(self) -> Dual:
        K = len(self.labels)
        own = (self.y[:, None] == np.arange(K)).ravel()
        costs = np.repeat(self.costs, K) * np.where(own & (self.loss == "weston_watkins"), K, 1)
        groups = np.arange(len(own)).reshape(-1, K)
        return self._dual(1.0 * own, np.where(own, 1.0, -1.0), costs, groups=groups, outputs=np.eye(K))

    def margins(self, decision: Array, rows: Indices | slice = slice(None)) -> Array:
        """How far a row's own class leads the best of the others."""
        own = self.y[rows, None] == np.arange(len(self.labels))
        return np.asarray(decision[own] - np.where(own, -np.inf, decision).max(axis=1))

    def predictions(self, decision: Array) -> Any:
        return np.array(self.labels)[decision.argmax(axis=1)]

    def _objective(self) -> list[str]:
        return [f"{LOSS_NAMES[self.loss]}, {len(self.labels)} classes", f"C = {self.C:.8g}", str(self.kernel)]
