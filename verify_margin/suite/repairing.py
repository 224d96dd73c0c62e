"""Evidence for a line that needs no knowledge of the code: one small change there mends the solver.

The changes are tried in memory, in a worker of their own, after the verdict is settled.
"""

import math
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from statistics import median

from .. import progress
from ..cost_rules import LAMBDA_RULES
from ..diagnosis.outcome import Exercise, Outcome
from ..diagnosis.sightings import Sighting, objective_of_steps
from ..diagnosis.steps import Watched, all_right
from ..errors import InputError
from ..results import Location
from ..tracing import Edit, SourceLine, Trace, edits
from .approximation import NEAR, VANISHING, distance, is_a_miss, ordinary
from .callers import HABITS
from .trials import Bench
from .watching import MAX_ROWS, Watcher, descends
from .worker import OutOfTimeError
from .workshop import RepeatingBench, Workshop

SECONDS = 20.0  # for the whole search; half of that if the values have named a line
BRIEF, UNCHANGED, PATIENT = 0.03, 0.4, 2.0  # seconds of processor time for one run
MOST_FAILURES = 60  # that a repair must bring to a pass
GLIMPSES = (1000, 5000)  # writes, in which a wrong step may show


def find_repair(
    bench: Bench,
    outcomes: list[Outcome],
    sightings: list[Sighting],
    suspects: list[Location],
    deadline: float,
) -> Edit | None:
    """The first edit that mends it, from the suspects back through what they used."""
    if not (SECONDS and sightings):
        return None
    first = None
    with (
        Workshop(bench.target, bench.options, bench.timeout) as workshop,
        suppress(OutOfTimeError, InputError),
    ):
        now = time.monotonic()
        workshop.deadline = now + min(SECONDS / (1 + bool(suspects)), (deadline - now) / 2)
        trial = _Trial(RepeatingBench(**vars(bench)), workshop, outcomes, sightings)
        named = {one.line for one in suspects}
        for edit in _repairs(trial, _edits(trial.traces(), suspects)):
            if first and edit.statement != first.statement:
                return None
            first = first or edit
            # Any separator will do for a perceptron, so a change far from the fault may hide it.
            if bench.spec.kind != "perceptron" or first.statement.line in named:
                break
    return first


def _repairs(trial: _Trial, waiting: list[Edit]) -> Iterator[Edit]:
    """Many edits never end, so the slow ones get their time last."""
    pace = trial.pace()
    for seconds in (pace, 8 * pace):
        tried, waiting = waiting, []
        for done, edit in enumerate(tried):
            progress.advance("Trying small repairs", done, len(tried))
            after = trial.run(edit, trial.screen.exercise, seconds)
            if trial.is_promising(after) and trial.is_mended_by(edit):
                yield edit
            waiting += [edit] * after.error.startswith("Abandoned")


def _edits(traces: list[Trace], suspects: list[Location]) -> list[Edit]:
    """Of every statement that was seen to compute or decide something: the suspects', then likely slips."""
    uses: dict[SourceLine, dict[SourceLine, None]] = defaultdict(dict)
    for trace in traces:
        for write in trace.writes[:2000] + trace.writes[2000:][-1000:]:
            if write.statement >= 0 and write.value is not None:
                earlier = (trace.writes[each].statement for each in write.reads + write.guards)
                uses[trace.locations[write.statement]] |= {
                    trace.locations[k]: None for k in earlier if k >= 0
                }
    named = [one for place in suspects for one in uses if (one.file, one.line) == (place.file, place.line)]
    order, found = list(named), list[Edit]()
    for statement in order:  # it grows, so the nearest come first
        order += [one for one in uses.get(statement, ()) if one not in order]
    for statement in dict.fromkeys([*order, *uses]):
        nearby = " ".join(one.code for one in uses if one.function == statement.function)
        found += edits(statement, set(re.findall(r"\w+", nearby)))
    return sorted(found, key=lambda edit: (edit.statement not in named, not edit.likely))


