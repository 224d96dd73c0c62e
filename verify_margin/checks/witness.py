"""Multipliers that show a decision function to be optimal.

A function is optimal to within r if some β keeps its bounds and its totals exactly, and meets the other KKT
conditions to within r. The answer's own α is only one place to look for it, so the function's verdict is the
same with or without α.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..dual import Dual
from ..proof.rows import EPS
from ..reference.multipliers import is_like_text, maximise_within
from . import kkt
from .function import DecisionFunction, implied
from .verdict import Residual

MAX_BAND = 8000  # rows near the margin whose kernel matrix may be stored
# Residuals: too small to refine, the first to try, too large to refine.
FINE, USUAL, COARSE = (1e-5, 1e-3, 2e-2)


@dataclass(frozen=True)
class Witness:
    source: str
    beta: Array
    function: DecisionFunction  # the one that β implies
    residual: Residual


def witness(function: DecisionFunction, source: str, beta: Array, other: DecisionFunction) -> Witness:
    """How well β, which is feasible and implies `other`, serves."""
    return Witness(
        source, beta, other, kkt.complementarity(function, beta).or_worse(kkt.stationarity(function, other))
    )


def balanced(function: DecisionFunction, source: str, beta: Array, other: DecisionFunction) -> Witness | None:
    """The same for a β within its bounds that may miss its totals. Rows on the margin make up the rest."""
    dual = function.dual
    if (excess := dual.excess(beta)).any():
        low, high = _allowed(function, 1.001 * kkt.complementarity(function, beta).value + 1e-12)
        room = dual.by_group(np.where(excess[dual.group_of] > 0, beta - low, high - beta).clip(0)).sum(axis=1)
        if not _are_ties(dual, beta, np.where(np.abs(excess) <= room, 0, excess)):
            return None
        other = other.blurred(float(np.abs(excess).sum()) * function.evaluator.radius)
    return witness(function, source, beta, other)


def fitted(function: DecisionFunction, band: float, tol: float, start: Array | None = None) -> Witness | None:
    """min ‖w − Σβᵢφ(xᵢ)‖ over the β that leave no score beyond `band`, which needs only the values of f."""
    evaluator, dual = function.evaluator, function.dual
    if ruled_out(function, band) or not np.isfinite(function.f).all():
        return None
    low, high = _allowed(function, band)
    if not dual.is_linear and np.count_nonzero(low < high) > MAX_BAND * dual.per_row:
        return None
    values = function.values if dual.balanced else function.f
    values = values - dual.level if function.norm is None else values  # decision values hold b
    goal = min(band / 10, max(band, tol) / 300)  # finest where the verdict hangs on it
    beta = maximise_within(evaluator, low, high, values, np.zeros(len(low)), start, goal)
    return balanced(function, "the multipliers that fit best", beta, implied(evaluator, beta))


def searched(function: DecisionFunction, known: float, tol: float) -> Iterator[Witness]:
    """Witnesses on the way to the least residual, which is at most `known`, by bisection on the band.

    The bands tried do not depend on `tol`, which only says whether the search can end at a factor of 2.
    """
    below, above, band, start = 0.0, known, 1e-9, None
    if is_text := is_like_text(function.evaluator):  # each fit is like training, and each digit costs as much
        band, start = 0.99 * FINE, function.dual.pull(function.placed)
    for _ in range(20):
        settled = above <= max(FINE, 2 * below) or below >= COARSE
        if (settled and not below < tol < above) or above <= 1.01 * below:
            return
        if found := fitted(function, band, tol, start):
            yield found
            start = found.beta if is_text else None
            above = min(above, found.residual.most)
        below = below if found and found.residual.most <= 1.002 * band else band
        band = min(max(math.sqrt(below * above), above / 8), max(USUAL, 4 * below))


def ruled_out(function: DecisionFunction, band: Array | float) -> bool:
    """Whether the scores alone rule out every β: a hard margin is violated, or no β can balance."""
    low, high = _allowed(function, band)
    if (low == math.inf).any() or (high == -math.inf).any():
        return True
    dual = function.dual
    return any(
        (side * (dual.by_group(beta).sum(axis=1) - dual.totals) > 0).any()
        and not _are_ties(dual, beta, np.fmax(side * dual.excess(beta), 0))
        for side, beta in ((1, low), (-1, high))
    )


def _allowed(function: DecisionFunction, band: Array | float) -> tuple[Array, Array]:
    """The range of each β under which its score is within `band` units of what it should be."""
    dual = function.dual
    return dual.pull(function.placed + band * dual.unit), dual.pull(function.placed - band * dual.unit)


def _are_ties(dual: Dual, beta: Array, excess: Array) -> bool:
    """Costs that tie on paper, as 0.3 with three of 0.1, miss by their rounding: far less than a row."""
    sizes = np.abs(dual.by_group(beta))
    least = np.where(sizes > 0, sizes, np.inf).min(axis=1)
    rounding = EPS * (sizes.sum(axis=1) + np.abs(dual.totals))
    return bool((np.abs(excess) <= np.minimum(rounding, least / 1000)).all())
