"""Putting cases to a target and judging what comes back."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any

import numpy as np

from ..checks import Verdict, examine, judge
from ..checks.agreement import check_against_cvxpy
from ..checks.boundary import check_boundary
from ..checks.judge import is_small
from ..checks.perceptron import judge_perceptron
from ..checks.predictions import PREDICTS, check_predictions
from ..diagnosis import Failure
from ..diagnosis.outcome import Exercise, Outcome
from ..errors import InputError
from ..problem import Problem
from ..reference.solving import Truth, optimum_of, truth_of
from ..results import Check
from ..solution import Solution
from ..targets.describing import Options
from ..targets.driving import Call, Observation
from ..targets.multipliers import AmbiguousRowError, UnreadableError
from ..targets.reading import Reading
from ..targets.spec import Spec
from .callers import HABITS
from .family import answer_of, verdict_on
from .posing import call_for
from .target import Target
from .worker import Worker

MAX_TIMEOUTS = 3  # then the rest of the cases are left out
READABLE = "its parameters can be read, and are those that it predicts with"
USUAL_ROWS = 200  # the time limit grows in proportion beyond this


@dataclass(frozen=True)
class Question:
    exercise: Exercise
    truth: Truth | None  # None for a large problem that its answer may decide alone
    call: Call
    judged_points: int  # the first so many are judged by their labels


@dataclass(frozen=True)
class Bench:
    """All that is needed to try cases on a target, here or on another machine."""

    target: Target
    options: Options
    spec: Spec
    seed: int
    tol: float
    timeout: float

    def run_alone(self, exercises: list[Exercise]) -> list[Outcome]:
        """In a worker of its own: one task for an executor."""
        with Worker(self.target, self.options, self.timeout) as worker:
            return list(self.run(worker, exercises))

    def run(self, worker: Worker, exercises: list[Exercise]) -> Iterator[Outcome]:
        """In order, however many workers there are. While they fit, other cases are solved and judged."""
        asked, timeouts = deque[tuple[Question, Worker]](), 0

        def answer() -> tuple[Question, Observation]:
            nonlocal timeouts
            question, hand = asked.popleft()
            # A hang settles the verdict, so later ones are not waited for as long.
            limit = min(self.timeout, worker.ample) if timeouts and not worker.is_slow else self.timeout
            seen = hand.receive(limit * max(1, question.call.problem.n_rows / USUAL_ROWS))
            timeouts += seen.trouble == "timeout"
            return question, seen

        def idle() -> list[Worker]:
            return [one for one in worker.crew() if all(one is not hand for _, hand in asked)]

        for question in map(self.question, exercises):
            answers = []
            while not idle() and timeouts < MAX_TIMEOUTS:
                answers.append(answer())
            if timeouts < MAX_TIMEOUTS:
                asked.append((question, hand := idle()[0]))
                hand.send(question.call)
            yield from starmap(self._outcome, answers)
            if timeouts == MAX_TIMEOUTS:
                return
        while asked and timeouts < MAX_TIMEOUTS:
            yield self._outcome(*answer())

    def run_one(self, worker: Worker, exercise: Exercise) -> Outcome:
        (outcome,) = self.run(worker, [exercise])
        return outcome

    def with_arguments(self, arguments: dict[str, Any]) -> Bench:
        return replace(self, spec=replace(self.spec, arguments=self.spec.arguments | arguments))

    def question(self, exercise: Exercise) -> Question:
        problem = exercise.problem
        readable = self.spec.kind == "svm" and self.spec.kernels[problem.kernel.name].reading.shown
        in_parts = problem.kind == "multiclass" != self.spec.kind  # no one optimum is meant
        truth = truth_of(problem) if (is_small(problem) or not readable) and not in_parts else None
        call, judged = call_for(self.spec, problem, truth, self.seed, self.tol)
        habit = HABITS.get(exercise.property)
        return Question(exercise, truth, habit.applied(call) if habit else call, judged)

    def _outcome(self, question: Question, seen: Observation) -> Outcome:
        if seen.trouble == "set-up":
            raise InputError(seen.error)
        exercise, truth = question.exercise, question.truth
        bare = Outcome(
            exercise,
            exercise.problem,
            self.tol,
            Verdict([], truth),
            printed=seen.printed,
            overwrote=seen.overwrote,
        )
        if seen.trouble:
            trouble = "timeout" if seen.trouble == "timeout" else "crash"
            return replace(bare, trouble=trouble, error=seen.error, location=seen.location)
        reading = self.spec.kernels[exercise.problem.kernel.name].reading
        try:
            if not isinstance(exercise.problem, Problem):
                return self._of_the_family(bare, question, seen)
            outcome = self._judged(bare, question, seen, reading)
        except AmbiguousRowError as error:
            return replace(bare, verdict=Verdict([_undecided("readable", READABLE, str(error))], truth))
        except UnreadableError as error:
            with suppress(UnreadableError):  # without its α, the rest may show what went wrong
                if reading.shown and reading.shown.w and isinstance(exercise.problem, Problem):
                    rest = replace(reading, shown=replace(reading.shown, alpha=None))
                    if (outcome := self._judged(bare, question, seen, rest)).status == "fail":
                        return outcome
            return replace(bare, trouble="crash", error=str(error))
        strays = outcome.symptom == "wrong" and outcome.verdict.failed("predict") and not reading.insisted
        strays = strays and is_small(exercise.problem)  # a large one is not asked at its rows
        if strays and self._judged(bare, question, seen, replace(reading, shown=None)).status == "pass":
            note = (
                "its predictions are right, but are not its parameters'; pass --map w=none --map alpha=none"
            )
            return replace(bare, verdict=Verdict([_undecided("readable", READABLE, note)], truth))
        if reading.claimed and outcome.status == "fail":  # what it claims of itself may show why
            with suppress(UnreadableError):
                fuller = self._judged(bare, question, seen, replace(reading, shown=reading.claimed))
                if fuller.status == "pass":  # so the fault is in what it predicts with
                    stray = Check(name="predict", formula=PREDICTS, status="fail")
                    return replace(fuller, verdict=fuller.verdict.without("predict").plus(stray))
                return fuller if fuller.status == "fail" else outcome
        return outcome

    @np.errstate(all="ignore")
    def _of_the_family(self, bare: Outcome, question: Question, seen: Observation) -> Outcome:
        solution = answer_of(self.spec, question.call, seen)
        verdict = verdict_on(self.spec, question.call, seen, question.truth, solution, self.tol)
        return replace(bare, verdict=verdict, solution=solution)

    @np.errstate(all="ignore")
    def _judged(self, bare: Outcome, question: Question, seen: Observation, reading: Reading) -> Outcome:
        call, problem = question.call, bare.problem
        solution, outputs = reading.solution(call, seen), reading.outputs(call, seen)
        last = list(outputs.values())[-1][0] if outputs else None
        labels = (
            None if last is None else (call.points[: question.judged_points], last[: question.judged_points])
        )
        if self.spec.kind == "perceptron":
            solution, verdict = self._as_perceptron(
                question, seen, solution, None if labels is None else labels[1]
            )
        elif solution:
            converged = self._said(seen, "converged")
            solution = solution if converged is None else replace(solution, converged=bool(converged))
            problem, solution, verdict = self._as_svm(question, solution)
        else:
            verdict = bare.verdict
        optimum = verdict.optimum
        if (
            self.spec.kind == "svm"
            and optimum
            and labels
            and not reading.shown
            and not (solution and problem.is_linear)
        ):
            verdict = verdict.plus(check_boundary(optimum, labels[0], labels[1] > 0, self.tol))
        if (
            solution
            and (reading.shown or reading.valued)
            and outputs
            and not verdict.failed("finite")
            and (optimum or self.spec.kind == "svm")
        ):
            is_values = solution.w is None and solution.alpha is None
            expected = (
                outputs.pop(reading.valued[0])[0]
                if is_values
                else problem.decision_function(solution, call.points)
            )
            unit = 1.0 if self.spec.kind == "svm" or reading.valued else float(np.abs(expected).max()) or 1.0
            verdict = (
                verdict.plus(check_predictions(expected / unit, outputs, self.tol)) if outputs else verdict
            )
        return replace(bare, problem=problem, verdict=verdict, solution=solution, labels=labels)

    def _said(self, seen: Observation, role: str) -> float | None:
        value = seen.fields.get(self.spec.roles.get(role, ""))
        return float(value.item()) if value is not None and value.size == 1 else None

    def _as_svm(self, question: Question, solution: Solution) -> tuple[Problem, Solution, Verdict]:
        problem, truth, cost = question.exercise.problem, question.truth, self.spec.cost
        assert isinstance(problem, Problem)
        if cost.rule == "nu" and solution.alpha is not None and problem.C is not None:
            nu = cost.fixed or question.call.arguments[str(cost.parameter)]
            C = float(np.abs(solution.alpha).sum() / (nu * problem.costs.sum() / problem.C))
            problem, truth = problem.replace(C=C) if 1e-100 < C < 1e100 else problem, None
        if "b" in self.spec.roles:  # it leaves b to its caller
            solution = Failure(problem, solution, Verdict([]), self.tol).with_best_b(problem)
        verdict = (
            judge(problem.dual, truth, solution, self.tol) if truth else examine(problem, solution, self.tol)
        )
        if question.exercise.property == "hard-margin" and verdict.margins is not None:
            hard = verdict.optimum if problem.C is None else optimum_of(problem.replace(C=None))
            if hard and (problem.C is None or (problem.loss == "hinge" and hard.alpha.max() <= problem.C)):
                verdict = verdict.plus(check_against_cvxpy(problem.replace(C=None), hard, solution, self.tol))
        return problem, solution, verdict

    def _as_perceptron(
        self, question: Question, seen: Observation, solution: Solution | None, labels: Any
    ) -> tuple[Solution, Verdict]:
        """Its own labels decide whether it separates, so it may break a tie as it likes."""
        assert question.truth
        assert isinstance(question.exercise.problem, Problem)
        # A 0 is a label, unless it is the sign of a tie.
        zero = -1.0 if labels is not None and labels.min() == 0 else 0.0
        said = None if labels is None else Solution(decision=np.where(labels == 0, zero, labels))
        claims = [self._said(seen, role) for role in ("converged", "updates")]
        answer = solution or said
        assert answer
        verdict = judge_perceptron(question.exercise.problem, question.truth, answer, *claims)
        if said and verdict.failed("separates"):
            by_labels = judge_perceptron(question.exercise.problem, question.truth, said, *claims)
            verdict = verdict if by_labels.failed("separates") else by_labels
        return answer, verdict


def _undecided(name: str, formula: str, note: str) -> Check:
    return Check(name=name, formula=formula, status="inconclusive", note=note)
