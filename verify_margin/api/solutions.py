"""Checking one answer to one problem, and reporting the optimum itself."""

import math
from typing import Any

import numpy as np
from msgspec import structs

from ..checks import DEFAULT_TOL, Verdict, examine
from ..checks.function import optimal_function
from ..checks.judge import require_tol
from ..diagnosis.answers import clue, diagnose_answer
from ..errors import NotSeparableError, UndecidedError
from ..problem import AnyProblem, Problem
from ..proof.certificate import Certificate
from ..proof.evaluator import Evaluator
from ..reference import Optimum, solve
from ..rendering.case import MAX_W, describe_case
from ..rendering.family_case import describe_family_case
from ..report import Report
from ..results import Answer, Case, Cause, Proof, finite
from ..solution import Solution
from .certificates import describe_proof
from .provenance import versions


def check_solution(problem: AnyProblem, solution: Solution, *, tol: float = DEFAULT_TOL) -> Report:
    """Is `solution` the optimum of `problem`, to within `tol` in the problem's unit of f?"""
    verdict = examine(problem, solution, require_tol(tol))
    return Report(
        kind="solution",
        subject="solution",
        understood={"problem": problem.describe(), "data": size_of(problem)},
        versions=versions(),
        **findings(problem, solution, verdict, diagnose_answer(problem, solution, verdict, tol), tol),
    )


def findings(
    problem: AnyProblem, solution: Solution | None, verdict: Verdict, causes: list[Cause], tol: float
) -> dict[str, Any]:
    """The parts of a report that describe one judged answer."""
    return {
        "status": verdict.status,
        "summary": _summary(verdict),
        "causes": [one.id for one in causes],
        "explanations": causes,
        "clue": "" if causes or not isinstance(problem, Problem) else clue(solution, verdict),
        "residual": finite(verdict.residual),
        "objective_gap": finite(verdict.gap),
        "tol": tol,
        "checks": verdict.checks,
        "case": case_of(problem, solution, verdict),
        "proof": proof_of(verdict),
    }


def _summary(verdict: Verdict) -> str:
    own = verdict.without("predict")
    if own.status == "pass" != verdict.status:
        return "optimal, but it predicts with other numbers"
    if isinstance(verdict.truth, NotSeparableError):
        return "not optimal: the classes are not separable, so a hard margin has no solution"
    if verdict.status == "inconclusive":
        return "not decided: " + next(
            check.note for check in verdict.checks if check.status == "inconclusive"
        )
    summary = "optimal" if verdict.status == "pass" else "not optimal"
    summary += "" if finite(verdict.residual) is None else f", KKT residual {verdict.residual:.2g}"
    if verdict.status == "fail" or (gap := verdict.gap) is None:
        return summary
    if gap == math.inf:
        return f"{summary}; a row falls that much short of the hard margin"
    limit = "" if verdict.optimum else "at most "
    if gap < 0.1:
        return f"{summary}, objective {limit}{gap:.1g} above the optimum, relatively"
    return f"{summary}, but C magnifies that to an objective {limit}{1 + gap:,.1f} times the optimum"


def case_of(
    problem: AnyProblem, solution: Solution | None, verdict: Verdict, error: str = "", output: str = ""
) -> Case:
    ideal = answer_of(verdict.optimum) if verdict.optimum else None
    if not isinstance(problem, Problem):
        shown = (solution, verdict.decision, verdict.objective, verdict.at_fault)
        case = describe_family_case(problem, verdict.optimum, ideal, *shown)
        return structs.replace(case, error=error, output=output)
    return describe_case(
        problem,
        solution=solution,
        margins=verdict.margins,
        optimum=verdict.optimum,
        optimum_answer=ideal,
        objective=verdict.objective,
        at_fault=verdict.at_fault,
        error=error,
        output=output,
    )


def proof_of(verdict: Verdict) -> Proof | None:
    truth = verdict.truth
    return describe_proof(truth.certificate) if isinstance(truth, Optimum | NotSeparableError) else None


def answer_of(optimum: Optimum) -> Answer:
    low, high = optimum.b_interval
    return Answer(
        w=optimum.w.tolist() if optimum.w is not None and optimum.w.size <= MAX_W else None,
        b=optimum.b.tolist() if np.ndim(optimum.b) else finite(optimum.b),
        b_interval=(low, high) if np.all(low < high) else None,
        margin=finite(optimum.margin),
        objective=finite(optimum.objective),
    )


def size_of(problem: AnyProblem) -> str:
    return f"{problem.n_rows:,} rows, {problem.n_features:,} feature{'s' * (problem.n_features > 1)}"


def report_optimum(
    problem: AnyProblem, subject: str, known: Optimum | None = None
) -> tuple[Report, Certificate | None]:
    """`solve`, unless the optimum is `known`, with every way that it can end as a report."""
    common: dict[str, Any] = {
        "kind": "solve",
        "subject": subject,
        "understood": {"problem": problem.describe()},
        "versions": versions(),
    }
    try:
        optimum = known or solve(problem)
    except UndecidedError as error:
        return Report(status="inconclusive", summary=str(error), **common), None
    except NotSeparableError as error:
        assert isinstance(problem, Problem)
        certificate = error.certificate
        weights = None if problem.intercept == "none" else certificate.alpha
        case, proof = describe_case(problem, hull_weights=weights), describe_proof(certificate)
        return Report(
            status="fail", summary=str(error), separable=False, case=case, proof=proof, **common
        ), certificate
    answer = answer_of(optimum)
    with np.errstate(all="ignore"):
        ideal = optimal_function(Evaluator(problem.dual), optimum)
        margins, separable = problem.dual.sign * ideal.f, None
        if isinstance(problem, Problem) and (
            problem.C is None or (margins > ideal.error)[problem.costs > 0].all()
        ):
            separable = True
    verdict = Verdict([], optimum, margins=margins, decision=problem.dual.at_rows(ideal.f))
    return Report(
        status="pass",
        summary="solved exactly"
        if optimum.proof == "exact"
        else f"solved to a proven relative width of {optimum.width:.1e}",
        separable=separable,
        w=None if optimum.w is None else optimum.w.tolist(),
        b=answer.b,
        b_interval=answer.b_interval,
        margin=answer.margin,
        objective=answer.objective,
        support=np.flatnonzero(optimum.alpha.reshape(problem.n_rows, -1).any(axis=1)).tolist(),
        case=case_of(problem, None, verdict),
        proof=describe_proof(optimum.certificate),
        **common,
    ), optimum.certificate
