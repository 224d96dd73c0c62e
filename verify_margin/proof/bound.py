"""A two-sided bound on the optimal objective, by weak duality.

Any feasible β gives a lower bound and any (w, b) an upper one. Every rounding error counts against the
claim, on the assumptions in `rows`.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Mask, dense, group_means
from ..dual import Bias, length, middle
from ..errors import UndecidedError
from .evaluator import Evaluator
from .rows import EPS, SAFE, UNDERFLOW, Expansion


@dataclass(frozen=True)
class Bound:
    """low ≤ optimal objective ≤ high. The rest describes the witness, in centred coordinates."""

    low: float
    high: float
    expansion: Expansion
    b: Bias
    b_interval: tuple[Bias, Bias]
    negligible: float  # an objective that is as good as 0

    @property
    def width(self) -> float:
        return relative_width(self.low, self.high, self.negligible)


def relative_width(low: float, high: float, negligible: float) -> float:
    scale = max(low, -high, negligible)
    return (high - low) / scale if scale > 0 else math.inf


def prove_bound(evaluator: Evaluator, beta: Array, shift: Array | float) -> Bound:
    """`shift` is from `definite_shift`: the bound is for Q with that added to its diagonal."""
    dual, size = evaluator.dual, np.abs(beta)
    if not ((dual.low <= beta) & (beta <= dual.high)).all():
        raise UndecidedError("a multiplier is outside its bounds")
    if not (evaluator.in_range and (1 / SAFE < size.sum() < SAFE or not size.any())):
        raise UndecidedError("the numbers are too large or too small to bound in float64; rescale the data")
    expansion = evaluator.expand(beta)
    stretched = float((shift * size) @ size)  # what the shift adds to ‖w‖²
    fuzz = (dual.n_variables + 16) * EPS  # covers a sum of non-negative terms, and the steps around it

    # Lower: move β within its bounds until every group has its total. That costs target·β as much, and moves
    # w, and a b that follows from β, by little.
    excess = float(np.abs(dual.excess(beta)).sum() + 2 * EPS * np.abs(dual.totals).sum())
    moved = excess * (evaluator.radius + math.sqrt(np.max(shift)))
    low = dual.objective(beta, math.sqrt(expansion.norm_high**2 + stretched) + moved)
    low -= excess * float(np.abs(dual.target).max())
    low -= excess * dual.lift * (length(dual.bias(beta)) + excess) if excess and dual.lift else 0.0
    low -= fuzz * (2 * float(np.abs(dual.target) @ size) - low) + UNDERFLOW

    # Upper: a function near the witness's own, as it is and stretched until the free rows clear the margin.
    def upper(function: Expansion) -> Bound:
        interval = dual.intercepts(beta, function.values)
        b, norm = middle(*interval), math.sqrt(function.norm_high**2 + stretched)
        f = function.values + dual.spread(b)
        rounding = function.error + shift * size + 2 * EPS * (np.abs(function.values) + abs(dual.spread(b)))
        if dual.tube or dual.has_offsets:  # then target − f is no longer off by a mere share of the loss
            rounding += 2 * EPS * (np.abs(dual.target) + np.abs(f))
        margins = dual.sign * f - rounding * (1 + fuzz)
        reached = margins + dual.ridge * size
        if dual.has_offsets:  # an offset passes one variable's shortfall on to another, which then has both
            reached = 1 - 2 * (dual.sign * (dual.target - dual.offsets(f)[0]) - reached)
        least = float(reached[size < dual.upper].min(initial=1))
        stretches = [1.0, (1 + 16 * EPS) / least] if least > 1 / SAFE else [1.0]
        margins *= 1 - np.sign(margins) * 2 * EPS
        high = min(dual.primal(t * norm, t * b, t * margins * dual.sign, fuzz) for t in stretches)
        # b has a price, and raising it can cost less than the losses.
        if dual.balanced and dual.totals.sum() > 0:
            raised = b + 2 * float((dual.target - margins)[size < dual.upper].max(initial=0))
            lifted = function.values + raised
            rounding += 2 * EPS * (abs(raised) + np.abs(lifted))
            high = min(high, dual.primal(norm, raised, lifted - dual.sign * rounding * (1 + fuzz), fuzz))
        return Bound(low, high + UNDERFLOW, function, b, interval, evaluator.negligible * dual.unit)

    bound, other = upper(expansion), steadied(evaluator, beta, expansion, dual.free(beta))
    return bound if other is expansion else min(bound, upper(other), key=lambda one: one.high)


def steadied(evaluator: Evaluator, beta: Array, expansion: Expansion, is_free: Mask) -> Expansion:
    """On large features, rounding β moves w enough to spoil the margins. Put the free rows back on theirs.

    Any w gives a true upper bound, so nothing here needs to be right.
    """
    dual, w = evaluator.dual, expansion.w
    free = np.flatnonzero(is_free)
    if w is None or not len(free) or expansion.w_error * evaluator.radius < 1e-9 * dual.unit or len(w) > 2000:
        return expansion
    free = free[:: max(1, len(free) // (20 * len(w)))]
    rows = dense(evaluator.rows(free))
    wanted = dual.scores(beta, expansion.values + dual.spread(dual.lift * dual.bias(beta)))[free]
    if len(dual.groups):
        rows, wanted = (part - group_means(part, dual.group_of[free]) for part in (rows, wanted))
    w = w + np.linalg.lstsq(rows, wanted, rcond=1e-10)[0]
    norm = math.sqrt(w @ w)
    return Expansion(*evaluator.apply(w), norm, 0.0, norm * (1 + (len(w) + 4) * EPS) + 1e-150, w)
