"""The perceptron's contract. It has no objective, so any strict separator is right."""

import math

import numpy as np

from ..errors import NotSeparableError
from ..problem import Problem
from ..results import Check, CheckStatus
from ..solution import Solution
from .candidate import Candidate, evaluate, not_finite, require_shapes
from .hearing import Verdict
from .judge import Judge

CONTRACT = {
    "separates": "on separable data, yᵢf(xᵢ) > 0 at every row",
    "stops": "on other data it stops, and does not claim to have converged",
    "novikoff": "from a zero start, one row at a time: updates ≤ (R/γ)²",
    "margin-bound": "its margin is at most the proven maximum",
}


def judge_perceptron(
    judge: Judge, solution: Solution, converged: float | None, updates: float | None
) -> Verdict:
    """`updates` is given only where Novikoff's bound applies."""
    require_shapes(judge.problem, solution)
    if not_finite(solution):
        return judge(solution)
    with np.errstate(all="ignore"):
        candidate = evaluate(judge.evaluator, solution)
    margins, optimum = candidate.margins, judge.solve()
    if isinstance(judge.no_optimum, NotSeparableError):
        note = "it does not say whether it converged" if converged is None else ""
        return Verdict([_check("stops", not converged, note=note)], 0.0, margins)
    if optimum is None:
        note = str(judge.no_optimum)
        return Verdict(
            [Check(name="separates", formula=CONTRACT["separates"], status="inconclusive", note=note)]
        )
    wrong = np.flatnonzero(_mistakes(candidate, solution))
    wrong = wrong[np.argsort(margins[wrong], kind="stable")]
    checks = [_check("separates", not len(wrong), len(wrong), 0, "rows misclassified or on the boundary")]
    if candidate.norm and judge.problem.intercept == "free":
        ratio = float((margins - candidate.error).min()) / candidate.norm * math.sqrt(2 * optimum.bounds[0])
        checks.append(_check("margin-bound", ratio <= 1 + 1e-9, max(ratio, 0), 1, "margin / maximum"))
    if updates is not None and (bound := novikoff_bound(judge.problem)):
        checks.append(
            _check(
                "novikoff", updates <= bound, updates / bound, 1, f"{updates:.0f} updates, bound {bound:.6g}"
            )
        )
    return Verdict(checks, len(wrong) / len(margins), margins, at_fault=wrong.tolist())


def novikoff_bound(problem: Problem) -> float | None:
    """(R/γ)² for the rows (x, 1), separated through the origin; rounded up. Without an intercept, for x."""
    lifted = (
        problem
        if problem.intercept == "none"
        else problem.replace(intercept="penalised", intercept_scaling=1)
    )
    judge = Judge(lifted)
    optimum = judge.solve()
    if optimum is None:
        return None
    # The lifted problem's objective is 1/(2γ²).
    return (judge.evaluator.radius**2 + lifted.lift) * 2 * optimum.bounds[1] * (1 + 1e-15)


def _mistakes(candidate: Candidate, solution: Solution) -> np.ndarray:
    """Within rounding of the boundary, the solver's own sums decide the side, and ours may differ.

    Such a row is a mistake only if all the numbers are so short that no sum of theirs was rounded.
    """
    problem = candidate.evaluator.problem
    rounding = 4 * candidate.error + 1e-14 * abs(solution.b)
    numbers = [np.asarray(solution.b), solution.w if solution.w is not None else solution.alpha, problem.X]
    short = problem.is_linear and all(
        part is not None and np.array_equal(np.round(part * 1024), part * 1024) and np.abs(part).max() < 2**14
        for part in numbers
    )
    return np.asarray(~(candidate.margins > (rounding if short or not candidate.norm else -rounding)))


def _check(
    name: str, holds: bool, residual: float | None = None, limit: float | None = None, note: str = ""
) -> Check:
    status: CheckStatus = "pass" if holds else "fail"
    return Check(
        name=name, formula=CONTRACT[name], status=status, residual=residual, threshold=limit, note=note
    )
