"""How an SMO whose steps are all right came to stop."""

from dataclasses import replace

import numpy as np

from ...arrays import Array
from .flow import Flow
from .gate import tolerance
from .pairs import FLOOR, PairStep, Rows
from .prediction import prediction
from .threshold import Threshold
from .watched import GLARING, Violation, Watched

GAP = 1e-3  # a smaller KKT gap is not worth a mention


def ending(
    flow: Flow, rows: Rows, steps: list[PairStep], b: Threshold, signs: Array, watched: Watched
) -> Watched:
    """`watched`, with the pair that is left, the line that ended the loop, and the limits seen to act."""
    end = next((time for time in flow.history["exit"] if time > steps[-1].times[-1]), None)
    final = _final_write(flow, flow.writes[steps[0].times[0]].variable, end) if end else None
    if end is None or final is None or flow.values[final].size != len(signs):
        return watched
    alpha = signs * flow.values[final]
    r, (rises, falls) = rows.residuals(alpha), rows.movable(alpha)
    gaps = np.where(rises[:, None] & falls, r[:, None] - r, -np.inf)
    i, j = (int(k) for k in np.unravel_index(gaps.argmax(), gaps.shape))
    gap = max(float(gaps[i, j]), 0)

    def fits(b: float) -> bool:
        return bool((r[rises] <= b + gap + GAP).all() and (r[falls] >= b - gap - GAP).all())

    limits = (
        _limits_of_steps(flow, rows, steps, PairStep((end,), 0, alpha, alpha, i, j), gaps)
        if gap > GAP
        else []
    )
    if b.variable and not fits(b.at(flow, end)):
        limits += _limits_of_b(rows, replace(steps[-1], after=alpha), b.at(flow, end))
    used = [flow.values[time][0] for time in flow.numbers(prediction(flow, rows.X).model)]
    is_b_doubtful = used and not b.variable and not any(fits(each) or fits(-each) for each in used)
    return replace(
        watched,
        untested=watched.untested | ({"b"} if is_b_doubtful else set()),
        left=Violation((int(rows.order[i]), int(rows.order[j])), gap) if gap > GAP else None,
        ended=flow.ending(end),
        limits=tuple(limits),
        threshold=bool(b.variable),
        b_range=(r[rises].max() - gap, r[falls].min() + gap)
        if end < flow.cut and gaps.max() > -np.inf
        else None,
        last_b=b.at(flow, end) if b.variable else None,
    )


def _final_write(flow: Flow, variable: str, end: int) -> int | None:
    if end < flow.cut:
        return flow.last(variable, end)
    return next((time for time in flow.history[variable] if time >= flow.cut), None)


def _limits_of_steps(flow: Flow, rows: Rows, steps: list[PairStep], left: PairStep, gaps: Array) -> list[str]:
    """Why the step that is left was not taken. Platt's floor is relative; others are absolute."""
    move = np.abs(left.expected(rows) - left.before).max()
    least = min(np.abs(step.after - step.before).max() for step in steps)
    floor = max(min(least, FLOOR), FLOOR * (2 * left.before[[left.i, left.j]].max() + FLOOR))
    flat = [rows.eta(int(i), int(j)) <= 1e-9 * rows.K.diagonal().max() for i, j in np.argwhere(gaps > GAP)]
    limits = {
        "skipping η = 0": any(flat),
        "stopping after idle passes": _counted_idle_passes(flow, steps[0].times[0], left.times[0]),
        "a wide tolerance": GLARING < gaps.max() <= 2 * tolerance(flow, rows, steps[0]),
        "a step floor": move <= floor,
        "running out of passes": _ran_out(flow, steps, left),
    }
    return [limit for limit in limits if limits[limit]]


def _limits_of_b(rows: Rows, last: PairStep, b: float) -> list[str]:
    """Why b lies outside the interval that the final α allows."""
    pair = [last.i, last.j]
    r, free = rows.residuals(last.after)[pair], rows.free(last.after, 1e-8)[pair]
    if np.isclose(b, r)[rows.free(last.after, 0)[pair] & ~free].any():
        return ["b taken from a multiplier that only rounding leaves free"]
    if np.isclose(b, r.mean()) and not free.any():
        return ["(b₁ + b₂)/2 outside the interval when no multiplier is free"]
    return []


def _ran_out(flow: Flow, steps: list[PairStep], left: PairStep) -> bool:
    """Did a `for` loop end, or a count reach its limit, while steps were still being taken?"""
    first, last, end = steps[0].times[0], steps[-1].times[-1], left.times[0]
    went_on = np.abs(left.before - steps[-1].after).max() > FLOOR  # beyond the steps that were watched
    is_late = end < flow.cut and end - last < (end - first) / 4
    read = flow.numbers(flow.sources([end, *flow.writes[end].guards[-1:]], hops=1))
    counts = [flow.values[time][0] for time in read if flow.is_whole(time) and flow.values[time][0] > 1]
    at_limit = len(set(counts)) < len(counts) and not _counted_idle_passes(flow, first, end)
    return (flow.code(end).startswith("for") or at_limit) and bool(went_on or is_late)


def _counted_idle_passes(flow: Flow, start: int, end: int) -> bool:
    """Did the loop end on a count that is set back to 0 while steps are taken?"""
    for time in flow.numbers(flow.sources([end, *flow.writes[end].guards[-1:]], hops=1)):
        times = [each for each in flow.assignments(flow.writes[time].variable) if start < each < end]
        if (
            flow.is_whole(time)
            and flow.values[time][0] > 1
            and any(not flow.values[each].any() for each in times)
        ):
            return True
    return False
