"""Running a Python target again under the tracer."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from .. import progress
from ..checks.judge import is_small
from ..cost_rules import LAMBDA_RULES
from ..diagnosis.sightings import Sighting, is_settled
from ..diagnosis.steps import Watched, all_right, cases_to_watch, inside_the_margin, watch
from ..problem import AnyProblem, Problem
from ..reference.solving import optimum_of
from ..targets import names
from ..targets.multipliers import UnreadableError
from ..targets.probes import KERNELS, scattered
from ..targets.spec import Spec
from .patience import longer_runs
from .posing import posed, resized
from .worker import Worker

MAX_ROWS = 64  # of a case that is watched, unless the target needs more


def descends(sightings: list[Sighting]) -> bool:
    return any(one.watched.method == "sub-gradient" for one in sightings)


@dataclass(frozen=True)
class Watcher:
    spec: Spec
    worker: Worker
    seed: int
    finish: bool = True  # False for a target that may never end
    seen: dict[object, Sighting] = field(default_factory=dict)  # by call; it may outlive one spec

    @property
    def kind(self) -> Literal["svm", "perceptron"]:
        return "perceptron" if self.spec.kind == "perceptron" else "svm"

    @cached_property
    def usual(self) -> list[Sighting]:
        """On the cases where steps show best. A descent shows itself on the wide ones, which come first."""
        spec, found = self.spec, list[Sighting]()
        for problem in self._cases() if spec.kind in ("svm", "perceptron") else ():
            asked = posed(spec, resized(spec, problem) if spec.n_features else problem)
            endless = bool(asked and asked.C is None and not optimum_of(asked))
            if asked and (sighting := replace(self, finish=self.finish and not endless).of(asked)):
                found.append(sighting)
            if len(found) >= 2 and (is_settled(found) or descends(found)):
                break
        return found + self._further(found) if descends(found) else found

    def overlapping(self) -> list[Problem]:
        """The perceptron's usual case that cannot be separated."""
        case = cases_to_watch("perceptron", max(self.spec.least_rows, 8) + 1)[1]
        asked = posed(
            self.spec, resized(self.spec, case.replace(kernel=KERNELS[next(iter(self.spec.kernels))]))
        )
        return [asked] if asked else []

    def under(self, kernel: str) -> list[Problem]:
        """The usual cases with two features, under a kernel that `usual` does not show."""
        cases = (
            [] if kernel == next(iter(self.spec.kernels)) else cases_to_watch("svm", self.spec.least_rows)[:2]
        )
        asked = (posed(self.spec, resized(self.spec, one.replace(kernel=KERNELS[kernel]))) for one in cases)
        return [one for one in asked if one and one.C]

    def _further(self, found: list[Sighting]) -> list[Sighting]:
        """Runs that put a descent to the rules which it has not met: on short rows, and with more steps."""
        spec, more, first = self.spec, list[Sighting](), found[0].problem
        trials = [(self, inside_the_margin(first))] * all(one.watched.C is None for one in found)
        for settings in [one for one in longer_runs(spec) if not names.first(one, names.STEP_SIZE)]:
            trials.append(
                (replace(self, spec=replace(spec, arguments=spec.arguments | settings), finish=False), first)
            )
        for watcher, problem in trials:
            watched = [one.watched for one in found + more]
            if not all_right(watched) and not any(one.wrong for one in watched):
                more += filter(None, [watcher.of(problem)])
        return more

    def _cases(self) -> Iterator[Problem]:
        """Their sizes differ, to tell C from C/n. A λ gets the same values under any rule."""
        spec, kernel = self.spec, KERNELS[next(iter(self.spec.kernels))]
        cases = [*cases_to_watch(self.kind, spec.least_rows)[::-1]]
        cases[1] = cases_to_watch(self.kind, max(spec.least_rows, 8) + 1)[-2]
        cases += cases_to_watch("perceptron", spec.least_rows)[: spec.kind == "svm" and not spec.cost.soft]
        for problem in cases:
            by_lambda = problem.C and spec.cost.rule in LAMBDA_RULES
            C = (
                spec.cost.C(1 / (problem.C * problem.n_rows), problem.n_rows)
                if by_lambda and problem.C
                else problem.C
            )
            yield problem.replace(kernel=kernel, C=C)

    def of(self, problem: AnyProblem) -> Sighting | None:
        """None where nothing could be seen."""
        spec = self.spec
        if (
            spec.entrance.data == ("problem",)
            or not isinstance(problem, Problem)
            or not is_small(problem)
            or problem.n_rows > max(MAX_ROWS, 2 * spec.least_rows)
        ):
            return None
        progress.advance("Watching its steps", 0)
        call = replace(
            spec.call(problem, scattered(spec, problem, 5), self.seed),
            watch="all" if self.finish else "start",
        )
        key = (
            problem.X.tobytes(),
            repr({k: f"{v:.9g}" if isinstance(v, float) else v for k, v in call.arguments.items()}),
        )
        if known := self.seen.get(key):
            same = known.problem.describe() == problem.describe() and np.array_equal(
                known.problem.y, problem.y
            )
            if same or known.watched.method == "sub-gradient":  # a descent's steps give its C
                return replace(known, problem=problem)
        seen, solution = self.worker.run(call, 3 * self.worker.timeout + 20), None
        if not (seen.trace and seen.trace.writes):
            return None
        reading = spec.kernels[problem.kernel.name].reading
        with suppress(UnreadableError):
            parameters = reading.shown or reading.claimed
            solution = parameters.solution(call, seen) if parameters else None
        watched = watch(problem, seen.trace, self.kind)
        # Nothing ties the numbers that were watched to its answer.
        if watched.wrong and not (reading.shown or reading.claimed):
            watched = Watched(None)
        elif watched.wrong:  # inside, it may take the other class for positive
            mirrored = watch(problem.replace(y=-problem.y), seen.trace, self.kind)
            # A push of the wrong sign looks like that too, until the margin test gives it away.
            doubt = mirrored.wrong and (mirrored.wrong.may_be_harmless or mirrored.steps < 2)
            watched = mirrored if mirrored.steps > watched.steps and not doubt else watched
        self.seen[key] = Sighting(problem, seen.trace, watched, solution)
        return self.seen[key]
