"""The answers of regression, one-class and multiclass solvers: how to take them, and how to judge them."""

from collections.abc import Iterator

import numpy as np

from ..checks import Verdict, examine, judge
from ..checks.boundary import CLEAR, check_boundary
from ..checks.classes import Contest, check_classes, check_separation
from ..checks.predictions import check_predictions
from ..family import MulticlassProblem
from ..problem import AnyProblem
from ..reference import Optimum
from ..reference.solving import Truth
from ..results import Check
from ..solution import Solution
from ..targets.driving import Call, Observation
from ..targets.spec import Spec
from .classes import contest_of


def answer_of(spec: Spec, call: Call, seen: Observation) -> Solution | None:
    """On the problem's own scale. None if it shows only labels."""
    if call.problem.kind == "multiclass":
        weights = spec.classes.weights if spec.classes and spec.kind == "multiclass" else None
        return weights.solution(call, seen) if weights and call.problem.is_linear else None
    solution = spec.kernels[call.problem.kernel.name].reading.solution(call, seen)
    return solution and solution.times(_scale(spec, call.problem))


def verdict_on(
    spec: Spec, call: Call, seen: Observation, truth: Truth | None, solution: Solution | None, tol: float
) -> Verdict:
    problem = call.problem
    if solution is None:
        return Verdict([_of_labels(spec, call, seen, truth, tol)], truth)
    verdict = judge(problem.dual, truth, solution, tol) if truth else examine(problem, solution, tol)
    if verdict.failed("finite") or not seen.outputs or solution.decision is not None:
        return verdict
    return verdict.plus(*_of_predictions(spec, call, seen, solution, tol))


def _scale(spec: Spec, problem: AnyProblem) -> float:
    return float(problem.dual.totals[0]) if spec.unit_sum else 1.0


def _of_labels(spec: Spec, call: Call, seen: Observation, truth: Truth | None, tol: float) -> Check:
    problem = call.problem
    if isinstance(problem, MulticlassProblem) and spec.classes:
        said = spec.classes.said(call, seen)
        if spec.kind == "perceptron":
            return check_separation(problem.y, said)
        if contest := contest_for(spec, problem, truth):
            return check_classes(contest, call.points, said, CLEAR * tol)
    elif isinstance(truth, Optimum):
        return check_boundary(truth, call.points, list(seen.outputs.values())[-1] > 0, tol)
    return Check(name="boundary", formula="", status="inconclusive", note="the optimum is not known")


def contest_for(spec: Spec, problem: MulticlassProblem, truth: Truth | None) -> Contest | None:
    if spec.kind == "multiclass":
        return Contest([truth], len(problem.labels)) if isinstance(truth, Optimum) else None
    return contest_of(spec, spec.classes.scheme, problem) if spec.classes and spec.kind == "svm" else None


def _of_predictions(
    spec: Spec, call: Call, seen: Observation, solution: Solution, tol: float
) -> Iterator[Check]:
    problem, dual = call.problem, call.problem.dual
    expected = (problem.decision_function(solution, call.points) - dual.level) / dual.unit
    if spec.classes:  # a wrong label counts for as much as the best class is ahead of it
        chosen = spec.classes.said(call, seen)[:, None] == np.arange(expected.shape[1])
        behind = expected.max(axis=1) - np.where(chosen, expected, -np.inf).max(axis=1)
        yield check_predictions(np.fmin(behind, 1e6), {"predict": (np.zeros(len(behind)), True)}, tol)
        return
    outputs = {
        name: (values if labels else (values * _scale(spec, problem) - dual.level) / dual.unit, labels)
        for name, (values, labels) in spec.kernels[problem.kernel.name].reading.outputs(call, seen).items()
    }
    yield check_predictions(expected, outputs, tol)
