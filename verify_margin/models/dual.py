"""A one-against-one model in LIBSVM's layout, which scikit-learn's SVC shares."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array, Indices, Matrix, dense
from ..errors import InputError
from ..kernels import Kernel
from ..solution import Solution
from .claim import Claim, Part
from .matching import Match
from .training import Training


@dataclass(frozen=True, eq=False)
class Costs:
    """Row i costs C · its sample weight · its class's factor. With `nu`, each pair has a C of its own."""

    C: float | None
    nu: float | None
    factors: Array

    def __post_init__(self) -> None:
        if not (self.factors > 0).all():
            raise InputError("a class has weight 0 or less; train and check without its rows")


class DualModel:
    """Support vectors, of the classes `codes`, with their rows in the data.

    Pair p of classes i < j is positive for i. It has `intercepts[p]`, row j − 1 of `coefficients` for the
    vectors of i, and row i for those of j. `match(codes, vector_codes)` finds the vectors' rows.
    """

    def __init__(
        self,
        training: Training,
        X: Matrix,
        kernel: Kernel,
        codes: Indices,
        coefficients: Array,
        intercepts: Array,
        match: Callable[[Indices, Indices], Match],
    ) -> None:
        self.training, self.X, self.kernel = training, X, kernel
        self.coefficients, self.intercepts = coefficients, intercepts
        self.pairs = training.pairs()
        self.codes = codes
        self.match = match(training.codes, self.codes)
        self.mismatch, self.flipped = "", False
        if self.match.orphans:
            self.flipped = len(self.pairs) == 1 and not match(1 - training.codes, self.codes).orphans
            self.mismatch = (
                f"{self.match.orphans:,} of the model's {len(self.codes):,} support vectors "
                "have no row of their class in the data"
                + (", but all have one if the two labels are swapped" if self.flipped else "")
            )

    def multipliers(self, pair: int) -> tuple[Indices, Array]:
        """The rows of a pair's vectors, and their α. A coefficient of the wrong sign gives a negative α."""
        i, j = self.pairs[pair]
        first, second = np.flatnonzero(self.codes == i), np.flatnonzero(self.codes == j)
        alpha = np.concatenate([self.coefficients[j - 1, first], -self.coefficients[i, second]])
        return self.match.rows_for(np.concatenate([first, second]), alpha), alpha

    def claim(self, pair: int, costs: Costs, w: Matrix = None, **more: Any) -> Claim:
        part = self.part(pair)
        rows, values = self.multipliers(pair)
        C, understood = costs.C, more.pop("understood", {})
        if costs.nu is not None:
            if C := self._equivalent_C(values, costs.nu * self.training.weights(part, costs.factors).sum()):
                understood = understood | {
                    "C": f"Σα / (nu · total weight) in each pair, for nu = {costs.nu:g}"
                }
            C = C or 1.0  # these multipliers fail at any C
        problem = self.training.problem(self.X, part, costs.factors, C=C, kernel=self.kernel)
        if self.mismatch:
            evidence = {"mismatch": self.mismatch, "flipped": self.flipped}
            return self.training.claim(part, problem, None, understood=understood, **evidence)
        more["nu"] = costs.nu
        alpha = np.zeros(len(part.rows))
        alpha[np.searchsorted(part.rows, rows)] = values
        w = None if w is None else part.sign * dense(w)
        solution = Solution(w, part.sign * self.intercepts[pair], alpha)
        return self.training.claim(part, problem, solution, understood=understood, **more)

    def part(self, pair: int) -> Part:
        return self.training.part(*self.pairs[pair])

    @staticmethod
    def _equivalent_C(alpha: Array, scale: float) -> float | None:
        """A ν-SVC's multipliers are stored rescaled, so that they solve the usual problem with this C."""
        with np.errstate(all="ignore"):
            C = float(np.abs(alpha).sum() / scale)
        return C if 1e-200 < C < 1e200 else None


def nu_or_C(training: Training, own_nu: float | None) -> tuple[float | None, float | None]:
    """(C, nu) of a ν-SVC: what the user says, else what the model does."""
    request = training.request
    if request.C is not None and request.nu is not None:
        raise InputError("-C and --nu each fix the other; pass only the one used in training")
    if request.C is not None and len(training.labels) > 2:
        raise InputError("each pair of classes in a nu-SVC has its own C; pass --nu in place of -C")
    return (request.C, None) if request.C is not None else (None, request.nu or own_nu)
