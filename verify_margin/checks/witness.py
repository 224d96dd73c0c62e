"""Multipliers that show a decision function to be optimal.

A function is optimal to within r if some α has exact bounds and balance, meets the KKT conditions on the
function's margins to within r, and reproduces the function to within r. The candidate's own α is only one
place to look for it, so the function's verdict is the same with or without α.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Indices
from ..problem import Problem
from ..reference.newton import BoxProgram, maximise
from ..reference.spaces import space_of
from .candidate import Candidate, implied

BALANCE = (
    2e-7  # of Σα. Costs that tie on paper may not tie as floats, and some libraries round them to float32
)
MAX_BAND = 8000  # rows near the margin whose kernel matrix may be stored


@dataclass(frozen=True)
class Witness:
    source: str
    alpha: Array
    function: Candidate  # the one that α implies
    residual: float
    worst_row: int


def violations(problem: Problem, alpha: Array, margins: Array) -> tuple[Array, Array]:
    """Each row's KKT violations: short of the margin though α could grow, beyond it though α > 0."""
    excess = margins + problem.ridge * alpha - 1
    return np.where(alpha < problem.upper, -excess, 0).clip(0), np.where(alpha > 0, excess, 0).clip(0)


def measure(candidate: Candidate, source: str, alpha: Array, function: Candidate) -> Witness | None:
    """How well α serves as a witness, or None if it is not balanced."""
    problem = candidate.evaluator.problem
    if problem.intercept == "free" and not abs(alpha @ problem.y) <= BALANCE * alpha.sum():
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


def recovered(candidate: Candidate, tol: float) -> Witness | None:
    """The multipliers that fit best, in the narrowest of a few bands around the margin that serves."""
    best = None
    for band in (0.9 * tol, tol / 5, tol / 50, tol / 1000):
        witness = _fitted(candidate, band)
        if witness is None or (best and witness.residual >= best.residual):
            break
        best = witness
        if best.residual > tol:
            break
    return best


def impossible(candidate: Candidate, tol: float) -> bool:
    """Whether the margins alone rule out every α: a hard margin is violated, or no α can balance."""
    problem = candidate.evaluator.problem
    lowest, highest = _allowed(candidate, tol)
    if np.isinf(lowest).any():
        return True
    positive = problem.y > 0
    return problem.intercept == "free" and any(
        lowest[side].sum() * (1 - BALANCE) > highest[~side].sum() * (1 + BALANCE)
        for side in (positive, ~positive)
    )


def _allowed(candidate: Candidate, band: float) -> tuple[Array, Array]:
    """The range of each α under which the row's KKT residual is at most `band`."""
    problem, shortfall = candidate.evaluator.problem, 1 - candidate.margins
    if problem.ridge.any():
        return 2 * problem.costs * (shortfall - band).clip(0), 2 * problem.costs * (shortfall + band).clip(0)
    return np.where(shortfall > band, problem.upper, 0.0), np.where(shortfall < -band, 0.0, problem.upper)


def _fitted(candidate: Candidate, band: float) -> Witness | None:
    """min ‖w − Σαᵢyᵢφ(xᵢ)‖ over the allowed α, which needs only the function's values."""
    evaluator = candidate.evaluator
    problem, y = evaluator.problem, evaluator.problem.y
    if impossible(candidate, band) or not np.isfinite(candidate.margins).all():
        return None
    lowest, highest = _allowed(candidate, band)
    rows: Indices = np.flatnonzero(lowest < highest)
    if not problem.is_linear and len(rows) > MAX_BAND:
        return None
    alpha = lowest.copy()
    if len(rows):
        alpha[rows] = 0
        fixed = implied(evaluator, alpha)
        target = (candidate.values - fixed.values)[rows]
        ends = lowest[rows] * y[rows], highest[rows] * y[rows]
        lower, upper, total = np.minimum(*ends), np.maximum(*ends), None
        if problem.intercept == "free":
            total = float(np.clip(-(alpha @ y), lower.sum(), upper.sum()))
        else:
            target += candidate.b - fixed.b
        program = BoxProgram(space_of(evaluator, rows), target, lower, upper, np.zeros(len(rows)), total)
        alpha[rows] = np.abs(maximise(program))
    return measure(candidate, "the multipliers that fit best", alpha, implied(evaluator, alpha))
