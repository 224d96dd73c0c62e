"""An SMO that never takes a step. From α = 0, any two rows of opposite labels have one to take."""

import numpy as np

from ...arrays import Array
from .flow import Flow, among
from .pairs import PairStep, Rows
from .smo_fault import wrong_step
from .threshold import Threshold
from .watched import WrongStep


def never_moved(flow: Flow, rows: Rows) -> WrongStep | None:
    """Treat each pair that was tried as a step of length 0, which ended at the last test of that try."""
    n, zeros = len(rows.y), np.zeros(len(rows.y))
    vectors = [flow.values[times[-1]] for times in flow.history.values() if flow.values[times[-1]].size == n]
    if (
        n < 4
        or not any(not vector.any() for vector in vectors)
        or any(_could_be_alpha(rows, each) for each in vectors)
    ):
        return None
    tries: list[PairStep] = []
    last: dict[tuple[int, str], int] = {}
    for time in [time for time in flow.history["test"] if time < flow.cut][:1500]:
        since, last[flow.key(time)] = last.get(flow.key(time), 0), time
        used = [each for each in flow.sources([time], since + 1, guards=True) if flow.values[each].size == 1]
        reads = {read for each in used if each > since for read in flow.writes[each].reads}
        pair = {int(flow.values[read][0]) for read in reads if _is_index(flow, read, n)}
        reports = any(
            flow.writes[read].kind == "return" and flow.is_whole(read) for read in flow.writes[time].reads
        )
        if (
            len(pair) == 2
            and not reports
            and among([rows.eta(*pair), rows.upper[0]], [flow.values[each] for each in used]).any()
        ):
            if tries and {tries[-1].i, tries[-1].j} == pair and since < tries[-1].since + 1:
                tries.pop()  # the same try went on
            start = max(since, tries[-1].times[0] if tries else 0)
            tries.append(PairStep((_stores_zero(flow, n, start, time),), start, zeros, zeros, *pair))
    due = [k for k, step in enumerate(tries) if rows.y[step.i] != rows.y[step.j] and step.misses(rows)]
    return wrong_step(flow, rows, tries, due[0], Threshold()) if len(due) >= 3 else None


def _stores_zero(flow: Flow, n: int, start: int, end: int) -> int:
    """The first write between these times that edits α and leaves it 0, or else the end."""
    for time in range(start + 1, end):
        write, value = flow.writes[time], flow.values[time]
        if value.size == n and not value.any() and flow.last(write.variable, time) in write.passes:
            return time
    return end


def _is_index(flow: Flow, time: int, n: int) -> bool:
    variable = flow.writes[time].variable
    is_number = flow.is_whole(time) and flow.values[time].size == 1 and 0 <= flow.values[time][0] < n
    return (
        is_number
        and len({flow.number(variable, each + 1) for each in flow.history[variable][:40]} - {0, -1}) > 2
    )


def _could_be_alpha(rows: Rows, vector: Array) -> bool:
    return not np.isfinite(vector).all() or bool(
        vector.any()
        and abs(rows.y @ vector) < 1e-3
        and vector.min() >= 0
        and (vector != vector.round()).any()
    )
