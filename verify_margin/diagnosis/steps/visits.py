"""Which row a solver that takes one row at a time was deciding about, each time that it decided."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from .flow import Flow
from .pushes import Pushes
from .walk import Walk

MOST_VISITS = 2500


class Visit(NamedTuple):
    time: int  # of the test, or the update, that acts on the row's score
    state: int
    row: int


def visits(flow: Flow, walk: Walk, pushes: Pushes) -> list[Visit]:
    """Every visit, or none unless each push was on the row last visited."""
    pushing = np.flatnonzero(pushes.certain & pushes.p.any(axis=1))
    if not len(pushing) or (pushes.p[pushing] != 0).sum(axis=1).max() > 1:
        return []
    looks, first = set(walk.looks), int(pushing[0])
    made = flow.sources([walk.stored[first + 1]], walk.starts[first], guards=True)
    tests = [
        time
        for time in made
        if flow.writes[time].kind == "test" and looks & set(flow.sources([time], hops=8))
    ]
    key = flow.key(tests[-1] if tests else flow.origin(walk.stored[first + 1]))
    times = [
        time
        for time in flow.history[key[1]]
        if flow.key(time) == key and walk.looks[0] <= time <= walk.looks[-1] + 20
    ]
    found, since = [], 0
    for time in times[:MOST_VISITS]:
        used = flow.sources([time], since, guards=not tests)
        scored = [each for each in used if each in looks and each >= since]
        since = time + 1
        if scored:
            found.append((time, bisect_right(walk.starts, scored[-1]) - 1, _rows(flow, walk, scored[-1])))
    last = {state: rows for _, state, rows in found}
    ways = set(found[0][2]) if found else set()
    for state in pushing[pushing < max(last, default=0)] if len(last) > 1 else pushing[:1]:
        ways = {way for way in ways if last.get(int(state), {}).get(way) == np.abs(pushes.p[state]).argmax()}
    way = min(ways, default="")
    return [Visit(time, state, rows[way]) for time, state, rows in found if way in rows]


def _rows(flow: Flow, walk: Walk, look: int) -> dict[str, int]:
    """The rows that a look may be about, by the way in which each is named: by itself, or by its index."""
    found, reads, n = {}, flow.writes[look].reads, len(walk.y)
    indices = [read for read in reads if flow.is_whole(read) and flow.values[read].size == 1]
    tables = [flow.writes[read].value for read in reads if flow.values[read].size >= walk.rows.size]
    for read in reads:
        if 0 <= flow.values[read].size - walk.rows.shape[1] <= 2:
            found[flow.writes[read].name] = _row(walk, flow.values[read])
    for index in indices:
        k, name = int(flow.values[index][0]), flow.writes[index].name
        found[name] = k
        for table in tables:
            if table is not None and len(table) == n and 0 <= k < n:
                found[f"table[{name}]"] = _row(walk, table[k])
    return {way: row for way, row in found.items() if 0 <= row < n}


def _row(walk: Walk, value: Array) -> int:
    held = set(np.abs(value).tolist())
    return next((k for k, row in enumerate(np.abs(walk.rows[:, :2]).tolist()) if held.issuperset(row)), -1)
