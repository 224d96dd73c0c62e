"""The one-class SVM, on LIBSVM's scale. With weights cᵢ, f(x) = w·φ(x) + b and b = −ρ:

primal   min ½‖w‖² + Σ cᵢ max(0, ρ − w·φ(xᵢ)) − ρ·ν·Σcᵢ
dual     max −½ ΣΣ αᵢαⱼ k(xᵢ, xⱼ)    subject to 0 ≤ αᵢ ≤ cᵢ and Σαᵢ = ν·Σcᵢ
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array
from ..dual import Dual
from ..inputs import as_kernel, as_matrix, as_nu, as_weights
from ..problem import AnyProblem, KernelLike, box_or_ridge

SAMPLE = 256  # rows from which the unit of f is estimated


@dataclass(frozen=True, init=False, eq=False, repr=False)
class OneClassProblem(AnyProblem):
    """Rows without labels. At most the share `nu` of them end up outside, where f < 0."""

    kind = "one-class"
    nu: float

    def __init__(
        self, X: Any, nu: float = 0.5, kernel: KernelLike = "linear", *, sample_weight: Any = None
    ) -> None:
        X = as_matrix(X)
        weight = as_weights(sample_weight, X.shape[0])
        vars(self).update(X=X, nu=as_nu(nu), kernel=as_kernel(kernel, X), sample_weight=weight)
        self._require_costs_in_range(1.0)

    @cached_property
    def dual(self) -> Dual:
        n = self.n_rows
        dual = Dual(
            self.X,
            self.kernel,
            np.zeros(n),
            np.ones(n),
            *box_or_ridge(self.costs, squared=False),
            constant=0.0,
            balanced=True,
            groups=np.arange(n)[None],
            share=self.nu,
        )
        return replace(dual, unit=_unit(dual))

    def predictions(self, decision: Array) -> Any:
        """+1 inside and −1 outside."""
        return np.where(decision > 0, 1, -1)

    def margins(self, decision: Array) -> Array:
        return decision / self.dual.unit

    def _objective(self) -> list[str]:
        return ["one class", f"nu = {self.nu:.8g}", str(self.kernel)]


@np.errstate(all="ignore")
def _unit(dual: Dual) -> float:
    """The ρ of equal multipliers, which is Σα times the mean kernel value.

    Far from the origin f varies by much less than ρ, and around it ρ is 0. So the unit is kept between what
    all the multipliers and what one of them does to f over the usual distance between two rows.
    """
    used = np.flatnonzero(dual.used)
    rows = used[:: -(-len(used) // SAMPLE)]
    gram, n = dual.gram(rows, rows), len(used)
    diagonal, others = gram.diagonal(), ~np.eye(len(rows), dtype=bool)
    mean = diagonal.mean() / n + (gram[others].mean() * (n - 1) / n if n > 1 else 0)
    pairs = (diagonal[:, None] + diagonal) / 2
    distances = (pairs - gram)[pairs - gram > 1e-15 * np.abs(pairs)]
    spread = np.median(distances) if len(distances) else abs(mean)
    return float(dual.totals[0] * np.clip(mean, spread / n, spread)) or 1.0
