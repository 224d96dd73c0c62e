"""The one programme that every problem compiles to. The proof, the reference, the checks and SMO know no other.

    max  target·β − ½ βᵀ(K + lift + ridge)β    subject to  low ≤ β ≤ high, and Σβ = 0 if it is balanced

Its function is f(x) = Σ βⱼk(xⱼ, x) + b. If it is balanced, b is the multiplier of that constraint; otherwise
b = lift·Σβ. The primal is

    min  ½‖w‖² [+ ½b²/lift] + Σᵢ max over lowᵢ ≤ βᵢ ≤ highᵢ of  βᵢ(targetᵢ − f(xᵢ)) − ½ ridgeᵢβᵢ²

Every number stored here is exact, so that a proof in rationals can start from it.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from . import kernels
from .arrays import Array, Indices, Mask, Matrix, dense, frozen


@dataclass(frozen=True, eq=False)
class Dual:
    X: Matrix
    kernel: kernels.Kernel
    target: Array
    sign: Array  # ±1: a multiplier as users see it is α = sign·β, from 0 to `upper`
    upper: Array
    inverse_ridge: Array  # ∞ where there is no ridge
    constant: float  # a feature that every row has, so that lift = constant²
    balanced: bool

    @cached_property
    def low(self) -> Array:
        return frozen(np.where(self.sign > 0, 0, -self.upper))

    @cached_property
    def high(self) -> Array:
        return frozen(np.where(self.sign > 0, self.upper, 0))

    @cached_property
    def ridge(self) -> Array:
        return frozen(1 / self.inverse_ridge)

    @cached_property
    def used(self) -> Mask:
        """The rows that take part."""
        return frozen(self.upper > 0)

    @cached_property
    def is_hard(self) -> bool:
        """Whether some row must meet its target, so that there may be no solution."""
        return bool((np.isinf(self.upper) & np.isinf(self.inverse_ridge)).any())

    @property
    def lift(self) -> float:
        return self.constant**2

    @property
    def n_rows(self) -> int:
        return len(self.target)

    @property
    def n_features(self) -> int:
        return int(self.X.shape[1])

    @property
    def is_linear(self) -> bool:
        return isinstance(self.kernel, kernels.Linear)

    def gram(self, rows: Indices | slice = slice(None), columns: Indices | slice = slice(None)) -> Array:
        """k(xᵢ, xⱼ) for the given rows and columns."""
        if isinstance(self.kernel, kernels.Precomputed):
            return dense(self.X[rows][:, columns])
        return self.kernel(self.X[rows], self.X[columns])

    def free(self, beta: Array) -> Mask:
        return (self.low < beta) & (beta < self.high)

    def scores(self, beta: Array, f: Array) -> Array:
        """The gradient: how much f must rise to put each row on its margin."""
        return self.target - f - self.ridge * beta

    def intercepts(self, beta: Array, values: Array) -> tuple[float, float]:
        """The b that go with β, where f − b has these values: an interval if no β is free.

        Where no b suits every row, it is the one midway between the two worst.
        """
        if not self.balanced:
            return (self.lift * total(beta),) * 2
        scores = self.scores(beta, values)
        low = float(scores[beta < self.high].max(initial=-math.inf))
        high = float(scores[beta > self.low].min(initial=math.inf))
        if not math.isfinite(low + high):
            low = high = low if math.isfinite(low) else high
        return (low, high) if low < high else ((low + high) / 2,) * 2

    def intercept(self, beta: Array, values: Array) -> float:
        return sum(self.intercepts(beta, values)) / 2

    def objective(self, beta: Array, norm: float) -> float:
        """The dual objective, where ‖Σβⱼφ(xⱼ)‖ = `norm`."""
        lifted = self.constant * total(beta) if self.constant else 0.0
        return float(dual_objective(self.target, self.ridge, beta, norm * norm + lifted * lifted))

    @np.errstate(invalid="ignore", over="ignore")
    def pull(self, f: Array) -> Array:
        """The β that these values of f call for: the slope of each row's loss, negated."""
        miss = self.target - f
        return np.clip(np.where(miss == 0, 0, miss * self.inverse_ridge), self.low, self.high)

    @np.errstate(invalid="ignore", over="ignore")
    def primal(self, norm: float, b: float, f: Array) -> float:
        """The primal objective; infinite where a hard margin is violated."""
        pull = self.pull(f)
        rows = np.flatnonzero((pull != 0) & self.used)
        pull, miss, ridge = pull[rows], (self.target - f)[rows], self.ridge[rows]
        loss = pull @ (miss - np.where(ridge > 0, ridge * pull / 2, 0))
        value = (norm * norm + (b * b / self.lift if self.lift else 0)) / 2 + float(loss)
        return math.inf if math.isnan(value) else value


def dual_objective(target: Any, ridge: Any, beta: Any, quadratic: Any) -> Any:
    """For arrays of floats or of rationals, where `quadratic` is βᵀ(K + lift)β."""
    return (target - ridge * beta / 2) @ beta - quadratic / 2


def total(beta: Array) -> float:
    """Σβ, rounded only once; NaN if that overflows."""
    try:
        return math.fsum(beta[beta != 0].tolist())
    except (OverflowError, ValueError):
        return math.nan
