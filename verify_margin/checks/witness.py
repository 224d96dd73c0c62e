"""Multipliers that show a decision function to be optimal.

A function is optimal to within r if some α has exact bounds and balance, meets the KKT conditions on the
function's margins to within r, and reproduces the function to within r. The candidate's own α is only one
place to look for it, so the function's verdict is the same with or without α.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..problem import Problem
from ..proof.bound import objective
from ..reference.newton import maximise_within
from .candidate import Candidate, implied

# Of Σα. Costs that tie on paper may not tie as floats, and some libraries round them to float32.
BALANCE = 2e-7
MAX_BAND = 8000  # rows near the margin whose kernel matrix may be stored


@dataclass(frozen=True)
class Witness:
    source: str
    alpha: Array
    function: Candidate  # the one that α implies
    residual: float
    worst_row: int
    by_objective: bool = False  # α is the optimum's, and need not meet the KKT conditions on these margins


def violations(problem: Problem, alpha: Array, margins: Array) -> tuple[Array, Array]:
    """Each row's KKT violations: short of the margin though α could grow, beyond it though α > 0."""
    excess = margins + problem.ridge * alpha - 1
    return np.where(alpha < problem.upper, -excess, 0).clip(0), np.where(alpha > 0, excess, 0).clip(0)


def measure(candidate: Candidate, source: str, alpha: Array, function: Candidate) -> Witness | None:
    """How well α serves as a witness, or None if it is not balanced."""
    problem = candidate.evaluator.problem
    if problem.intercept == "free" and not abs(alpha @ problem.y) <= _imbalance_allowed(problem, alpha.sum()):
        return None
    slack = np.maximum(*violations(problem, alpha, candidate.margins))
    row = int(slack.argmax())
    distance, far_row = candidate.distance(function)
    residual = float(np.nan_to_num(np.maximum(slack[row], distance), nan=math.inf, posinf=math.inf))
    return Witness(source, alpha, function, residual, row if slack[row] >= distance else far_row)


def own(candidate: Candidate, alpha: Array, function: Candidate, tol: float) -> Witness | None:
    """The candidate's α, once each multiplier is moved to where its row's margin needs it."""
    lowest, highest = _allowed(candidate, tol)
    moved = np.clip(alpha, lowest, highest)
    if not np.isfinite(moved).all():
        return None
    if not np.array_equal(moved, alpha):
        function = implied(candidate.evaluator, moved)
    return measure(candidate, "its own multipliers", moved, function)


def recovered(candidate: Candidate, tol: float, *, narrowing: bool) -> Witness | None:
    """The multipliers that fit best, in a band around the margin; `narrowing` finds a smaller residual."""
    best = None
    for band in (0.9 * tol, tol / 5, tol / 50, tol / 1000):
        witness = _fitted(candidate, band)
        if witness is None or (best and witness.residual >= best.residual):
            break
        best = witness
        if best.residual > tol or not narrowing:
            break
    return best


def by_objective(candidate: Candidate, optimal: Witness, lowest: float) -> Witness | None:
    """A second way to be near the optimum, whose objective is at least `lowest`.

    Where many rows lie on the margin, as when w = 0, the objective is so flat that an interior-point answer
    can be right to nine digits while f is off at a few outlying rows. So the root mean square difference of f
    counts, as long as the objective is within tol²/250: at the default, the width of a proven bound.
    """
    evaluator, ideal = candidate.evaluator, optimal.function
    problem = evaluator.problem
    if candidate.norm is None or problem.C is None:
        return None
    excess = objective(problem, candidate.norm, candidate.b, candidate.margins) / lowest - 1
    differences = (np.abs(candidate.margins - ideal.margins) * candidate.relevance)[problem.costs > 0]
    parts = [math.sqrt(250 * abs(excess)), math.sqrt(np.mean(differences**2)) / candidate.reach]
    if candidate.w is not None and ideal.w is not None:
        length = max(
            ideal.norm or 0, candidate.reach / math.sqrt(np.mean(evaluator.size[problem.costs > 0] ** 2))
        )
        parts.append(float(np.linalg.norm(candidate.w - ideal.w) / length) ** 2)
    residual = float(np.max(parts))
    return (
        replace(optimal, source="the optimum's objective", residual=residual, by_objective=True)
        if residual < 1
        else None
    )


def impossible(candidate: Candidate, tol: float) -> bool:
    """Whether the margins alone rule out every α: a hard margin is violated, or no α can balance."""
    problem = candidate.evaluator.problem
    lowest, highest = _allowed(candidate, tol)
    if np.isinf(lowest).any():
        return True
    positive = problem.y > 0
    for side in (positive, ~positive) if problem.intercept == "free" else ():
        needed = float(lowest[side].sum())
        if needed - highest[~side].sum() > _imbalance_allowed(problem, 2 * needed):
            return True
    return False


def _imbalance_allowed(problem: Problem, total: float) -> float:
    """Heavy rows must not excuse an imbalance as large as a light row's whole pull."""
    lightest = float(problem.costs[problem.costs > 0].min())
    return min(BALANCE * total, lightest / 20) + 1e-13 * total


def _allowed(candidate: Candidate, band: float) -> tuple[Array, Array]:
    """The range of each α under which the row's KKT residual is at most `band`."""
    problem, shortfall = candidate.evaluator.problem, 1 - candidate.margins
    if problem.ridge.any():
        return 2 * problem.costs * (shortfall - band).clip(0), 2 * problem.costs * (shortfall + band).clip(0)
    return np.where(shortfall > band, problem.upper, 0.0), np.where(shortfall < -band, 0.0, problem.upper)


def _fitted(candidate: Candidate, band: float) -> Witness | None:
    """min ‖w − Σαᵢyᵢφ(xᵢ)‖ over the allowed α, which needs only the function's values."""
    evaluator = candidate.evaluator
    problem = evaluator.problem
    if impossible(candidate, band) or not np.isfinite(candidate.margins).all():
        return None
    lowest, highest = _allowed(candidate, band)
    if not problem.is_linear and np.count_nonzero(lowest < highest) > MAX_BAND:
        return None
    target = candidate.values + (0 if problem.intercept == "free" else candidate.b)
    alpha = maximise_within(evaluator, lowest, highest, target, np.zeros(problem.n_rows))
    return measure(candidate, "the multipliers that fit best", alpha, implied(evaluator, alpha))
