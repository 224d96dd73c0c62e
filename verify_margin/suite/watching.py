"""Running a Python target again under the tracer."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from .. import progress
from ..checks.judge import is_small
from ..diagnosis.sightings import Sighting
from ..diagnosis.steps import cases_to_watch, watch
from ..problem import Problem
from ..reference.solving import optimum_of
from ..targets.multipliers import UnreadableError
from ..targets.probes import KERNELS, scattered
from ..targets.spec import Spec
from .posing import posed, resized
from .worker import Worker

MAX_ROWS = 64  # of a case that is watched, unless the target needs more


@dataclass(frozen=True)
class Watcher:
    spec: Spec
    worker: Worker
    seed: int
    finish: bool = True  # False for a target that may never end

    @cached_property
    def usual(self) -> list[Sighting]:
        """On the cases where steps show best. Their sizes differ, so that C and C/n can be told apart."""
        spec, found = self.spec, []
        kernel = KERNELS[next(iter(spec.kernels))]
        hard = spec.kind == "svm" and not spec.cost.soft
        cases = [cases_to_watch(spec.kind, spec.least_rows + more) for more in (0, 9)]
        for problem in [
            *cases[0][:1],
            *cases[1][1:2],
            *cases[0][2:],
            *cases_to_watch("perceptron", spec.least_rows)[: int(hard)],
        ]:
            problem = problem.replace(kernel=kernel)
            asked = posed(spec, resized(spec, problem) if spec.n_features else problem)
            endless = bool(asked and asked.C is None and not optimum_of(asked))
            if asked and (sighting := replace(self, finish=self.finish and not endless).of(asked)):
                found.append(sighting)
        return found

    def of(self, problem: Problem) -> Sighting | None:
        """None where nothing could be seen."""
        spec = self.spec
        if (
            spec.entrance.data == ("problem",)
            or not is_small(problem)
            or problem.n_rows > max(MAX_ROWS, 2 * spec.least_rows)
        ):
            return None
        progress.advance("Watching its steps", 0)
        call = replace(
            spec.call(problem, scattered(spec, problem, 5), self.seed),
            watch="all" if self.finish else "start",
        )
        seen, solution = self.worker.run(call, 3 * self.worker.timeout + 20), None
        if not (seen.trace and seen.trace.writes):
            return None
        reading = spec.kernels[problem.kernel.name].reading
        with suppress(UnreadableError):
            parameters = reading.shown or reading.claimed
            solution = parameters.solution(call, seen) if parameters else None
        return Sighting(problem, seen.trace, watch(problem, seen.trace, spec.kind), solution)
