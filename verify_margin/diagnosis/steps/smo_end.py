"""How an SMO whose steps are all right came to stop."""

from dataclasses import replace

import numpy as np

from ...arrays import Array, Indices
from .flow import Flow
from .pairs import FLOOR, PairStep, Rows
from .prediction import prediction
from .threshold import Threshold
from .watched import Violation, Watched

GAP = 1e-3  # a smaller KKT gap is not worth a mention


def gaps(rows: Rows, alpha: Array) -> Array:
    """For each pair, how fast the dual rises as αᵢyᵢ rises and αⱼyⱼ falls; −∞ where the box forbids it."""
    r, (rises, falls) = rows.residuals(alpha), rows.movable(alpha)
    return np.where(rises[:, None] & falls, r[:, None] - r, -np.inf)


def ending(
    flow: Flow,
    rows: Rows,
    steps: list[PairStep],
    b: Threshold,
    signs: Array,
    order: Indices,
    watched: Watched,
) -> Watched:
    """`watched`, with the pair that is left, the line that ended the loop, and the limits seen to act."""
    last = steps[-1]
    end = next((time for time in flow.history["exit"] if time > last.times[-1]), None)
    times = flow.history[flow.writes[last.times[0]].variable]
    final = next((time for time in times if time >= flow.cut), None) if flow.is_cut else None
    final = final or (flow.last(flow.writes[times[0]].variable, end) if end and end < flow.cut else None)
    if end is None or final is None or flow.values[final].size != len(signs):
        return watched
    alpha = signs * flow.values[final]
    gap, r = gaps(rows, alpha), rows.residuals(alpha)
    i, j = (int(k) for k in np.unravel_index(gap.argmax(), gap.shape))
    stuck = gap[i, j] > GAP
    move = abs(PairStep((), 0, alpha, alpha, i, j).expected(rows) - alpha)[j]
    value, pair = b.sign * flow.number(b.variable, end), [last.i, last.j]
    lowest, highest = r[np.isfinite(gap).any(axis=1)], r[np.isfinite(gap).any(axis=0)]
    outside = (value < lowest - GAP).any() or (value > highest + GAP).any()
    flat = rows.K.diagonal() + rows.K.diagonal()[:, None] - 2 * rows.K <= 1e-9 * rows.K.diagonal().max()
    limits = {
        "skipping η = 0": (flat & (gap > GAP)).any(),
        "stopping after idle passes": stuck and _counted_idle_passes(flow, end, last),
        "a step floor": stuck and move <= FLOOR * max(1, 2 * alpha[[i, j]].max()),
        "(b₁ + b₂)/2 outside the interval when no multiplier is free": b.variable
        and outside
        and not rows.free(alpha, 1e-8)[pair].any()
        and np.isclose(value, r[pair].mean()),
        "b taken from a multiplier that only rounding leaves free": b.variable
        and outside
        and np.isclose(value, r[pair])[rows.free(alpha, 0)[pair] & ~rows.free(alpha, 1e-8)[pair]].any(),
    }
    leaving = flow.writes[end].guards[-1:] if flow.code(end).startswith(("break", "return")) else ()
    model = [flow.values[time][0] for time in prediction(flow, rows.X).model if flow.values[time].size == 1]
    fits = [
        lowest.max(initial=-np.inf) - max(gap[i, j], 0) - GAP
        <= sign * each
        <= highest.min(initial=np.inf) + max(gap[i, j], 0) + GAP
        for each in model
        for sign in (1, -1)
    ]
    return replace(
        watched,
        untested=watched.untested | ({"b"} if model and not b.variable and not any(fits) else set()),
        left=Violation((int(order[i]), int(order[j])), float(gap[i, j])) if stuck else None,
        ended=flow.locations([*leaving, end])[0],
        limits=tuple(limit for limit in limits if limits[limit]),
    )


def _counted_idle_passes(flow: Flow, end: int, last: PairStep) -> bool:
    """Did the loop end on a count that has risen from nothing since the last step?"""
    tests = flow.writes[end].guards[-1:]
    for time in flow.sources([end, *tests], hops=1):
        variable = flow.writes[time].variable
        since = [
            flow.number(variable, each + 1) for each in flow.history[variable] if last.times[-1] < each < end
        ]
        if (
            flow.is_whole(time)
            and flow.writes[time].kind == "assignment"
            and since
            and min(since) <= 1 < since[-1]
        ):
            return True
    return False
