"""A two-sided bound on the optimal objective, by weak duality.

Any feasible α gives a lower bound and any (w, b) an upper one. Every rounding error counts against the
claim, on the assumptions in `evaluator`.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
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
    """`shift` is from `definite_shift`: the bound holds for any definite kernel matrix that near to K."""
    problem = evaluator.problem
    if not ((alpha >= 0) & (alpha <= problem.upper)).all():
        raise UndecidedError("a multiplier is outside its bounds")
    if not (evaluator.in_range and 1 / SAFE < alpha.sum() < SAFE and problem.lift < SAFE):
        raise UndecidedError("the numbers are too large or too small to bound in float64; rescale the data")
    beta = alpha * problem.y
    expansion = evaluator.expand(beta)
    imbalance = math.fsum(beta[beta != 0].tolist())
    length = math.sqrt(alpha @ alpha)
    norm = math.sqrt(expansion.norm_high**2 + shift * length**2)
    interval = intercepts(problem, alpha, expansion.values)
    b = sum(interval) / 2
    fuzz = (problem.n_rows + 16) * EPS  # covers a sum of non-negative terms, and the steps around it

    # Lower: take the imbalance off the heavier class. That costs Σα as much, and moves w by little.
    excess = abs(imbalance) if problem.intercept == "free" else 0.0
    moved = norm + excess * (float(evaluator.size.max()) + math.sqrt(shift))
    penalty = moved**2 + problem.lift * imbalance**2 + float((problem.ridge * alpha) @ alpha)
    low = float(alpha.sum()) * (1 - fuzz) - (excess + penalty / 2) * (1 + fuzz) - UNDERFLOW

    # Upper: the witness's own (w, b), as it is and stretched until the rows on the margin clear it.
    rounding = expansion.error + shift * length + 2 * EPS * (np.abs(expansion.values) + abs(b))
    margins = problem.y * (expansion.values + b) - rounding * (1 + fuzz)
    least = float((margins + problem.ridge * alpha)[alpha < problem.upper].min(initial=1))
    stretches = [1.0, (1 + 16 * EPS) / least] if least > 1 / SAFE else [1.0]
    high = min(
        objective(problem, t * norm, t * b, t * margins * (1 - np.sign(margins) * 2 * EPS)) for t in stretches
    )
    return Bound(low, high * (1 + fuzz) + UNDERFLOW, expansion, b, interval)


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
