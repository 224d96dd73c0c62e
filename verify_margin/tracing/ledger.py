"""The writes so far, and which of them each variable holds now."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .trace import Kind, Write
from .values import MISSING, snapshot, storage

Times = tuple[int, ...]


class Inputs(NamedTuple):
    reads: Times = ()
    passes: Times = ()
    guards: Times = ()


class Ledger:
    def __init__(self) -> None:
        self.writes: list[Write] = []
        self.entries = 0  # numbers kept
        self.updates = 0  # the most times in a row that a vector was computed from itself
        self.runs: dict[str, int] = {}  # that count, for each variable
        self.fresh = 0  # writes before this time may be out of date
        self.latest: dict[str, tuple[int, Any]] = {}  # variable: the time of its write, and the object
        self.aliases: dict[int, set[str]] = defaultdict(set)  # storage: the variables that have held it
        self.holder: dict[int, str] = {}  # id of an object: the variable that it was last put in

    def add(self, kind: Kind, statement: int, variable: str, name: str, held: Any, inputs: Inputs) -> int:
        value, time = snapshot(held), len(self.writes)
        if value is not None and value.size > 1 and (known := self.time_of(held)) is not None:
            before = self.writes[known].value
            value = before if before is not None and np.array_equal(before, value) else value
        if value is not None and value.size > 1 and kind == "assignment":
            self._count(variable, value, inputs.reads)
        self.entries += 0 if value is None else value.size
        self.writes.append(Write(kind, statement, variable, name, value, *inputs))
        self.latest[variable] = time, held
        if not isinstance(held, int | np.bool_):  # equal small integers are one object
            self.holder[id(held)] = variable
        if (shared := storage(held)) is not None:
            self.aliases[shared].add(variable)
        return time

    def _count(self, variable: str, value: NDArray[Any], reads: Times) -> None:
        last = self.latest.get(variable, (-1, None))[0]
        before = self.writes[last].value if last in reads else None
        if before is None or before.shape != value.shape:
            self.runs[variable] = 0
        elif (before != value).all():
            self.runs[variable] = self.runs.get(variable, 0) + 1
            self.updates = max(self.updates, self.runs[variable])

    def read(self, variable: str, name: str, held: Any) -> int | None:
        """The time of the write that a variable holds. One that no statement was seen to set is given."""
        time, before = self.latest.get(variable, (-1, MISSING))
        if time >= self.fresh and before is held:
            return time
        if snapshot(held) is None:
            return None
        if (known := self.time_of(held)) is not None:
            return known
        return self.add("given", -1, variable, name, held, Inputs((time,) if 0 <= time < self.fresh else ()))

    def time_of(self, held: Any) -> int | None:
        """The last write of this very object, in whichever variable."""
        time, now = self.latest.get(self.holder.get(id(held), ""), (-1, MISSING))
        return time if now is held and time >= self.fresh else None

    def changed(self, variable: str) -> bool:
        """Has the array or list in this variable changed since its last write?"""
        time, held = self.latest.get(variable, (-1, None))
        if storage(held) is None:
            return False
        before, now = self.writes[time].value, snapshot(held)
        return now is not None and (before is None or before.tobytes() != now.tobytes())

    def spread(self, time: int) -> None:
        """Repeat a change made in place for every other variable that sees it."""
        write = self.writes[time]
        inputs = Inputs(write.reads, write.passes, write.guards)
        shared = storage(self.latest[write.variable][1])
        for variable in sorted(self.aliases.get(shared or 0, ()), key=lambda each: self.latest[each][0]):
            before, held = self.latest[variable]
            if storage(held) == shared and variable != write.variable and self.changed(variable):
                name = self.writes[before].name
                self.add("assignment", write.statement, variable, name, held, inputs)
