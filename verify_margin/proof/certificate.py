"""A problem, a claim about it, and the witness that proves the claim."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..errors import UndecidedError
from ..problem import Problem
from .bound import prove_bound
from .definite import definite_shift
from .evaluator import Evaluator
from .exact import (
    ExactDual,
    ExactOptimum,
    Function,
    Multipliers,
    enclosure,
    nearest,
    prove_not_separable,
    prove_optimum,
)


@dataclass(frozen=True)
class Exact:
    """The optimum is this: w, b's interval and the margin rounded to nearest, the objective enclosed."""

    w: tuple[float, ...] | None
    b_interval: tuple[float, float]
    margin: float
    bounds: tuple[float, float]

    @classmethod
    def of(cls, optimum: ExactOptimum) -> "Exact":
        low, high = optimum.b_interval
        return cls(
            None if optimum.w is None else tuple(optimum.w.tolist()),
            (nearest(low), nearest(high)),
            _margin(optimum),
            enclosure(optimum.objective),
        )


@dataclass(frozen=True)
class Bounded:
    """The optimal objective lies within `bounds`."""

    bounds: tuple[float, float]


@dataclass(frozen=True)
class NotSeparable:
    """No function of the model meets the hard margin."""


@dataclass(frozen=True, eq=False)
class Certificate:
    problem: Problem
    claim: Exact | Bounded | NotSeparable
    witness: Multipliers  # βᵢ = αᵢyᵢ by row

    @property
    def kind(self) -> str:
        """ "exact", "bound" or "not-separable"."""
        return {Exact: "exact", Bounded: "bound", NotSeparable: "not-separable"}[type(self.claim)]

    @property
    def alpha(self) -> Array:
        """The witness in floats, unsigned, one for each row."""
        alpha = np.zeros(self.problem.n_rows)
        rows = list(self.witness)
        alpha[rows] = [nearest(value) for value in self.witness.values()] * self.problem.y[rows]
        return alpha

    def verify(self) -> None:
        """Prove the claim from the witness, or raise `UndecidedError` with the step that fails."""
        problem, claim = self.problem, self.claim
        if isinstance(claim, NotSeparable):
            prove_not_separable(ExactDual(problem), self.witness)
        elif isinstance(claim, Exact):
            proven = Exact.of(prove_optimum(Function(ExactDual(problem), self.witness)))
            if wrong := [name for name, value in vars(proven).items() if value != getattr(claim, name)]:
                raise UndecidedError(f"the witness is optimal, but the claimed {wrong[0]} is not its own")
        else:
            evaluator = Evaluator(problem)
            bound = prove_bound(evaluator, self.alpha, definite_shift(evaluator))
            if not (claim.bounds[0] <= bound.low and bound.high <= claim.bounds[1]):
                raise UndecidedError(f"the witness proves only {bound.low!r} ≤ objective ≤ {bound.high!r}")


def _margin(optimum: ExactOptimum) -> float:
    """1/‖w‖, from an integer square root with far more bits than a float has."""
    p, q = int(optimum.squared_norm.p), int(optimum.squared_norm.q)
    if p == 0:
        return math.inf
    bits = max(0, p.bit_length() - q.bit_length()) // 2 + 128
    try:
        return math.isqrt((q << 2 * bits) // p) / (1 << bits)
    except OverflowError:
        return math.inf
