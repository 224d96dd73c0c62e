"""A worker of its own, in which the target runs with one small edit."""

from dataclasses import dataclass, field
from typing import Any, cast

from ..diagnosis.outcome import Exercise
from ..targets.driving import Call
from ..tracing import Edit, put_in_force
from .trials import Bench, Question
from .worker import Worker


class Workshop(Worker):
    """Each call gets this edit, so much processor time and, if it is watched, so many writes."""

    edit: Edit | None = None
    seconds = 0.0
    writes: int | None = None

    def send(self, call: Call) -> None:
        super().send(cast(Call, _Edited(call, (self.edit, self.seconds, self.writes))))


@dataclass(frozen=True)
class _Edited:
    """In the worker this is the call itself, and by then the edit is in force."""

    call: Call
    terms: tuple[Any, ...]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.call, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, (self.call, self.terms)


def _arrive(call: Call, terms: tuple[Any, ...]) -> Call:
    put_in_force(*terms)
    return call


@dataclass(frozen=True)
class RepeatingBench(Bench):
    """For cases that are run again and again: it proves each optimum once."""

    asked: dict[int, Question] = field(default_factory=dict)

    def question(self, exercise: Exercise) -> Question:
        if id(exercise) not in self.asked:
            self.asked[id(exercise)] = super().question(exercise)
        return self.asked[id(exercise)]
