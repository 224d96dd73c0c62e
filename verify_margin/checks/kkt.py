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
from ..proof.evaluator import Evaluator
from .function import ULPS, DecisionFunction
from .verdict import CONDITIONS, Residual


def of_multipliers(evaluator: Evaluator, beta: Array, typical: Array) -> dict[str, Residual | str]:
    """The dual's own constraints. `typical` is an optimal β, or the best stand-in, and gives the scale."""
    dual, peak = evaluator.dual, _peak(evaluator, typical)
    outside = np.maximum(dual.low - beta, beta - dual.high) / _units(evaluator, typical)
    balance: Residual | str = "only a free intercept has it"
    if len(dual.groups):
        # Rows at their bound can be any number, and say nothing of how well the others balance.
        weight = np.maximum(peak, dual.by_group(np.abs(typical) * dual.free(typical)).sum(axis=1))
        balance = Residual.within(float((np.abs(dual.excess(beta)) / weight).max()))
    return {"alpha-bounds": Residual.of_rows(outside), "alpha-balance": balance}


def of_margins(function: DecisionFunction, beta: Array, typical: Array) -> dict[str, Residual]:
    """An interior-point β is never exactly on a bound. So a row's residual is the smaller of two distances:
    of its score from 0, and of its multiplier from the bound that the score calls for."""
    dual, unit = function.dual, _units(function.evaluator, typical)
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
    dual, evaluator, reach = function.dual, function.evaluator, _reach(function)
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
    dual = function.dual
    relevance, change, errors = (
        part.reshape(dual.n_rows, -1)
        for part in (
            function.relevance,
            function.values - other.values,
            function.values_error + other.values_error,
        )
    )
    weights = (relevance / relevance.max(axis=0)) ** 2
    level, level_error = (
        np.einsum("ij,ij->j", part, weights) / weights.sum(axis=0) for part in (change, errors)
    )
    constants = level + dual.outputs @ np.full(dual.n_outputs, function.b - other.b)
    in_b = Residual.within(
        float(((np.abs(constants) - other.b_freedom) * relevance.max(axis=0)).max()),
        float(((level_error + function.b_error + other.b_error) * relevance.max(axis=0)).max()),
    )
    return (np.abs(change - level) * relevance).ravel(), (errors * relevance).ravel(), in_b


def squared(residual: Residual, divisor: float = 1) -> Residual:
    value, least, most = (end * end / divisor for end in (residual.value, residual.least, residual.most))
    return Residual(value, least, most, residual.row)


def _units(evaluator: Evaluator, typical: Array) -> Array:
    """The size of each multiplier: its bound, or the largest that the optimum has."""
    dual, peak = evaluator.dual, _peak(evaluator, typical)
    return np.minimum(np.where(dual.used, dual.upper, peak), peak)


def _peak(evaluator: Evaluator, typical: Array) -> float:
    sizes = np.abs(typical)
    return max(float(sizes.max()) if sizes.sum() > evaluator.negligible else evaluator.negligible, 1e-300)


def _reach(function: DecisionFunction) -> float:
    """The most that feasible multipliers can move f, in the dual's unit and up to 1.

    Under a tiny C every f is near b whatever w is, so w is measured against this.
    """
    dual, evaluator = function.dual, function.evaluator
    most = (
        float(dual.pull(np.full(dual.n_variables, dual.level)) * dual.sign @ evaluator.size)
        * evaluator.radius
    )
    if len(dual.groups):  # the heavier side can pull only as hard as the lighter and the total
        lighter = np.minimum(dual.by_group(dual.high).sum(axis=1), -dual.by_group(dual.low).sum(axis=1))
        most = min(most, float((2 * lighter + np.abs(dual.totals)).sum()) * evaluator.radius**2)
    return most / dual.unit if 1e-150 < most < dual.unit else 1.0
