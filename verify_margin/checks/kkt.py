"""The Karush–Kuhn–Tucker conditions. With score = target − f − offset − ridge·β, (f, β) is optimal when

low ≤ β ≤ high                            alpha-bounds
Σβ over each group = its total            alpha-balance
w = Σ βᵢxᵢ, and otherwise b = lift·Σβ     stationarity
score ≤ 0 wherever β could rise,          primal-feasibility, complementary-slackness
score ≥ 0 wherever β could fall           and, for a free row, support-margin

Scores and changes of f are measured in the dual's unit.
"""

import math

import numpy as np

from ..arrays import Array
from ..dual import Dual
from ..proof.evaluator import Evaluator
from .function import ULPS, DecisionFunction
from .verdict import CONDITIONS, Residual


def of_multipliers(evaluator: Evaluator, beta: Array, typical: Array) -> dict[str, Residual | str]:
    """The dual's own constraints. `typical` is an optimal β, or the best stand-in, and gives the scale."""
    dual, peak = evaluator.dual, _peak(evaluator, typical)
    outside = np.maximum(dual.low - beta, beta - dual.high) / _units(dual, peak)
    balance: Residual | str = "only a free intercept has it"
    if len(dual.groups):
        # Rows at their bound can be any number, and say nothing of how well the others balance.
        weight = np.maximum(peak, dual.by_group(np.abs(typical) * dual.free(typical)).sum(axis=1))
        balance = Residual.within(float((np.abs(dual.excess(beta)) / weight).max()))
    return {"alpha-bounds": Residual.of_rows(outside), "alpha-balance": balance}


def of_margins(function: DecisionFunction, beta: Array, typical: Array) -> dict[str, Residual]:
    """An interior-point β is never exactly on a bound. So a row's residual is the smaller of two distances:
    of its score from 0, and of its multiplier from the bound that the score calls for."""
    dual, unit = function.dual, _units(function.dual, _peak(function.evaluator, typical))
    alpha, short = dual.sign * beta, dual.sign * dual.scores(beta, function.placed) / dual.unit
    room, size, error = (dual.upper - alpha) / unit, alpha / unit, function.error / dual.unit
    return {
        "primal-feasibility": Residual.of_rows(short, error, cap=room),
        "complementary-slackness": Residual.of_rows(-short, error, cap=size),
        "support-margin": Residual.of_rows(np.abs(short), error, cap=np.minimum(room, size)),
    }


def complementarity(function: DecisionFunction, beta: Array) -> Residual:
    """The same three conditions at once, for a β that is exactly on its bounds."""
    dual, scores = function.dual, function.dual.scores(beta, function.placed)
    worst = np.maximum(
        np.where(beta < dual.high, scores, -np.inf), np.where(beta > dual.low, -scores, -np.inf)
    )
    return Residual.of_rows(worst / dual.unit, (function.error + ULPS * np.abs(dual.target)) / dual.unit)


def stationarity(function: DecisionFunction, implied: DecisionFunction) -> Residual:
    """How far a function is from the one that some β implies: at the rows, in b and in w."""
    dual, evaluator, reach = function.dual, function.evaluator, function.evaluator.reach
    at_rows, errors, in_b = differences(function, implied)
    mean_square, its_error = (float(np.mean((part[dual.used] / reach) ** 2)) for part in (at_rows, errors))
    typical = Residual.within(math.sqrt(mean_square), math.sqrt(its_error))
    worst = squared(Residual.of_rows(at_rows / reach, errors / reach), CONDITIONS["reference-f"][1])
    parts = [typical, worst, in_b]
    if function.w is not None and implied.w is not None:  # no row sees a part of w orthogonal to them all
        length = max(
            implied.norm or 0, reach * dual.unit / math.sqrt(np.mean(evaluator.size[dual.used] ** 2))
        )
        distance = float(np.linalg.norm(function.w - implied.w))
        parts.append(Residual.within(distance / length, (function.norm_error + implied.norm_error) / length))
    found = Residual.or_worse(*parts)
    return Residual(found.value, found.least, found.most, worst.row)


def differences(function: DecisionFunction, other: DecisionFunction) -> tuple[Array, Array, Residual]:
    """|f − g| apart from a constant in each output, their errors, and how much of the constant counts."""
    dual, relevance, change = function.dual, function.relevance, function.values - other.values
    errors, constants = function.values_error + other.values_error, []
    shifts = np.ravel(dual.spread(function.b - other.b))
    for column, shift in enumerate(shifts[: dual.per_row].tolist()):
        own = slice(column, None, dual.per_row)
        weights = (relevance[own] / (most := float(relevance[own].max()))) ** 2
        level, error = (float(part[own] @ weights / weights.sum()) for part in (change, errors))
        change[own] -= level
        error += function.b_error + other.b_error
        constants.append(Residual.within((abs(level + shift) - other.b_freedom) * most, error * most))
    return np.abs(change) * relevance, errors * relevance, Residual.or_worse(*constants)


def squared(residual: Residual, divisor: float = 1) -> Residual:
    value, least, most = (end * end / divisor for end in (residual.value, residual.least, residual.most))
    return Residual(value, least, most, residual.row)


def _units(dual: Dual, peak: float) -> Array:
    """The size of each multiplier: its bound, or the largest that the optimum has."""
    return np.minimum(np.where(dual.used, dual.upper, peak), peak)


def _peak(evaluator: Evaluator, typical: Array) -> float:
    sizes, floor = np.abs(typical), evaluator.negligible
    peak = float(sizes.max())
    return max(peak if peak > floor or sizes.sum() > floor else floor, 1e-300)
