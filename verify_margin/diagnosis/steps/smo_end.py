"""How an SMO whose steps are all right came to stop."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from ...arrays import Array, Indices
from .flow import Flow, among
from .pairs import FLOOR, PairStep, Rows
from .prediction import prediction
from .threshold import Threshold
from .watched import GLARING, Violation, Watched, WrongStep

GAP = 1e-3  # a smaller KKT gap is not worth a mention


def gaps(rows: Rows, alpha: Array) -> Array:
    """For each pair, how fast the dual rises as αᵢyᵢ rises and αⱼyⱼ falls; −∞ where the box forbids it."""
    r, (rises, falls) = rows.residuals(alpha), rows.movable(alpha)
    return np.where(rises[:, None] & falls, r[:, None] - r, -np.inf)


def ending(
    flow: Flow, rows: Rows, steps: list[PairStep], b: Threshold, signs: Array, order: Indices, watched: Watched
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
    fits = [lowest.max(initial=-np.inf) - max(gap[i, j], 0) - GAP <= sign * each <= highest.min(initial=np.inf) + max(gap[i, j], 0) + GAP for each in model for sign in (1, -1)]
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
        since = [flow.number(variable, each + 1) for each in flow.history[variable] if last.times[-1] < each < end]
        if flow.is_whole(time) and flow.writes[time].kind == "assignment" and since and min(since) <= 1 < since[-1]:
            return True
    return False


def skipped_row(flow: Flow, rows: Rows, steps: list[PairStep], b: Threshold) -> WrongStep | None:
    """A row that glaringly breaks its KKT condition, and was turned away by the test that lets rows in."""
    gate = _gate(flow, rows, steps, b) if b.variable and len(steps) > 1 else None
    if gate is None:
        return None
    (first, index), ends = gate, [step.times[-1] for step in steps]
    for time in flow.history["test"]:
        if time >= min(flow.cut, len(flow.writes)) - 1 or flow.key(time) != flow.key(first):
            continue
        tried_instead = flow.writes[time + 1].kind == "test" and time in flow.writes[time + 1].guards
        if flow.values[time][0] == flow.values[first][0] or tried_instead:
            continue
        k, row = bisect_left(ends, time), int(flow.number(index, time))
        alpha = steps[k - 1].after if k else steps[0].before
        if k == len(steps) and flow.last(flow.writes[ends[0]].variable, time) != ends[-1]:
            return None
        excess = rows.y[row] * (b.sign * flow.number(b.variable, time) - rows.residuals(alpha)[row])
        if (excess < -GLARING and alpha[row] < rows.upper[row] - FLOOR) or (excess > GLARING and alpha[row] > FLOOR):
            reads = [each for each in flow.sources([time], flow.last(index, time) or 0) if each > (flow.last(index, time) or 0)]
            pool = [excess, excess + 1, excess + 1 - rows.y[row] * b.sign * flow.number(b.variable, time), alpha[row], 0, 1, rows.upper[row]]
            direct = [each for each in flow.writes[time].reads if each in reads and flow.values[each].size == 1]
            odd = [flow.origin(each) for each in direct if flow.is_whole(each) or not among(flow.values[each], pool).all()]
            return WrongStep(
                k + 1,
                "Every row that breaks its KKT condition is offered a step.",
                f"Before step {k + 1}, row {row} is passed over with y·f(x) = {excess + 1:.4g} and α = {alpha[row]:.4g}.",
                "With E = f(x) − y, try a row when (y·E < −tol and α < C) or (y·E > tol and α > 0).",
                flow.locations([*odd[:1], time]),
            )
    return None


def _gate(flow: Flow, rows: Rows, steps: list[PairStep], b: Threshold) -> tuple[int, str] | None:
    """A test that let every step in, from the error of just one of its rows; and that row's variable."""
    for first in flow.writes[steps[0].times[0]].guards:
        indices: set[str] | None = None
        for step in steps[:12]:
            test = next((each for each in flow.writes[step.times[0]].guards if flow.key(each) == flow.key(first)), None)
            if test is None or flow.values[test][0] != flow.values[first][0]:
                indices = set()
                break
            used = flow.sources([test], step.since, hops=4)
            errors = b.sign * flow.number(b.variable, test) - rows.residuals(step.before)
            held = {
                flow.writes[each].variable
                for each in flow.sources([test], step.since, hops=2)
                if flow.is_whole(each) and flow.values[each].size == 1 and flow.values[each][0] in (step.i, step.j)
                and any(among(np.array([0, rows.y[int(flow.values[each][0])]]) + errors[int(flow.values[each][0])], flow.values[other]).any() for other in used)
            }
            indices = held if indices is None else indices & held
        values = {tuple(flow.number(index, step.times[0]) for step in steps[:12]) for index in indices or ()}
        if indices and len(values) == 1:
            return first, min(indices)
    return None
