"""A two-sided bound on the optimal objective, by weak duality.

Any feasible α gives a lower bound and any (w, b) an upper one. Every rounding error counts against the
claim, on the assumptions in `evaluator`.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, dense
from ..errors import UndecidedError
from ..problem import Problem
from .evaluator import EPS, SAFE, UNDERFLOW, Evaluator, Expansion


@dataclass(frozen=True)
class Bound:
    """low ≤ optimal objective ≤ high. The rest describes the witness, in centred coordinates."""

    low: float
    high: float
    expansion: Expansion
    b: float
    b_interval: tuple[float, float]

    @property
    def width(self) -> float:
        return (self.high - self.low) / self.low if self.low > 0 else math.inf


def prove_bound(evaluator: Evaluator, alpha: Array, shift: float) -> Bound:
    """`shift` is from `definite_shift`: the bound is for the kernel matrix K + shift·I."""
    problem = evaluator.problem
    if not ((alpha >= 0) & (alpha <= problem.upper)).all():
        raise UndecidedError("a multiplier is outside its bounds")
    if not (evaluator.in_range and 1 / SAFE < alpha.sum() < SAFE and problem.lift < SAFE):
        raise UndecidedError("the numbers are too large or too small to bound in float64; rescale the data")
    beta = alpha * problem.y
    expansion = evaluator.expand(beta)
    imbalance = math.fsum(beta[beta != 0].tolist())
    stretched = shift * float(alpha @ alpha)  # what the shift adds to ‖w‖²
    fuzz = (problem.n_rows + 16) * EPS  # covers a sum of non-negative terms, and the steps around it

    # Lower: take the imbalance off the heavier class. That costs Σα as much, and moves w by little.
    excess = abs(imbalance) if problem.intercept == "free" else 0.0
    moved = math.sqrt(expansion.norm_high**2 + stretched) + excess * (evaluator.radius + math.sqrt(shift))
    penalty = moved**2 + problem.lift * imbalance**2 + float((problem.ridge * alpha) @ alpha)
    low = float(alpha.sum()) * (1 - fuzz) - (excess + penalty / 2) * (1 + fuzz) - UNDERFLOW

    # Upper: a function near the witness's own, as it is and stretched until the free rows clear the margin.
    def upper(function: Expansion) -> Bound:
        interval = intercepts(problem, alpha, function.values)
        b, norm = sum(interval) / 2, math.sqrt(function.norm_high**2 + stretched)
        rounding = function.error + shift * alpha + 2 * EPS * (np.abs(function.values) + abs(b))
        margins = problem.y * (function.values + b) - rounding * (1 + fuzz)
        least = float((margins + problem.ridge * alpha)[alpha < problem.upper].min(initial=1))
        stretches = [1.0, (1 + 16 * EPS) / least] if least > 1 / SAFE else [1.0]
        margins *= 1 - np.sign(margins) * 2 * EPS
        high = min(objective(problem, t * norm, t * b, t * margins) for t in stretches)
        return Bound(low, high * (1 + fuzz) + UNDERFLOW, function, b, interval)

    bound, other = upper(expansion), steadied(evaluator, alpha, expansion, problem.upper)
    return bound if other is expansion else min(bound, upper(other), key=lambda one: one.high)


def steadied(evaluator: Evaluator, alpha: Array, expansion: Expansion, upper: Array) -> Expansion:
    """On large features, rounding α moves w enough to spoil the margins. Put the free rows back on theirs.

    Any w gives a true upper bound, so nothing here needs to be right.
    """
    problem, w = evaluator.problem, expansion.w
    free = np.flatnonzero((alpha > 0) & (alpha < upper))
    if w is None or not len(free) or expansion.w_error * evaluator.radius < 1e-9 or len(w) > 2000:
        return expansion
    free = free[:: max(1, len(free) // (20 * len(w)))]
    rows = dense(evaluator.rows(free))
    wanted = (problem.y * (1 - problem.ridge * alpha) - expansion.values)[free] - problem.lift * (
        alpha @ problem.y
    )
    if problem.intercept == "free":
        rows, wanted = rows - rows.mean(axis=0), wanted - wanted.mean()
    w = w + np.linalg.lstsq(rows, wanted, rcond=1e-10)[0]
    norm = math.sqrt(w @ w)
    return Expansion(*evaluator.apply(w), norm, norm * (1 + (len(w) + 4) * EPS) + 1e-150, w)


def objective(problem: Problem, norm: float, b: float, margins: Array) -> float:
    """The primal objective; infinite where a hard margin is violated."""
    violated = ~(margins >= 1) & (problem.costs > 0)
    slack = 1 - margins[violated]
    loss = problem.costs[violated] @ (slack**2 if problem.loss == "squared_hinge" else slack)
    return (norm * norm + (b * b / problem.lift if problem.lift else 0)) / 2 + float(loss)


def intercepts(problem: Problem, alpha: Array, values: Array) -> tuple[float, float]:
    """The b that go with α, where f(x) − b has these values: a point, or an interval if no α is free."""
    if problem.intercept != "free":
        b = problem.lift * math.fsum((alpha * problem.y).tolist())
        return b, b
    on_margin = problem.y * (1 - problem.ridge * alpha) - values  # the b that puts each row on its margin
    can_grow, can_shrink = alpha < problem.upper, alpha > 0
    positive = problem.y > 0
    low = float(on_margin[np.where(positive, can_grow, can_shrink)].max(initial=-math.inf))
    high = float(on_margin[np.where(positive, can_shrink, can_grow)].min(initial=math.inf))
    if not math.isfinite(low + high):
        low = high = low if math.isfinite(low) else high
    return (low, high) if low < high else ((low + high) / 2,) * 2
