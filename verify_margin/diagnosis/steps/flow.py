"""Questions about a trace: what a variable held, and where a value came from."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...arrays import Array, Indices, Mask
from ...tracing import SourceLine, Trace

NOTHING: Array = np.zeros(0)


def among(values: Any, pool: Any, tol: float = 1e-7) -> Mask:
    """Which of the values are in the pool, whatever their sign?"""
    values, pool = np.abs(np.ravel(values)), np.sort(np.abs(np.append(pool, np.inf)))
    slack = tol * values + 1e-11
    nearest = np.minimum(np.searchsorted(pool, values - slack), len(pool) - 1)
    return np.asarray(pool[nearest] <= values + slack)


class Flow:
    """A trace, indexed. Writes are named by their times."""

    def __init__(self, trace: Trace) -> None:
        self.writes, self.places = trace.writes, trace.locations
        self.is_cut, self.cut = trace.cut is not None, trace.cut or len(trace.writes)
        self.values: list[Array] = [
            NOTHING if write.value is None else write.value.astype(float).ravel() for write in trace.writes
        ]
        self.history: dict[str, list[int]] = defaultdict(list)
        for time, write in enumerate(trace.writes):
            self.history[write.variable].append(time)

    def last(self, variable: str, before: int) -> int | None:
        times = self.history[variable]
        k = bisect_left(times, before)
        return times[k - 1] if k else None

    def number(self, variable: str | None, before: int) -> float:
        """What a scalar variable held just before a time; 0 if nothing."""
        time = self.last(variable, before) if variable else None
        return float(self.values[time][0]) if time is not None and self.values[time].size == 1 else 0.0

    def numbers(self, times: Iterable[int]) -> list[int]:
        """Those of these writes that are single numbers."""
        return [time for time in times if self.values[time].size == 1]

    def is_whole(self, time: int) -> bool:
        """Is it of an integer or boolean type?"""
        value = self.writes[time].value
        return value is not None and value.dtype.kind != "f"

    def is_labels(self, time: int) -> bool:
        return self.values[time].size > 0 and bool((np.abs(self.values[time]) == 1).all())

    def is_index(self, time: int, reader: int) -> bool:
        """Is it a whole number that the reader uses as a subscript?"""
        name = re.escape(self.writes[time].name)
        subscript = rf"[\w\])]\[[^\]]*\b{name}\b"
        return self.is_whole(time) and bool(re.search(subscript, self.code(reader)))

    def is_loop_variable(self, time: int) -> bool:
        return self.writes[time].kind == "assignment" and self.code(time).startswith("for ")

    def varies(self, time: int) -> bool:
        """Does its variable ever hold another value?"""
        times = self.history[self.writes[time].variable]
        return any(not np.array_equal(self.values[each], self.values[time]) for each in times)

    def is_setting(self, time: int) -> bool:
        """Is it computed from no array?"""
        return all(self.values[each].size <= 1 for each in self.sources([time], hops=8))

    def assignments(self, variable: str) -> list[int]:
        """Its first write, and its assignments for as long as all were recorded."""
        times = self.history[variable]
        return times[:1] + [
            each for each in times[1:] if each < self.cut and self.writes[each].kind == "assignment"
        ]

    def changes(self, time: int) -> Mask:
        """Which entries this write changed: all, unless it edited its variable's last value."""
        write, value = self.writes[time], self.values[time]
        before = self.last(write.variable, time)
        if before is None or write.kind != "assignment" or not 1 < value.size == self.values[before].size:
            return np.ones(value.size, bool)
        return np.asarray(value != self.values[before])

    def sources(
        self, times: Iterable[int], since: int = 0, guards: bool = False, hops: int = 99
    ) -> list[int]:
        """These writes and all that they were computed from, in order. Those before `since` are leaves."""
        found = front = set(times)
        while front and hops:
            writes = [self.writes[time] for time in front if time >= since]
            front = {read for each in writes for read in each.reads + (each.guards if guards else ())} - found
            found, hops = found | front, hops - 1
        return sorted(found)

    def copied(self, time: int, value: Array | None = None) -> int | None:
        """The write from which this one took its value, or the given entries of it, unchanged."""
        write = self.writes[time]
        value = self.values[time] if value is None else value
        if write.kind == "given":  # it reads the last write seen before a loop was skipped
            return write.reads[0] if write.reads else None
        holders = [read for read in write.passes if value.size and np.isin(value, self.values[read]).all()]
        if np.isin(value, self.values[time][self.changes(time)]).any():  # not just left as it was
            holders = [read for read in holders if self.writes[read].variable != write.variable]
        return min(holders, key=lambda read: (self.values[read].size, -read), default=None)

    def handed_on(self, time: int) -> int | None:
        """The write that this one repeats whole, with no choice made: as an argument, a result or a copy."""
        source = self.copied(time)
        if source is None or self.writes[time].reads != (source,) or self.is_choice(time):
            return None
        return source if self.values[source].size == self.values[time].size else None

    def is_choice(self, time: int) -> bool:
        return self.writes[time].kind != "argument" and bool(
            re.search(r"\b(min|max|clip)(imum)?\(", self.code(time))
        )

    def copies(self, time: int, value: Array | None = None) -> list[int]:
        """This write, and those that handed its value on, back to the one that computed it."""
        chain, value = [time], self.values[time] if value is None else value
        while (source := self.copied(chain[-1], value)) is not None:
            value = self.values[source] if self.writes[chain[-1]].kind == "given" else value
            chain.append(source)
        return chain

    def origin(self, time: int, value: Array | None = None) -> int:
        """The write that computed this value."""
        chain = self.copies(time, value)
        return next((each for each in reversed(chain) if self.writes[each].statement >= 0), time)

    def inputs(self, time: int) -> list[int]:
        """What a write read, with a running sum replaced by its terms."""
        key, found, front = self.key(time), set(), [time]
        while front:
            for read in self.writes[front.pop()].reads:
                if self.key(read) == key and self.values[read].size == 1:
                    front.append(read)
                else:
                    found.add(read)
        return sorted(found)

    def consequences(self, times: Iterable[int], within: Iterable[int]) -> list[int]:
        """These writes, and those of `within` that were computed from them, in order."""
        found = set(times)
        for time in within:
            if not found.isdisjoint(self.writes[time].reads):
                found.add(time)
        return sorted(found)

    def orders(self, X: Array, before: int) -> list[Indices]:
        """The given order of the rows, and any other in which the solver has put them by this time."""
        orders = {tuple(range(len(X)))}
        for write in self.writes[:before]:
            if write.value is not None and write.value.shape == X.shape:
                same = (write.value[:, None] == X).all(axis=2)
                if (same.sum(axis=0) == 1).all():
                    orders.add(tuple(same.argmax(axis=1).tolist()))
        return [np.array(order) for order in sorted(orders)]

    def ending(self, end: int) -> SourceLine:
        """What ended a loop, given its exit: the test before a jump, or else the loop's own line."""
        jumps = self.code(end).startswith(("break", "return"))
        return self.locations([*self.writes[end].guards[-1:] * jumps, end])[0]

    def key(self, time: int) -> tuple[int, str]:
        """The same for every write by one statement to one variable."""
        return self.writes[time].statement, self.writes[time].variable

    def code(self, time: int) -> str:
        return "".join(place.code.partition("#")[0] for place in self.locations([time]))

    def locations(self, times: Iterable[int]) -> list[SourceLine]:
        statements = (self.writes[time].statement for time in times)
        return list(dict.fromkeys(self.places[each] for each in statements if each >= 0))
