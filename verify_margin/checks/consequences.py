"""What follows from the KKT conditions, or bounds what a pass allows: agreement in objective, w and f."""

import math

import numpy as np

from ..arrays import Array
from ..dual import Bias, total
from ..dual import length as size_of
from ..proof.evaluator import Evaluator
from ..reference import Optimum
from . import kkt
from .function import ULPS, DecisionFunction, with_b_of
from .verdict import Residual


def scale(evaluator: Evaluator, objective: float, beta: Array) -> float:
    """What a difference of objectives is measured against, near this optimum.

    A residual of r units costs at most 2r·unit·Σ|β|. A binary classifier's scale is its objective.
    """
    dual = evaluator.dual
    if dual.is_margin:
        return objective
    return max(abs(objective), dual.unit * max(float(np.abs(beta).sum()) / 2, evaluator.negligible))


def stretched_objective(function: DecisionFunction, by: float) -> Residual:
    """The primal objective, after making up a shortfall of `by` if that helps.

    Under a large C, a margin that falls short by a rounding error would otherwise dominate it. A binary
    classifier's (w, b) is stretched; any other function is let off that much of each loss.
    """
    assert function.norm is not None
    dual = function.dual
    stretches = (1.0, (1 + 1e-15) / (1 - by)) if dual.is_margin else (1.0,)
    f = function.f if dual.is_margin else function.f + dual.sign * by * dual.unit

    def primal(norm: float, b: Bias, f: Array) -> float:
        return min(dual.primal(t * norm, t * b, t * f) for t in stretches)

    norm, b = max(function.norm - function.norm_error, 0), function.b - function.b_error
    b = b if dual.balanced else max(size_of(function.b) - function.b_error, 0)
    value = primal(function.norm, function.b, f)
    return Residual(value, min(value, primal(norm, b, f + dual.sign * function.error)), math.inf)


def duality_gap(
    primal: Residual, beta: Array, implied: DecisionFunction, optimum: Optimum | None
) -> Residual:
    assert implied.norm is not None
    dual = implied.dual.objective(beta, implied.norm)
    dual -= implied.dual.level * total(beta) if implied.dual.level else 0.0  # the drift of Σβ is judged apart
    error = implied.norm_error * (implied.norm + implied.norm_error) + implied.b_error * (
        size_of(implied.b) + 1
    )
    error += ULPS * float(np.abs(implied.dual.target) @ np.abs(beta))
    if lift := implied.dual.lift:  # the dual holds (Σβ)², of which rounding β may leave no digit
        summed = with_b_of(beta, implied)
        error += summed.b_error * (size_of(summed.b) + summed.b_error) / lift
    least = max(primal.least - dual - error, dual - error - primal.value, 0)
    unit = scale(implied.evaluator, *((optimum.objective, optimum.beta) if optimum else (dual, beta)))
    note = f"primal {primal.value:.6g}, dual {dual:.6g}"
    if not (unit > 0 and math.isfinite(dual)):
        return Residual(math.inf, math.inf if optimum or dual + error <= 0 else 0, math.inf, note=note)
    return Residual(abs(primal.value - dual) / unit, least / unit, math.inf, note=note)


def of_objective(function: DecisionFunction, primal: Residual, optimum: Optimum) -> dict[str, Residual]:
    assert function.norm is not None
    dual, (low, high) = function.dual, optimum.bounds
    unit = scale(function.evaluator, low, optimum.beta)
    value, least = (max(end - high, 0) / unit for end in (primal.value, primal.least))
    found = {"reference-objective": Residual(value, least, math.inf, note=f"optimum {optimum.objective:.6g}")}
    if dual.is_hard:
        size = length(function)
        miss = max(math.sqrt(2 * low) / size - 1, 1 - math.sqrt(2 * high) / size)
        error = function.norm_error / size * (1 + abs(miss))
        found["reference-margin"] = Residual.within(miss, error, note=f"optimal margin {optimum.margin:.6g}")
    return found


def length(function: DecisionFunction) -> float:
    """‖w‖, with a penalised intercept as one more weight."""
    constant = function.dual.constant
    return math.hypot(function.norm or 1e-300, size_of(function.b) / constant if constant else 0)


def of_w(
    function: DecisionFunction, beta: Array | None, ideal: DecisionFunction, optimum: Optimum
) -> Residual:
    if function.w is not None and ideal.w is not None:
        distance, error = float(np.linalg.norm(function.w - ideal.w)), function.norm_error + ideal.norm_error
    else:
        assert beta is not None
        change = beta - optimum.beta
        distance = math.sqrt(abs(change @ (function.values - ideal.values)))
        error = math.sqrt(np.abs(change) @ (function.values_error + ideal.values_error))
    # A feasible β whose dual value is within g of the optimum has ‖w − w*‖² ≤ 2g.
    low, high = optimum.bounds
    unknown = 0.0 if optimum.proof == "exact" else math.sqrt(2 * (high - low))
    return kkt.squared(
        Residual.within(distance - unknown, error), scale(function.evaluator, low, optimum.beta)
    )


def of_f(function: DecisionFunction, ideal: DecisionFunction) -> Residual:
    """Apart from a constant: given w, the KKT conditions leave b no more freedom than the optimum has."""
    return kkt.squared(Residual.of_rows(*kkt.differences(function, ideal)[:2]))
