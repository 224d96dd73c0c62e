"""Dual coordinate ascent with shrinking, for wide and sparse rows such as text.

C.-J. Hsieh et al., "A dual coordinate descent method for large-scale linear SVM" (2008).

    max  target·β − ½‖w‖² − ½ lift (Σβ)² − ½ Σ ridgeᵢβᵢ²    with w = Σβᵢxᵢ and lowᵢ ≤ βᵢ ≤ highᵢ

Each step takes one βᵢ to its best value, and reads one row. b would tie every step to all the others, so in a
sweep it is held near its last value, and follows Σβ only a little. That is the method of multipliers, which
also reaches Σβ = 0 where b is free.
Nothing here is trusted: it only proposes multipliers to the proof.
"""

import numpy as np

from .. import progress
from ..arrays import Array, Indices
from ..flat_rows import AHEAD, add, dot, fetch
from ..jit import jit, prefetch
from ..proof.evaluator import Evaluator

PASSES = 300  # readings of all the rows, after which the problem is one for Newton's method


def ascend(
    evaluator: Evaluator,
    low: Array,
    high: Array,
    target: Array,
    ridge: Array,
    start: Array | None,
    goal: float,
) -> tuple[Array, bool]:
    """β, and whether no KKT residual is above `goal`."""
    dual, X, squares = evaluator.dual, evaluator.by_row.X, evaluator.by_row.squares
    # The weights of b²/2.
    hold, price = (30 / (float(squares.mean()) or 1), 0.0 if dual.balanced else 1 / (dual.lift or 1e-300))
    lift = 1 / (hold + price)
    beta = np.clip(0.0 if start is None else start, low, high)
    w = X.T @ beta
    w = np.append(w, dual.intercept(beta, X @ w) if beta.any() else 0.0)
    rows, vectors = (
        np.flatnonzero(low < high),
        np.column_stack([low, high, target, ridge, squares + lift + ridge]),
    )
    columns = X.indices.view(f"u{X.indices.itemsize}")  # so that no index is tested for a sign
    random, active, bar, recheck, work = np.random.default_rng(0), rows, np.inf, 0.1, 0
    while work < PASSES * len(beta):
        progress.advance("Sweeping the rows", work // len(beta))
        active, work = random.permutation(active), work + len(active) + len(beta) // 100 + 200
        worst, kept = _sweep(X.data, columns, X.indptr, active, vectors, beta, w, lift, bar)
        excess = beta.sum() - price * w[-1]
        w[-1] += lift * excess
        worst = max(worst, abs(excess) * (lift if dual.balanced else dual.lift))
        if worst <= goal and len(active) == len(rows):
            return beta, True
        if worst <= max(goal, recheck):  # the rows that were left out may have moved
            active, bar, recheck = rows, max(goal, worst), worst / 100
        else:
            active, bar = active[:kept], worst
    return beta, False


@jit
def _sweep(
    values: Array,
    columns: Indices,
    starts: Indices,
    active: Indices,
    vectors: Array,
    beta: Array,
    w: Array,
    lift: float,
    bar: float,
) -> tuple[float, int]:
    """The worst residual, and how many rows are kept: those that are not held at a bound by over `bar`."""
    worst, kept = 0.0, 0
    for position, i in enumerate(active):
        if position + 2 * AHEAD < len(active):
            later = active[position + 2 * AHEAD]
            prefetch(starts, later)
            prefetch(beta, later)
            prefetch(vectors, 5 * later)
            fetch(values, columns, starts, active[position + AHEAD])
        low, high, target, ridge, curvature = vectors[i]
        slope = target - dot(values, columns, starts, i, w) - w[-1] - ridge * beta[i]
        held = beta[i] == (high if slope > 0 else low)
        if not held and curvature > 0:
            best = min(max(beta[i] + slope / curvature, low), high)
            step, beta[i], worst = best - beta[i], best, max(worst, abs(slope))
            add(values, columns, starts, i, step, w)
            w[-1] += step * lift
        if not held or abs(slope) <= bar:
            active[kept] = i
            kept += 1
    return worst, kept
