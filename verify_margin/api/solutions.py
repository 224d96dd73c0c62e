"""Checking one answer to one problem, and reporting the optimum itself."""

from typing import Any

import numpy as np

from ..checks import DEFAULT_TOL, Judge, Verdict
from ..diagnosis import Failure, cause, diagnose
from ..errors import NotSeparableError, UndecidedError
from ..problem import Problem
from ..proof.certificate import Certificate
from ..reference import Optimum, solve
from ..rendering.case import MAX_W, describe_case
from ..report import Report
from ..results import Answer, Case, Cause, Proof
from ..solution import Solution
from ..suite.summary import finite
from .certificates import describe_proof
from .provenance import versions


def check_solution(problem: Problem, solution: Solution, *, tol: float = DEFAULT_TOL) -> Report:
    """Is `solution` the optimum of `problem`, to within `tol` in units of functional margin?"""
    judge = Judge(problem, tol)
    verdict = judge(solution)
    return Report(
        kind="solution",
        subject="solution",
        understood={"problem": problem.describe(), "data": size_of(problem)},
        versions=versions(),
        **findings(judge, solution, verdict, causes_of(judge, solution, verdict)),
    )


def causes_of(judge: Judge, solution: Solution, verdict: Verdict) -> list[Cause]:
    if verdict.failed("finite"):
        return [cause("not-finite", "The answer holds NaN or infinity.")]
    return diagnose([Failure(judge, solution, verdict)]) if verdict.status == "fail" else []


def findings(judge: Judge, solution: Solution, verdict: Verdict, causes: list[Cause]) -> dict[str, Any]:
    """The parts of a report that describe one judged answer."""
    residual = finite(verdict.residual)
    summary = {"pass": "optimal", "fail": "not optimal", "inconclusive": "not decided"}[verdict.status]
    if isinstance(judge.no_optimum, NotSeparableError):
        summary += ": the classes are not separable, so a hard margin has no solution"
    elif verdict.status == "inconclusive":
        summary += ": " + next(check.note for check in verdict.checks if check.status == "inconclusive")
    elif residual is not None:
        summary += f", KKT residual {residual:.2g}"
    return {
        "status": verdict.status,
        "summary": summary,
        "causes": [one.id for one in causes],
        "explanations": causes,
        "residual": residual,
        "tol": judge.tol,
        "checks": verdict.checks,
        "case": case_of(judge, solution, verdict),
        "proof": proof_of(judge),
    }


def case_of(
    judge: Judge, solution: Solution | None, verdict: Verdict | None, error: str = "", output: str = ""
) -> Case:
    return describe_case(
        judge.problem,
        solution=solution,
        margins=verdict.margins if verdict else None,
        optimum=judge.optimum,
        optimum_answer=answer_of(judge.optimum) if judge.optimum else None,
        objective=verdict.objective if verdict else None,
        at_fault=verdict.at_fault if verdict else (),
        error=error,
        output=output,
    )


def proof_of(judge: Judge) -> Proof | None:
    source = judge.no_optimum if isinstance(judge.no_optimum, NotSeparableError) else judge.optimum
    return describe_proof(source.certificate) if source else None


def answer_of(optimum: Optimum) -> Answer:
    low, high = optimum.b_interval
    return Answer(
        w=optimum.w.tolist() if optimum.w is not None and len(optimum.w) <= MAX_W else None,
        b=finite(optimum.b),
        b_interval=(low, high) if low < high else None,
        margin=finite(optimum.margin),
        objective=finite(optimum.objective),
    )


def size_of(problem: Problem) -> str:
    return f"{problem.n_rows:,} rows, {problem.n_features:,} feature{'s' * (problem.n_features > 1)}"


def report_optimum(problem: Problem, subject: str) -> tuple[Report, Certificate | None]:
    """`solve`, with every way that it can end as a report."""
    common: dict[str, Any] = {
        "kind": "solve",
        "subject": subject,
        "understood": {"problem": problem.describe()},
        "versions": versions(),
    }
    try:
        optimum = solve(problem)
    except UndecidedError as error:
        return Report(status="inconclusive", summary=str(error), **common), None
    except NotSeparableError as error:
        certificate = error.certificate
        weights = None if problem.intercept == "none" else certificate.alpha
        case, proof = describe_case(problem, hull_weights=weights), describe_proof(certificate)
        return Report(
            status="fail", summary=str(error), separable=False, case=case, proof=proof, **common
        ), certificate
    answer, judge = answer_of(optimum), Judge(problem)
    judge.optimum = optimum
    with np.errstate(all="ignore"):
        ideal = judge.ideal
        separates = bool((ideal.margins > ideal.error)[problem.costs > 0].all())
    return Report(
        status="pass",
        summary="solved exactly"
        if optimum.proof == "exact"
        else f"solved to a proven relative width of {optimum.width:.1e}",
        separable=True if problem.C is None or separates else None,
        w=None if optimum.w is None else optimum.w.tolist(),
        b=answer.b,
        b_interval=answer.b_interval,
        margin=answer.margin,
        objective=answer.objective,
        support=np.flatnonzero(optimum.alpha).tolist(),
        case=describe_case(problem, margins=ideal.margins, optimum=optimum, optimum_answer=answer),
        proof=describe_proof(optimum.certificate),
        **common,
    ), optimum.certificate
