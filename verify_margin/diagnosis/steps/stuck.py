"""An SMO that never takes a step. From α = 0, any two rows of opposite labels have one to take."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Array
from .flow import Flow, among
from .pairs import PairStep, Rows
from .smo_fault import ADVICE, BOUNDS, UPDATE
from .watched import WrongStep


def never_moved(flow: Flow, rows: Rows) -> WrongStep | None:
    """It names no line: while α is 0, so are too many true quantities for a wrong one to stand out."""
    n, zeros = len(rows.y), np.zeros(len(rows.y))
    vectors = [flow.values[times[-1]] for times in flow.history.values() if flow.values[times[-1]].size == n]
    if n < 4 or all(each.any() for each in vectors) or any(_could_be_alpha(rows, each) for each in vectors):
        return None
    tries = [
        PairStep((), 0, zeros, zeros, i, j)
        for i, j in dict.fromkeys(_pairs_tried(flow, rows))
        if rows.y[i] != rows.y[j]
    ]
    due = [step for step in tries if step.misses(rows)]
    if len(due) < 3:
        return None
    i, j, best = due[0].i, due[0].j, due[0].expected(rows).max()
    values = f"α never leaves 0, though it tries rows {i} and {j}, whose best values are {best:.4g}."
    return WrongStep(1, ADVICE["j"][1], values, f"{UPDATE} {BOUNDS}", [])


def _pairs_tried(flow: Flow, rows: Rows) -> Iterator[tuple[int, ...]]:
    """The two rows behind each test that used their η, or C."""
    last: dict[tuple[int, str], int] = {}
    for time in [time for time in flow.history["test"] if time < flow.cut][:1500]:
        since, last[flow.key(time)] = last.get(flow.key(time), 0), time
        used = flow.numbers(flow.sources([time], since + 1, guards=True))
        reads = {read for each in used if each > since for read in flow.writes[each].reads}
        pair = sorted({int(flow.values[read][0]) for read in reads if _is_index(flow, read, len(rows.y))})
        if (
            len(pair) == 2
            and among([rows.eta(*pair), rows.upper[0]], [flow.values[each] for each in used]).any()
        ):
            yield tuple(pair)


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
