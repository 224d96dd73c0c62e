"""The tracer. It notes what a statement reads as it starts, and what it wrote as the next one starts."""

import ast
import os
import sys
import sysconfig
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from types import CodeType, FrameType
from typing import Any

from .ledger import Inputs, Ledger, Times
from .statements import Expression, Path, Statement, parse, statements
from .trace import Kind, Trace
from .values import MISSING, look_up

WRITES: tuple[int, ...] = (30_000, 10_000, 5_000, 5_000)  # at the start, and after each loop that is skipped
ENTRIES = 3_000_000  # numbers to keep in each of those stretches
UPDATES = 2600  # of one vector in a stretch; more steps than that are not examined
SECONDS = 5.0  # to spend on each
SKIPPED_LINES = 20_000_000  # after these the end is not waited for
LIBRARIES = (sysconfig.get_path("stdlib") + os.sep, os.path.dirname(os.path.dirname(__file__)) + os.sep)


class Abandoned(BaseException):
    """Raised inside a target that is not to be waited for."""


def record(run: Callable[[], object], *, finish: bool = True) -> Trace:
    """Call `run`, and return what the user's own code computed meanwhile. Exceptions propagate.

    With `finish=False` the run is abandoned once enough is recorded, for a target that never ends.
    """
    recorder, before = Recorder(finish), sys.gettrace()
    sys.settrace(recorder.enter)
    try:
        with suppress(Abandoned):
            run()
    finally:
        sys.settrace(before)
    writes = recorder.ledger.writes
    return Trace(writes, [each.location for each in recorder.numbers], recorder.cut)


def is_users(file: str) -> bool:
    return not (
        file.startswith((*LIBRARIES, "<frozen")) or "site-packages" in file or "dist-packages" in file
    )


@dataclass(eq=False)
class Activation:
    """A call of one of the user's functions, and the statement that it is in."""

    frame: FrameType
    table: list[Statement | None]
    inherited: Times  # the tests that let the call happen
    statement: Statement | None = None
    reads: dict[Path, int] = field(default_factory=dict)
    returned: list[tuple[int, Any]] = field(default_factory=list)  # by the calls in this statement
    tests: dict[Statement, int] = field(default_factory=dict)

    def inputs(self, value: Expression, held: Any = MISSING) -> Inputs:
        """What went into a value. If it is the very thing that a call returned, that is all."""
        returned = [time for time, _ in self.returned]
        same = [k for k, (_, each) in enumerate(self.returned) if each is held]
        if same and () in value.passes:
            if len(same) > 1:  # in `low, high = bounds()`, both may be one object
                self.returned.pop(same[0])
            return Inputs((returned[same[0]],), (returned[same[0]],), self.guards())
        reads, passes = ([self.reads[path] for path in paths if path in self.reads] for paths in value)
        passes += returned if () in value.passes else []
        return Inputs(tuple(dict.fromkeys(reads + returned)), tuple(passes), self.guards())

    def guards(self) -> Times:
        own = self.statement.guards if self.statement else ()
        return self.inherited + tuple(self.tests[test] for test in own if test in self.tests)


