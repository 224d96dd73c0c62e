"""Causes for a trained model, whose owner can train again but cannot mend the solver."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from ..checks import Verdict
from ..errors import UndecidedError
from ..models.claim import Claim
from ..problem import AnyProblem
from ..reference.textbook import features
from ..results import Cause
from .answers import diagnose_answer
from .causes import cause

CLUE = (
    "A model does not show that it stopped early, or which rows and sample weights it had. Check that these "
    "are the ones of training."
)
_FIXES = {
    "weights-ignored": "Train with weights that the library uses, or do not claim them.",
    "wrong-intercept": "Train again, or replace the intercept.",
    "flipped-sign": "Check which label the model takes as positive.",
    "penalised-intercept": "Claim a penalised intercept, or train with a solver that leaves b free.",
    "no-intercept": "Claim no intercept, or train with one.",
}
_ROUNDED = cause(
    "float32-precision",
    "The file's rounding has moved its support vectors off their rows, and its decision values with them.",
    "Centre and scale the features before they reach the model, then train and save it again.",
)


def diagnose_claim(claim: Claim, verdict: Verdict, tol: float) -> list[Cause]:
    if claim.solution is None:
        swapped = cause(
            "flipped-sign", "The model fits once the two labels are swapped.", _FIXES["flipped-sign"]
        )
        return [
            *[swapped] * claim.flipped,
            cause("wrong-data", f"It is of other data: {claim.mismatch.rstrip('.')}."),
        ]
    wrong = verdict.without("predict").status == "fail" and not verdict.failed("finite")
    if wrong and claim.nu and (least := _least_nu(claim.problem)) > claim.nu:
        summary = f"For any nu up to {least:.3g} the optimum is w = 0, so nu = {claim.nu:g} leaves no margin."
        return [cause("nu-too-small", f"{summary} What the model holds is rounding noise, scaled up.")]
    solution = replace(claim.solution, converged=False) if claim.stopped_early else claim.solution
    causes = diagnose_answer(claim.problem, solution, verdict, tol)
    if claim.rounded:
        causes = [_ROUNDED if one.id == "predict-mismatch" else one for one in causes]
        causes = list({one.id: one for one in causes}.values())
    if wrong and claim.other_data and {one.id for one in causes} <= {"not-converged"}:
        return [cause("wrong-data", f"It may belong to other data: {claim.other_data}.")]
    retrain = (f"{claim.stopped_early}. " if claim.stopped_early else "") + claim.advice
    fixes = _FIXES | {"not-converged": retrain}
    return [structs.replace(one, fix=fixes.get(one.id, one.fix)) for one in causes]


def _least_nu(problem: AnyProblem) -> float:
    """The largest Σα/ΣC at which some feasible α gives w = 0; 0 if that would cost too much to find."""
    from scipy.optimize import linprog
    from scipy.sparse import csr_array, vstack

    if (problem.X.size if problem.is_linear else 4 * problem.n_rows**2) > 1_000_000:
        return 0.0
    try:
        X = csr_array(features(problem))
    except UndecidedError:
        return 0.0
    equations = vstack([X.T, csr_array(np.ones((1, problem.n_rows)))]) * problem.dual.sign
    bounds = np.column_stack([0 * problem.costs, problem.costs / problem.costs.sum()])
    found = linprog(
        -np.ones(problem.n_rows), A_eq=equations, b_eq=np.zeros(equations.shape[0]), bounds=bounds
    )
    return float(-found.fun) if found.success else 0.0
