"""The perceptron's contract. It has no objective, so any strict separator is right."""

import numpy as np

from ..errors import NotSeparableError
from ..problem import Problem
from ..proof.evaluator import Evaluator
from ..reference import Optimum
from ..reference.solving import Truth, optimum_of
from ..results import Check, CheckStatus
from ..solution import Solution
from .function import DecisionFunction, function_of, not_finite, require_shapes
from .judge import judge
from .verdict import Verdict

CONTRACT = {
    "separates": "on separable data, yᵢf(xᵢ) > 0 at every row",
    "stops": "on other data it stops, and does not claim to have converged",
    "novikoff": "from a zero start, one row at a time: updates ≤ (R/γ)²",
}
POCKET = "its pocket keeps the weights with the fewest mistakes"


def judge_perceptron(
    problem: Problem,
    truth: Truth,
    solution: Solution,
    converged: float | None = None,
    updates: float | None = None,
) -> Verdict:
    """`truth` is that of the hard margin. `updates` is given only where Novikoff's bound applies."""
    require_shapes(problem.dual, solution)
    if not_finite(solution):
        return judge(problem.dual, truth, solution)
    with np.errstate(all="ignore"):
        function = function_of(Evaluator(problem.dual), solution)
    margins = problem.y * function.f
    if isinstance(truth, NotSeparableError):
        note = "it does not say whether it converged" if converged is None else ""
        return Verdict([_check("stops", not converged, note=note)], truth, 0.0, margins)
    if not isinstance(truth, Optimum):
        unknown = Check(
            name="separates", formula=CONTRACT["separates"], status="inconclusive", note=str(truth)
        )
        return Verdict([unknown], truth)
    wrong = np.flatnonzero(_mistakes(function, solution))
    wrong = wrong[np.argsort(margins[wrong], kind="stable")]
    checks = [_check("separates", not len(wrong), len(wrong), 0, "rows misclassified or on the boundary")]
    if updates is not None and (bound := novikoff_bound(problem)):
        note = f"{updates:.0f} updates, bound {bound:.6g}"
        checks.append(_check("novikoff", updates <= bound, updates / bound, 1, note))
    return Verdict(checks, truth, len(wrong) / len(margins), margins, at_fault=wrong.tolist())


def novikoff_bound(problem: Problem) -> float | None:
    """(R/γ)² for the rows (x, 1), separated through the origin; rounded up. Without an intercept, for x."""
    lifted = (
        problem
        if problem.intercept == "none"
        else problem.replace(intercept="penalised", intercept_scaling=1)
    )
    optimum = optimum_of(lifted)
    if optimum is None:
        return None
    # The lifted problem's objective is 1/(2γ²).
    return (Evaluator(lifted.dual).radius ** 2 + lifted.dual.lift) * 2 * optimum.bounds[1] * (1 + 1e-15)


def _mistakes(function: DecisionFunction, solution: Solution) -> np.ndarray:
    """Within rounding of the boundary, the solver's own sums decide the side, and ours may differ.

    Such a row is a mistake only if all the numbers are so short that no sum of theirs was rounded.
    """
    dual = function.dual
    rounding = function.error
    numbers = [np.asarray(solution.b), solution.w if solution.w is not None else solution.alpha, dual.X]
    short = dual.is_linear and all(
        part is not None and np.array_equal(np.round(part * 1024), part * 1024) and np.abs(part).max() < 2**14
        for part in numbers
    )
    return np.asarray(~(dual.sign * function.f > (rounding if short or not function.norm else -rounding)))


def _check(
    name: str, holds: bool, residual: float | None = None, limit: float | None = None, note: str = ""
) -> Check:
    status: CheckStatus = "pass" if holds else "fail"
    return Check(
        name=name, formula=CONTRACT[name], status=status, residual=residual, threshold=limit, note=note
    )