class Recorder:
    def __init__(self, waits: bool) -> None:
        self.waits = waits
        self.ledger = Ledger()
        self.numbers: dict[Statement, int] = {}
        self.stack: list[Activation] = []
        self.parse = cache(parse)
        self.tables: dict[int, tuple[CodeType, list[Statement | None], bool]] = {}
        self.allowances = list(WRITES)
        self.cut: int | None = None
        self.skipped = 0
        self.resume()

    def resume(self) -> None:
        self.skipping = False
        self.ledger.fresh = len(self.ledger.writes)
        self.ledger.entries, self.ledger.updates, self.ledger.runs = 0, 0, {}
        self.most_writes = self.ledger.fresh + self.allowances.pop(0)
        self.deadline = time.monotonic() + SECONDS

    def enter(self, frame: FrameType, event: str, arg: Any) -> Any:
        if self.skipping:
            return None
        code = frame.f_code
        if id(code) not in self.tables:
            table = statements(code, self.parse(code.co_filename)) if is_users(code.co_filename) else []
            lines = [each.node.lineno for each in set(table) if each]
            self.tables[id(code)] = code, table, len(set(lines)) < len(lines)
        _, table, shares_lines = self.tables[id(code)]
        if not table:
            return None
        self.bind_arguments(frame)
        self.stack.append(Activation(frame, table, self.stack[-1].guards() if self.stack else ()))
        frame.f_trace, frame.f_trace_lines, frame.f_trace_opcodes = self.follow, True, shares_lines
        return self.follow

    def bind_arguments(self, frame: FrameType) -> None:
        code, names = frame.f_code, frame.f_locals
        caller = self.stack[-1] if self.stack else None
        for name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]:
            variable, _, held = look_up(frame, names, (name,))
            if caller is None or caller.statement is None:
                self.ledger.add("given", -1, variable, name, held, Inputs())
            else:
                known = self.ledger.time_of(held)
                reads = tuple(caller.reads.values()) if known is None else (known,)
                self.note(caller, "argument", variable, name, held, Inputs(reads, reads, caller.guards()))

    def follow(self, frame: FrameType, event: str, arg: Any) -> Any:
        here = self.stack[-1]
        statement = None if event == "return" else here.table[frame.f_lasti // 2] or here.statement
        if statement is not here.statement or event == "return":
            if not self.skipping:
                self.finish(here, statement, arg)
            self.start(here, statement)
        if event == "return":
            self.stack.pop()
        elif not self.skipping and (
            len(self.ledger.writes) > self.most_writes
            or self.ledger.entries > ENTRIES
            or self.ledger.updates > UPDATES
            or time.monotonic() > self.deadline
        ):
            self.skip_loop()
        return frame.f_trace

    def start(self, here: Activation, statement: Statement | None) -> None:
        here.statement, here.reads, here.returned = statement, {}, []
        if statement and statement.value.reads:
            names = here.frame.f_locals
            for path in statement.value.reads:
                if (known := self.ledger.read(*look_up(here.frame, names, path))) is not None:
                    here.reads[path] = known

    def finish(self, here: Activation, following: Statement | None, result: Any) -> None:
        if (statement := here.statement) is None:
            return
        node, names = statement.node, here.frame.f_locals
        for path, value, in_place in statement.targets:
            variable, name, held = look_up(here.frame, names, path)
            if isinstance(node, ast.Expr) and not self.ledger.changed(variable):
                continue
            written = self.note(
                here, "assignment", variable, name, held, here.inputs(value, MISSING if in_place else held)
            )
            if in_place:
                self.ledger.spread(written)
        if isinstance(node, ast.If | ast.While):
            taken = following is not None and following.node is node.body[0]
            here.tests[statement] = self.note(here, "test", "test", "", taken, here.inputs(statement.value))
        if following is None and result is not None:
            self.hand_back(here, statement, result)
        left = statement.loop and (following is None or following.loop is not statement.loop)
        if left and self.outermost_loop() is here:
            self.note(here, "exit", "exit", "", None, here.inputs(statement.value))

    def hand_back(self, here: Activation, statement: Statement, result: Any) -> None:
        items = result if type(result) is tuple and len(result) <= 8 else (result,)
        values = statement.items if len(statement.items) == len(items) else [statement.value] * len(items)
        code = here.frame.f_code
        for k, (item, value) in enumerate(zip(items, values, strict=True)):
            written = self.note(
                here, "return", f"{id(code)}:{k}", f"{code.co_name}()", item, here.inputs(value, item)
            )
            if len(self.stack) > 1:
                self.stack[-2].returned.append((written, item))

    def note(self, here: Activation, kind: Kind, variable: str, name: str, held: Any, inputs: Inputs) -> int:
        assert here.statement
        number = self.numbers.setdefault(here.statement, len(self.numbers))
        return self.ledger.add(kind, number, variable, name, held, inputs)

    def outermost_loop(self) -> Activation | None:
        return next((each for each in self.stack if each.statement and each.statement.loop), None)

    def skip_loop(self) -> None:
        """Record nothing until the outermost running loop, or else the outermost call, has ended."""
        self.skipping, self.cut = True, self.cut or len(self.ledger.writes)
        if not self.waits:
            raise Abandoned
        here = self.outermost_loop() or self.stack[0]
        while self.stack[-1] is not here:
            self.stack.pop().frame.f_trace = None
        loop, last = here.statement and here.statement.loop, here.statement

        def wait(frame: FrameType, event: str, arg: Any) -> Any:
            nonlocal last
            statement = here.table[frame.f_lasti // 2] or last
            self.skipped += 1
            if self.skipped > SKIPPED_LINES or not self.allowances:
                sys.settrace(None)
            elif event != "return" and statement and (not loop or statement.loop is loop):
                last = statement
            else:
                self.resume()
                frame.f_trace, frame.f_trace_opcodes = self.follow, self.tables[id(frame.f_code)][2]
                here.tests.clear()
                self.start(here, last)
                self.note(here, "exit", "exit", "", None, Inputs(tuple(here.reads.values())))
                self.start(here, last if event == "return" and last and not last.targets else None)
                return self.follow(frame, event, arg)
            return wait

        here.frame.f_trace, here.frame.f_trace_opcodes = wait, False
