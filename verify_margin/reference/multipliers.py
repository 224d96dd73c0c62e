"""From a dual, or a narrower box in it, to a programme for Newton's method."""

import math

import numpy as np

from ..arrays import Array, is_sparse
from ..proof.evaluator import Evaluator
from .newton import Program
from .projected import Groups, Projected
from .spaces import space_of

WIDE = 1500
GOAL = 2e-7


def maximise_within(
    evaluator: Evaluator,
    low: Array,
    high: Array,
    target: Array,
    ridge: Array,
    start: Array | None = None,
    goal: float = GOAL,
) -> Array:
    """The β within these limits that best fits f to `target`. With the dual's own, that is its optimum.

    A `start` near the answer saves most of the work. On text, the search may end at a KKT residual of `goal`.
    """
    dual, unit = evaluator.dual, power_of_two(evaluator.dual.unit)
    if is_like_text(evaluator):
        from .coordinates import ascend

        start, reached = ascend(evaluator, low, high, target, ridge, start, goal)
        if reached:
            return start
    movable = low < high
    beta, rows = np.where(movable, 0, low) / unit, np.flatnonzero(movable)
    if len(rows):
        lower, upper = low[rows] / unit, high[rows] / unit
        if dual.share:  # under a tiny ν, the totals bound each multiplier long before its box does
            most = 2 * float(np.abs(dual.totals).sum()) / unit
            lower, upper = np.maximum(lower, -most), np.minimum(upper, most)
        totals = dual.totals / unit - dual.by_group(beta).sum(axis=1)
        space = space_of(evaluator, rows, beta)
        parts = space, target[rows] / unit - space.base, lower, upper, ridge[rows]
        if len(totals) > 1:
            groups = Groups(dual.group_of[rows], lower, upper, totals)
            program: Program = Projected(*parts, None, groups, float(np.mean(evaluator.size[rows] ** 2)))
        else:
            program = Program(
                *parts, float(np.clip(totals[0], lower.sum(), upper.sum())) if len(totals) else None
            )
        beta[rows] = program.maximise(None if start is None else start[rows] / unit)
    return beta * unit


def is_like_text(evaluator: Evaluator) -> bool:
    """Two classes of many sparse rows with many features, where a linear system would be large."""
    dual = evaluator.dual
    wide = dual.is_linear and is_sparse(evaluator.by_row.X) and min(dual.n_rows, dual.n_features) >= WIDE
    return wide and dual.is_margin and dual.per_row == 1 and not dual.is_hard


def power_of_two(value: float) -> float:
    """The largest that is at most `value`. Scaling by it is exact."""
    return math.ldexp(0.5, math.frexp(value)[1])
