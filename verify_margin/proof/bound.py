"""A two-sided bound on the optimal objective, by weak duality.

Any feasible β gives a lower bound and any (w, b) an upper one. Every rounding error counts against the
claim, on the assumptions in `evaluator`.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Mask, dense
from ..dual import total
from ..errors import UndecidedError
from .evaluator import EPS, SAFE, UNDERFLOW, Evaluator, Expansion


@dataclass(frozen=True)
class Bound:
    """low ≤ optimal objective ≤ high. The rest describes the witness, in centred coordinates."""

    low: float
    high: float
    expansion: Expansion
    b: float
    b_interval: tuple[float, float]

    @property
    def width(self) -> float:
        return (self.high - self.low) / self.low if self.low > 0 else math.inf


def prove_bound(evaluator: Evaluator, beta: Array, shift: Array | float) -> Bound:
    """`shift` is from `definite_shift`: the bound is for the kernel matrix with that added to its diagonal."""
    dual, size = evaluator.dual, np.abs(beta)
    if not ((dual.low <= beta) & (beta <= dual.high)).all():
        raise UndecidedError("a multiplier is outside its bounds")
    if not (evaluator.in_range and 1 / SAFE < size.sum() < SAFE):
        raise UndecidedError("the numbers are too large or too small to bound in float64; rescale the data")
    expansion = evaluator.expand(beta)
    stretched = float((shift * size) @ size)  # what the shift adds to ‖w‖²
    fuzz = (dual.n_rows + 16) * EPS  # covers a sum of non-negative terms, and the steps around it

    # Lower: take the imbalance off the heavier side. That costs target·β as much, and moves w by little.
    excess = abs(total(beta)) if dual.balanced else 0.0
    moved = excess * (evaluator.radius + math.sqrt(np.max(shift)))
    low = dual.objective(beta, math.sqrt(expansion.norm_high**2 + stretched) + moved)
    low -= excess * float(np.abs(dual.target).max())
    low -= fuzz * (2 * float(np.abs(dual.target) @ size) - low) + UNDERFLOW

    # Upper: a function near the witness's own, as it is and stretched until the free rows clear the margin.
    def upper(function: Expansion) -> Bound:
        interval = dual.intercepts(beta, function.values)
        b, norm = sum(interval) / 2, math.sqrt(function.norm_high**2 + stretched)
        rounding = function.error + shift * size + 2 * EPS * (np.abs(function.values) + abs(b))
        margins = dual.sign * (function.values + b) - rounding * (1 + fuzz)
        least = float((margins + dual.ridge * size)[size < dual.upper].min(initial=1))
        stretches = [1.0, (1 + 16 * EPS) / least] if least > 1 / SAFE else [1.0]
        margins *= 1 - np.sign(margins) * 2 * EPS
        high = min(dual.primal(t * norm, t * b, t * margins * dual.sign) for t in stretches)
        return Bound(low, high * (1 + fuzz) + UNDERFLOW, function, b, interval)

    bound, other = upper(expansion), steadied(evaluator, beta, expansion, dual.free(beta))
    return bound if other is expansion else min(bound, upper(other), key=lambda one: one.high)


def steadied(evaluator: Evaluator, beta: Array, expansion: Expansion, is_free: Mask) -> Expansion:
    """On large features, rounding β moves w enough to spoil the margins. Put the free rows back on theirs.

    Any w gives a true upper bound, so nothing here needs to be right.
    """
    dual, w = evaluator.dual, expansion.w
    free = np.flatnonzero(is_free)
    if w is None or not len(free) or expansion.w_error * evaluator.radius < 1e-9 or len(w) > 2000:
        return expansion
    free = free[:: max(1, len(free) // (20 * len(w)))]
    rows = dense(evaluator.rows(free))
    wanted = dual.scores(beta, expansion.values)[free] - dual.lift * beta.sum()
    if dual.balanced:
        rows, wanted = rows - rows.mean(axis=0), wanted - wanted.mean()
    w = w + np.linalg.lstsq(rows, wanted, rcond=1e-10)[0]
    norm = math.sqrt(w @ w)
    return Expansion(*evaluator.apply(w), norm, 0.0, norm * (1 + (len(w) + 4) * EPS) + 1e-150, w)
