"""The conditions of optimality, each as one residual. docs/guarantees.md derives the thresholds."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..problem import Problem
from ..proof.bound import objective
from ..proof.evaluator import EPS
from ..reference import Optimum
from .candidate import Candidate
from .witness import Witness, violations

# name: (formula, threshold in units of tol). Those at 1 are in units of functional margin.
CONDITIONS = {
    "primal-feasibility": ("yᵢf(xᵢ) ≥ 1 unless αᵢ = Cᵢ", 1),
    "alpha-bounds": ("0 ≤ αᵢ ≤ Cᵢ", 1),
    "alpha-balance": ("Σαᵢyᵢ = 0", 1),
    "stationarity": ("w = Σαᵢyᵢxᵢ", 1),
    "complementary-slackness": ("αᵢ = 0 if yᵢf(xᵢ) > 1", 1),
    "support-margin": ("yᵢf(xᵢ) = 1 if 0 < αᵢ < Cᵢ", 1),
    "optimality": ("some feasible α gives this f and meets the conditions above", 1),
    "duality-gap": ("|primal − dual| / optimum", 5),
    "reference-objective": ("(primal − optimum) / optimum, with (w, b) stretched if that helps", 5),
    "reference-margin": ("|margin / optimal margin − 1|", 2),
    "reference-w": ("‖w − w*‖² / optimum", 8),
}
_HARD = {
    "primal-feasibility": "yᵢf(xᵢ) ≥ 1",
    "alpha-bounds": "αᵢ ≥ 0",
    "support-margin": "yᵢf(xᵢ) = 1 if αᵢ > 0",
}
_SQUARED = {
    "primal-feasibility": "yᵢf(xᵢ) ≥ 1 − αᵢ/(2Cᵢ)",
    "alpha-bounds": "αᵢ ≥ 0",
    "complementary-slackness": "αᵢ = 0 if yᵢf(xᵢ) > 1 − αᵢ/(2Cᵢ)",
    "support-margin": "yᵢf(xᵢ) = 1 − αᵢ/(2Cᵢ) if αᵢ > 0",
}
_STATIONARITY = {"free": "", "penalised": " and b = s²Σαᵢyᵢ", "none": " and b = 0"}


def formula(name: str, problem: Problem) -> str:
    special = _HARD if problem.C is None else _SQUARED if problem.loss == "squared_hinge" else {}
    suffix = _STATIONARITY[problem.intercept] if name == "stationarity" else ""
    return special.get(name, CONDITIONS[name][0]) + suffix


@dataclass(frozen=True)
class Reading:
    """One condition's residual, or None with the reason that it could not be evaluated."""

    name: str
    residual: float | None
    row: int | None = None
    note: str = ""
    rounded: bool = True  # whether it rests on computed values of f, and so shares their doubt
    rows: Array | None = None  # the residual at each row


def _worst(name: str, rows: Array, *, rounded: bool = True) -> Reading:
    row = int(rows.argmax())
    return Reading(name, float(rows[row]), row if rows[row] else None, rounded=rounded, rows=rows)


def of_margins(problem: Problem, alpha: Array, margins: Array, peak: float) -> Iterator[Reading]:
    """The conditions that tie α to the margins. `peak` is the size of the optimal multipliers.

    An interior-point α is never exactly on a bound, so a row's residual is the smaller of two distances:
    of its margin from 1, and of its α from the bound that the margin calls for.
    """
    unit = np.minimum(np.where(problem.costs > 0, problem.upper, peak), peak)
    short, beyond = violations(problem, alpha, margins)
    room, size = (problem.upper - alpha).clip(0) / unit, alpha.clip(0) / unit
    yield _worst("primal-feasibility", np.minimum(short, room))
    yield _worst("complementary-slackness", np.minimum(beyond, size))
    yield _worst("support-margin", np.minimum(np.maximum(short, beyond), np.minimum(room, size)))


def of_multipliers(problem: Problem, alpha: Array, scale: Array) -> Iterator[Reading]:
    """The dual's own constraints. `scale` is an optimal α, or the best stand-in."""
    peak = float(scale.max())
    unit = np.minimum(np.where(problem.costs > 0, problem.upper, peak), peak)
    yield _worst("alpha-bounds", np.maximum(-alpha, alpha - problem.upper).clip(0) / unit, rounded=False)
    if problem.intercept == "free":
        yield Reading("alpha-balance", abs(float(alpha @ problem.y)) / float(scale.sum()), rounded=False)
    else:
        yield Reading("alpha-balance", None, note="it applies only to a free intercept")


def repaired_objective(candidate: Candidate, alpha: Array | None) -> float:
    """The primal objective, after stretching (w, b) if that helps.

    Under a large C, a margin that falls short by a rounding error would otherwise dominate it.
    """
    problem, margins = candidate.evaluator.problem, candidate.margins
    assert candidate.norm is not None
    alpha = np.zeros(problem.n_rows) if alpha is None else alpha
    least = 1 - float(violations(problem, alpha, margins)[0].max())
    stretches = [1.0, (1 + 4 * EPS) / (least - EPS)] if least > 1e-3 else [1.0]
    return min(objective(problem, t * candidate.norm, t * candidate.b, t * margins) for t in stretches)


def duality_gap(
    primal: float, alpha: Array, function: Candidate, optimum: float | None, noise: float
) -> Reading:
    """`function` is the one that α implies, and rounding α alone moves its w by `noise`."""
    problem = function.evaluator.problem
    assert function.norm is not None
    penalty = function.norm * function.norm + function.b * float(alpha @ problem.y)
    dual = float(alpha.sum() - (penalty + (problem.ridge * alpha) @ alpha) / 2)
    gap = np.maximum(0.0, abs(primal - dual) - noise * (function.norm + noise))
    scale = optimum or dual
    note = f"primal {primal:.6g}, dual {dual:.6g}"
    return Reading("duality-gap", float(gap / scale) if scale > 0 else math.inf, note=note)


def of_reference(
    candidate: Candidate, alpha: Array | None, primal: float, optimum: Optimum, best: Witness
) -> Iterator[Reading]:
    """Agreement with the proven optimum, whose multipliers and function are `best`."""
    problem, ideal = candidate.evaluator.problem, best.function
    low, high = optimum.bounds
    yield Reading("reference-objective", max(primal - high, 0) / low, note=f"optimum {optimum.objective:.6g}")
    assert candidate.norm is not None
    if problem.C is None:
        length = math.hypot(candidate.norm, candidate.b / math.sqrt(problem.lift) if problem.lift else 0)
        ratios = [math.sqrt(2 * bound) / length if length else math.inf for bound in (low, high)]
        residual = max(ratios[0] - 1, 1 - ratios[1], 0)
        yield Reading("reference-margin", residual, note=f"optimal margin {optimum.margin:.6g}")
    if candidate.w is not None and ideal.w is not None:
        squared = float((candidate.w - ideal.w) @ (candidate.w - ideal.w))
    else:
        assert alpha is not None
        squared = abs(float(((alpha - best.alpha) * problem.y) @ (candidate.values - ideal.values)))
    # A feasible α whose dual value is within g of the optimum has ‖w − w*‖² ≤ 2g.
    unknown = 0.0 if optimum.proof == "exact" else math.sqrt(2 * (high - low))
    excess = max(math.sqrt(squared) - unknown, 0)
    yield Reading("reference-w", excess * excess / low)
