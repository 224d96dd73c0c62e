"""The Karush–Kuhn–Tucker conditions. With score = target − f − ridge·β, a pair (f, β) is optimal when

low ≤ β ≤ high                            alpha-bounds
Σβ = 0, if the dual is balanced           alpha-balance
w = Σ βᵢxᵢ, and otherwise b = lift·Σβ     stationarity
score ≤ 0 wherever β could rise,          primal-feasibility, complementary-slackness
score ≥ 0 wherever β could fall           and, for a free row, support-margin
"""

import math

import numpy as np

from ..arrays import Array
from ..dual import Dual, total
from .function import ULPS, DecisionFunction
from .verdict import CONDITIONS, Residual


def of_multipliers(dual: Dual, beta: Array, typical: Array) -> dict[str, Residual | str]:
    """The dual's own constraints. `typical` is an optimal β, or the best stand-in, and gives the scale."""
    outside = np.maximum(dual.low - beta, beta - dual.high) / _units(dual, typical)
    # Rows at their bound can be any number, and say nothing of how well the others balance.
    weight = max(float(np.abs(typical).max()), float(np.abs(typical[dual.free(typical)]).sum()), 1e-300)
    balance = Residual.within(abs(total(beta)) / weight) if dual.balanced else "only a free intercept has it"
    return {"alpha-bounds": Residual.of_rows(outside), "alpha-balance": balance}


def of_margins(function: DecisionFunction, beta: Array, typical: Array) -> dict[str, Residual]:
    """An interior-point β is never exactly on a bound. So a row's residual is the smaller of two distances:
    of its score from 0, and of its multiplier from the bound that the score calls for."""
    dual, unit = function.dual, _units(function.dual, typical)
    alpha, short = dual.sign * beta, dual.sign * dual.scores(beta, function.f)
    room, size = (dual.upper - alpha) / unit, alpha / unit
    return {
        "primal-feasibility": Residual.of_rows(short, function.error, cap=room),
        "complementary-slackness": Residual.of_rows(-short, function.error, cap=size),
        "support-margin": Residual.of_rows(np.abs(short), function.error, cap=np.minimum(room, size)),
    }


def complementarity(function: DecisionFunction, beta: Array) -> Residual:
    """The same three conditions at once, for a β that is exactly on its bounds."""
    dual, scores = function.dual, function.dual.scores(beta, function.f)
    worst = np.maximum(
        np.where(beta < dual.high, scores, -np.inf), np.where(beta > dual.low, -scores, -np.inf)
    )
    return Residual.of_rows(worst, function.error + ULPS * np.abs(dual.target))


def stationarity(function: DecisionFunction, implied: DecisionFunction) -> Residual:
    """How far a function is from the one that some β implies: at the rows, in b and in w."""
    dual, evaluator, reach = function.dual, function.evaluator, _reach(function)
    at_rows, errors, in_b = differences(function, implied)
    mean_square, its_error = (float(np.mean((part[dual.used] / reach) ** 2)) for part in (at_rows, errors))
    typical = Residual.within(math.sqrt(mean_square), math.sqrt(its_error))
    worst = squared(Residual.of_rows(at_rows / reach, errors / reach), CONDITIONS["reference-f"][1])
    parts = [typical, worst, in_b]
    if function.w is not None and implied.w is not None:  # no row sees a part of w orthogonal to them all
        length = max(implied.norm or 0, reach / math.sqrt(np.mean(evaluator.size[dual.used] ** 2)))
        distance = float(np.linalg.norm(function.w - implied.w))
        parts.append(Residual.within(distance / length, (function.norm_error + implied.norm_error) / length))
    found = Residual.or_worse(*parts)
    return Residual(found.value, found.least, found.most, worst.row)


def differences(function: DecisionFunction, other: DecisionFunction) -> tuple[Array, Array, Residual]:
    """|f − g| at each row apart from a constant, the errors of those, and how much of that constant counts."""
    relevance, change = function.relevance, function.values - other.values
    errors, weights = function.values_error + other.values_error, (relevance / relevance.max()) ** 2
    level, level_error = (float(part @ weights / weights.sum()) for part in (change, errors))
    in_b = Residual.within(
        (abs(level + function.b - other.b) - other.b_freedom) * float(relevance.max()),
        (level_error + function.b_error + other.b_error) * float(relevance.max()),
    )
    return np.abs(change - level) * relevance, errors * relevance, in_b


def squared(residual: Residual, divisor: float = 1) -> Residual:
    value, least, most = (end * end / divisor for end in (residual.value, residual.least, residual.most))
    return Residual(value, least, most, residual.row)


def _units(dual: Dual, typical: Array) -> Array:
    """The size of each multiplier: its bound, or the largest that the optimum has."""
    peak = max(float(np.abs(typical).max()), 1e-300)
    return np.minimum(np.where(dual.used, dual.upper, peak), peak)


def _reach(function: DecisionFunction) -> float:
    """The most that multipliers within their bounds can move f, up to 1.

    Under a tiny C every f is near b whatever w is, so w is measured against this.
    """
    dual, evaluator = function.dual, function.evaluator
    most = float(dual.pull(np.zeros(dual.n_rows)) * dual.sign @ evaluator.size) * evaluator.radius
    if dual.balanced:  # the heavier side can pull only as hard as the lighter
        most = min(most, 2 * float(min(dual.high.sum(), -dual.low.sum())) * evaluator.radius**2)
    return most if 1e-150 < most < 1 else 1.0
