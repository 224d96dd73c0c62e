"""What a recording holds. It is plain data, so it can leave the process that ran the target."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

Kind = Literal["given", "argument", "assignment", "return", "test", "exit"]


@dataclass(frozen=True)
class SourceLine:
    """A statement of the user's code. `line` is its first line."""

    file: str
    line: int
    function: str
    code: str


class Write(NamedTuple):
    """One value that a statement produced. A write's time is its index in the trace.

    A test's value is whether its body ran. An exit is the last statement of an outermost loop.
    """

    kind: Kind
    statement: int  # an index into `Trace.locations`; −1 for a value that no watched statement wrote
    variable: str  # the same for every write to one local, attribute or key
    name: str  # as the source spells it
    value: NDArray[Any] | None  # None unless it is a number, or a small array or list of numbers
    reads: tuple[int, ...]  # the times of the writes that it was computed from
    passes: tuple[int, ...]  # those of them that it may have handed on unchanged
    guards: tuple[int, ...]  # the times of the tests that let it run


@dataclass(frozen=True, repr=False)
class Trace:
    """The writes of one run, in order. From the time `cut`, if there is one, long loops are left out."""

    writes: list[Write]
    locations: list[SourceLine]
    cut: int | None
