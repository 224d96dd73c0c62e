"""A problem, a claim about it, and the witness that proves the claim."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Array, is_sparse, without_empty_columns
from ..dual import Dual
from ..errors import UndecidedError
from ..kernels import Precomputed
from ..problem import AnyProblem
from .bound import prove_bound
from .definite import definite_shift
from .evaluator import Evaluator
from .exact import (
    ExactDual,
    ExactFunction,
    ExactOptimum,
    Multipliers,
    enclosure,
    nearest,
    prove_not_separable,
    prove_optimum,
)


@dataclass(frozen=True)
class Exact:
    """The optimum is this: w, b's interval and the margin rounded to nearest, the objective enclosed."""

    w: tuple[float, ...] | None  # one output's, then the next
    b_interval: tuple[Any, Any]  # with several outputs, each end is a tuple
    margin: float
    bounds: tuple[float, float]

    @classmethod
    def of(cls, optimum: ExactOptimum) -> Exact:
        low, high = (tuple(map(nearest, ends)) for ends in zip(*optimum.b_intervals, strict=True))
        return cls(
            None if optimum.w is None else tuple(optimum.w.tolist()),
            (low, high) if len(low) > 1 else (low[0], high[0]),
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


Statement = Exact | Bounded | NotSeparable


@dataclass(frozen=True, eq=False)
class Certificate:
    """It stores the problem, and never the compiled dual."""

    problem: AnyProblem
    claim: Statement
    witness: Multipliers  # the dual's β by variable

    @property
    def kind(self) -> str:
        """ "exact", "bound" or "not-separable"."""
        return {Exact: "exact", Bounded: "bound", NotSeparable: "not-separable"}[type(self.claim)]

    @property
    def alpha(self) -> Array:
        """The witness in floats, as a `Solution` holds it."""
        dual = self.problem.dual
        return dual.alpha_of(in_floats(self.witness, dual.n_variables))

    def verify(self) -> None:
        """Prove the claim from the witness, or raise `UndecidedError` with the step that fails."""
        verify(self.problem.dual, self.claim, self.witness)


def verify(dual: Dual, claim: Statement, witness: Multipliers) -> None:
    if isinstance(claim, Exact) and claim.w is not None:
        if len(claim.w) != dual.n_features * dual.n_outputs:
            raise UndecidedError("the claimed w does not have one entry for each feature")
    elif is_sparse(dual.X) and not isinstance(dual.kernel, Precomputed):
        dual = replace(dual, X=without_empty_columns(dual.X))
    if isinstance(claim, NotSeparable):
        prove_not_separable(ExactDual(dual), witness)
    elif isinstance(claim, Exact):
        proven = Exact.of(prove_optimum(ExactFunction(ExactDual(dual), witness)))
        if wrong := [name for name, value in vars(proven).items() if value != getattr(claim, name)]:
            raise UndecidedError(f"the witness is optimal, but the claimed {wrong[0]} is not its own")
    else:
        evaluator = Evaluator(dual)
        bound = prove_bound(evaluator, in_floats(witness, dual.n_variables), definite_shift(evaluator))
        if not (claim.bounds[0] <= bound.low and bound.high <= claim.bounds[1]):
            raise UndecidedError(f"the witness proves only {bound.low!r} ≤ objective ≤ {bound.high!r}")


def in_floats(witness: Multipliers, n_variables: int) -> Array:
    beta = np.zeros(n_variables)
    beta[list(witness)] = [nearest(value) for value in witness.values()]
    return beta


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
