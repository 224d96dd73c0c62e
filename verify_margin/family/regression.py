"""Support vector regression.

    ε form   min ½‖w‖² [+ ½(b/s)²] + Σ Cᵢ max(0, |yᵢ − f(xᵢ)| − ε)^p       p = 1 or 2
    ν form   the same with p = 1, plus ε·ν·ΣCᵢ, over ε ≥ 0 too

Each row has a variable for each edge of the tube: α ≥ 0 pulls f up, and −α* ≤ 0 pulls it down. In the ν form
Σ(α + α*) = ν·ΣCᵢ, whose multiplier is ε. For ν ≤ 1 a negative ε gains nothing, so ε ≥ 0 needs no constraint.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from ..arrays import Array
from ..dual import Dual
from ..errors import InputError
from ..inputs import as_choice, as_epsilon, as_matrix, as_nu, as_positive, as_targets, as_weights
from ..problem import Intercept, KernelLike, SupervisedProblem

RegressionLoss = Literal["epsilon_insensitive", "squared_epsilon_insensitive"]


@dataclass(frozen=True, init=False, eq=False, repr=False)
class RegressionProblem(SupervisedProblem):
    """Rows with numeric targets. Give the tube's half-width `epsilon`, 0.1 by default, or else `nu`."""

    kind = "regression"
    y: Array
    C: float
    epsilon: float | None  # None in the ν form
    nu: float | None
    loss: RegressionLoss

    def __init__(
        self,
        X: Any,
        y: Any,
        C: float = 1.0,
        epsilon: float | None = None,
        kernel: KernelLike = "linear",
        *,
        nu: float | None = None,
        loss: RegressionLoss = "epsilon_insensitive",
        intercept: Intercept = "free",
        sample_weight: Any = None,
        intercept_scaling: float = 1.0,
    ) -> None:
        X = as_matrix(X)
        if nu is not None and epsilon is not None:
            raise InputError("nu lets the optimum choose epsilon; pass only one of the two")
        self._hold(
            X,
            kernel,
            intercept_scaling,
            y=as_targets(y, X.shape[0]),
            C=as_positive("C", C),
            epsilon=as_epsilon(0.1 if epsilon is None else epsilon) if nu is None else None,
            nu=None if nu is None else as_nu(nu),
            loss=as_choice("loss", loss, RegressionLoss),
            intercept=as_choice("intercept", intercept, Intercept),
            sample_weight=as_weights(sample_weight, X.shape[0]),
        )
        if nu is not None and self.is_squared:
            raise InputError("nu with a squared loss is not covered; pass epsilon, or the plain loss")

    @property
    def is_squared(self) -> bool:
        return self.loss == "squared_epsilon_insensitive"

    @cached_property
    def dual(self) -> Dual:
        n, free = self.n_rows, self.intercept == "free"
        variables, sign = np.arange(2 * n), np.tile([1.0, -1.0], n)
        level, unit = self._level_and_unit()
        dual = self._dual(
            np.repeat(self.y, 2),
            sign,
            np.repeat(self.costs, 2),
            tube=self.epsilon or 0.0,
            outputs=np.ones((2, 1)),
            unit=unit,
            level=level if free else 0.0,
        )
        if self.nu is None:
            return dual
        if free:  # Σα = Σα* too, so each has half
            return replace(dual, groups=variables.reshape(n, 2).T, share=self.nu / 2)
        # To sum α and α* in one group, the sign moves into the output.
        turned: dict[str, Any] = {"aim": sign * dual.aim, "sign": sign * sign, "outputs": sign[:2, None]}
        return replace(dual, groups=variables[None], share=self.nu / 2, **turned)

    def replace(self, **changes: Any) -> Self:
        """As for any problem; a new `epsilon` or `nu` takes the place of the other."""
        chosen = changes.get("epsilon") is not None or changes.get("nu") is not None
        return super().replace(**{"epsilon": None, "nu": None} | changes if chosen else changes)

    def tube(self, decision: Array) -> float:
        """ε; in the ν form, the one that is best for these values of f."""
        if self.epsilon is not None:
            return self.epsilon
        return max(
            0.0, self.dual.offsets(self.dual.unfold(decision))[1] / float(np.abs(self.dual.totals).sum())
        )

    def predictions(self, decision: Array) -> Array:
        return decision

    def margins(self, decision: Array) -> Array:
        """Positive inside the tube."""
        return (self.tube(decision) - np.abs(self.y - decision)) / self.dual.unit

    def _level_and_unit(self) -> tuple[float, float]:
        """The targets' median, and the median distance of the others from it, which no outlier widens."""
        y = np.sort(self.y[self.costs > 0])
        level = float(y[len(y) // 2])
        distances = np.sort(np.abs(y - level)[y != level])
        if not len(distances):
            return level, self.epsilon or abs(level) or 1.0
        return level, float(distances[(len(distances) - 1) // 2])

    def _objective(self) -> list[str]:
        tube = f"epsilon = {self.epsilon:.8g}" if self.nu is None else f"nu = {self.nu:.8g}"
        return ["regression", f"C = {self.C:.8g}", tube, str(self.kernel)] + [
            "squared loss"
        ] * self.is_squared