@dataclass(frozen=True)
class _Trial:
    bench: Bench
    workshop: Workshop
    outcomes: list[Outcome]
    sightings: list[Sighting]

    def is_promising(self, after: Outcome) -> bool:
        """A wrong step may leave the answer near, and then only the steps can tell."""
        error, before = _error(after), _error(self.screen)
        if self.wrong and descends(self.sightings):  # a right descent may end as far away
            return error < 3 * before + NEAR and error != before
        return error < before / 2 or bool(self.wrong and error <= NEAR)

    def is_mended_by(self, edit: Edit) -> bool:
        """It passes every case tried. Or it only stops short, near the optimum, by steps that are right."""
        if self.wrong and self.watch(edit, self.glimpse).wrong:
            return False
        usual = list[Outcome]()
        for before in self.ordinary:
            usual.append(self.run(edit, before.exercise))
            if 2 * sum(_error(one) > self.enough for one in usual) > len(self.ordinary):
                return False
        exact = True
        for after in chain(usual, (self.run(edit, one.exercise) for one in self.others)):
            if after.status == "fail" and not (
                self.bench.spec.kind == "svm" and is_a_miss(after, slips=True)
            ):
                return False
            exact = exact and after.status != "fail"
        if self.wrong and self.watch(edit, None).wrong:
            return False
        # The rarest branch of its code may be in none of those cases.
        if exact and all(
            self.run(edit, one.exercise).status != "fail" for one in self.failures[:MOST_FAILURES]
        ):
            return True
        if not (self.wrong or self.was > NEAR or math.inf in map(_error, self.others)):
            return False
        seen = self.watcher(edit).usual
        guessed = self.wrong and self.bench.spec.cost.rule in LAMBDA_RULES  # wrong steps showed no rule
        others = {one.id for one in objective_of_steps(seen)} - ({"wrong-c"} if guessed else set())
        return all_right([one.watched for one in seen]) and not others

    def run(self, edit: Edit | None, exercise: Exercise, seconds: float = PATIENT) -> Outcome:
        self.workshop.edit, self.workshop.seconds = edit, seconds
        return self.bench.run_one(self.workshop, exercise)

    def watcher(self, edit: Edit | None, writes: int | None = None) -> Watcher:
        self.workshop.edit, self.workshop.seconds, self.workshop.writes = edit, PATIENT, writes
        return Watcher(self.bench.spec, self.workshop, self.bench.seed, finish=False)

    def watch(self, edit: Edit | None, writes: int | None) -> Watched:
        """On the case that showed the wrong step."""
        seen = self.wrong and self.watcher(edit, writes).of(self.wrong.problem)
        return seen.watched if seen else Watched(None)

    @cached_property
    def wrong(self) -> Sighting | None:
        return next((one for one in self.sightings if one.watched.wrong), None)

    @cached_property
    def glimpse(self) -> int | None:
        return next((writes for writes in GLIMPSES if self.watch(None, writes).wrong), None)

    @cached_property
    def ordinary(self) -> list[Outcome]:
        return [self.run(None, one, UNCHANGED) for one in ordinary(self.bench)]

    @cached_property
    def was(self) -> float:
        return median(map(_error, self.ordinary)) if self.ordinary else 0.0

    @property
    def enough(self) -> float:
        """How near a mended solver must get. Where no step was wrong, that is all the evidence."""
        is_smo = any(one.watched.method == "smo" for one in self.sightings)
        if self.wrong:
            return NEAR if is_smo else 3 * self.was + NEAR
        return VANISHING if is_smo else NEAR

    @cached_property
    def small(self) -> list[Outcome]:
        most = max(MAX_ROWS, self.bench.spec.least_rows)
        return [o for o in self.outcomes if o.exercise.property not in HABITS and o.problem.n_rows <= most]

    @cached_property
    def failures(self) -> list[Outcome]:
        return sorted((one for one in self.small if one.status == "fail"), key=_error, reverse=True)

    @cached_property
    def others(self) -> list[Outcome]:
        """The worst failures, and a spread of all the other cases."""
        passes = [one for one in self.small if one.status == "pass"]
        spread = (one for each in (self.failures, passes) for one in each[:: len(each) // 6 + 1])
        return list(dict.fromkeys([*self.failures[:3], *spread]))

    @cached_property
    def screen(self) -> Outcome:
        """The one case that turns most edits down: a small one that it gets far wrong."""
        watched = [] if descends(self.sightings) else [self.wrong] if self.wrong else self.sightings[2:4]
        cases = [self.run(None, Exercise("", "watched", one.problem), UNCHANGED) for one in watched]
        if cases and self.wrong:
            return cases[0]
        cases += sorted(self.ordinary, key=_error)[len(self.ordinary) // 2 :] + self.others
        return next((one for one in cases if _error(one) > NEAR), None) or max(cases, key=_error)

    def pace(self) -> float:
        """Seconds for that case. A wrong SMO or perceptron is no guide to how long a right one takes."""
        if any(one.watched.method in ("smo", "perceptron") for one in self.sightings):
            return BRIEF
        exercise, started = self.screen.exercise, time.monotonic()
        finished = not self.run(None, exercise, UNCHANGED).trouble
        return BRIEF + finished * 1.5 * (time.monotonic() - started)

    def traces(self) -> list[Trace]:
        """With that case's, for the statements that only it reaches."""
        more = [] if self.wrong else [self.watcher(None).of(self.screen.exercise.problem)]
        return [one.trace for one in [*more, self.wrong or self.sightings[0]] if one]


def _error(outcome: Outcome) -> float:
    """A b that is far out may hardly show in the objective."""
    if outcome.status != "fail":
        return 0.0
    if not is_a_miss(outcome, slips=True):
        return math.inf
    return max(distance(outcome), min(outcome.verdict.residual, 1) / 10)
