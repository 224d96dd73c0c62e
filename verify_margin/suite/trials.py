"""Putting cases to a target and judging what comes back."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..adapters.code.driving import Call, Observation
from ..adapters.code.mapping import Mapping
from ..adapters.code.reading import AmbiguousRowError, UnreadableError, gives_labels, values_at
from ..checks import Verdict, agreement, examine
from ..checks.perceptron import judge_perceptron
from ..checks.predictions import check_predictions
from ..diagnosis import Failure
from ..errors import InputError
from ..problem import Problem
from ..reference.solving import optimum_of, truth_of
from ..results import Check, Status
from ..solution import Solution
from .cases import Exercise
from .target import Target
from .worker import Worker

MAX_TIMEOUTS = 3  # then the rest of the cases are left out
USUAL_ROWS = 200  # the time limit grows in proportion beyond this


@dataclass(frozen=True, eq=False)
class Outcome:
    case: Exercise
    problem: Problem  # the one that the target claims to have solved
    tol: float
    solution: Solution | None = None
    verdict: Verdict | None = None
    trouble: str = ""  # "crash" or "timeout", where there is no solution
    error: str = ""
    printed: str = ""

    @property
    def status(self) -> Status:
        return self.verdict.status if self.verdict else "fail"

    @property
    def symptom(self) -> str:
        """How it fails, if it does: "crash", "timeout", "not-finite", "wrong" or "predict-mismatch"."""
        if self.verdict is None:
            return self.trouble
        failed = {check.name for check in self.verdict.checks if check.status == "fail"}
        if "finite" in failed:
            return "not-finite"
        return "wrong" if failed - {"predict"} else "predict-mismatch" if failed else ""

    @cached_property
    def failure(self) -> Failure:
        assert self.solution
        assert self.verdict
        return Failure(self.problem, self.solution, self.verdict, self.tol)


@dataclass(frozen=True)
class Bench:
    """All that is needed to try cases on a target, here or on another machine."""

    target: Target
    fit_method: str | None
    mapping: Mapping
    seed: int
    tol: float
    timeout: float

    def run_alone(self, cases: list[Exercise]) -> list[Outcome]:
        """In a worker of its own: one task for an executor."""
        with Worker(self.target, self.fit_method, self.timeout) as worker:
            return list(self.run(worker, cases))

    def run(self, worker: Worker, cases: list[Exercise]) -> Iterator[Outcome]:
        """The worker fits each case while the one before it is judged."""
        timeouts, waiting = 0, None
        for case in cases:
            call = self.mapping.call(case.problem, self.seed)
            worker.send(call)
            if waiting:
                yield self.outcome(*waiting)
            seen = worker.receive(self.timeout * max(1, case.problem.n_rows / USUAL_ROWS))
            waiting = case, call, seen
            if (timeouts := timeouts + (seen.trouble == "timeout")) == MAX_TIMEOUTS:
                break
        if waiting:
            yield self.outcome(*waiting)

    def run_one(self, worker: Worker, case: Exercise) -> Outcome:
        (outcome,) = self.run(worker, [case])
        return outcome

    def with_arguments(self, arguments: dict[str, Any]) -> "Bench":
        return replace(self, mapping=replace(self.mapping, arguments=self.mapping.arguments | arguments))

    def outcome(self, case: Exercise, call: Call, seen: Observation) -> Outcome:
        if seen.trouble == "set-up":
            raise InputError(seen.error)
        trouble, error = "timeout" if seen.trouble == "timeout" else "crash", seen.error
        if not seen.trouble:
            try:
                with np.errstate(all="ignore"):
                    return self._judged(case, call, seen)
            except AmbiguousRowError as ambiguity:
                check = Check(
                    name="readable", formula="each α has a row", status="inconclusive", note=str(ambiguity)
                )
                return Outcome(case, case.problem, self.tol, None, Verdict([check]))
            except UnreadableError as unreadable:
                error = str(unreadable)
        return Outcome(case, case.problem, self.tol, None, None, trouble, error, seen.printed)

    def _judged(self, case: Exercise, call: Call, seen: Observation) -> Outcome:
        mapping = self.mapping
        problem, solution = mapping.answer(call, seen)
        if mapping.kind == "perceptron":
            extras = {
                key: seen.fields[name].item() for key, name in mapping.extras.items() if name in seen.fields
            }
            verdict = judge_perceptron(
                problem, truth_of(problem), solution, extras.get("converged"), extras.get("updates")
            )
        else:
            verdict = examine(problem, solution, self.tol)
            if (
                case.property == "hard-margin"
                and verdict.margins is not None
                and (best := optimum_of(hard := problem.replace(C=None)))
            ):
                verdict = (
                    verdict.plus(agreement.check_against_cvxpy(hard, best, solution, self.tol))
                    if problem.C is None or (problem.loss == "hinge" and best.alpha.max() <= problem.C)
                    else verdict
                )
        reading = mapping.kernels[problem.kernel.name].reading
        if seen.outputs and not verdict.failed("finite"):
            if reading.decision and not problem.is_linear:
                expected = seen.outputs[reading.decision]
                outputs = {name: values for name, values in seen.outputs.items() if name != reading.decision}
            else:
                read = solution if reading.is_dual else reading.solution(call, seen)
                expected, outputs = values_at(problem, read, call.queries), seen.outputs
            if outputs:
                kinds = {name: (values, gives_labels(name, values)) for name, values in outputs.items()}
                verdict = verdict.plus(check_predictions(expected, kinds, self.tol))
        return Outcome(case, problem, self.tol, solution, verdict, printed=seen.printed)
