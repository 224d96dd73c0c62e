"""Multipliers to full float accuracy, by the proximal point method with semismooth Newton steps.

    max  target·β − ½ βᵀ(K + ridge)β   subject to  lower ≤ β ≤ upper  [and Σβ = total]

Each round adds ‖β − anchor‖²/(2σ), which makes the primal smooth and piecewise quadratic, and minimises
that primal by Newton's method. Rows at a bound come out exactly on it. Nothing here is trusted: it only
proposes multipliers to the proof.
"""

import math
from dataclasses import dataclass

import numpy as np

from .. import progress
from ..arrays import Array, Indices
from ..proof.evaluator import Evaluator
from .spaces import Space, space_of

ROUNDS = 40
STEPS = 60  # in each round


@dataclass(frozen=True)
class BoxProgram:
    space: Space
    target: Array
    lower: Array
    upper: Array
    ridge: Array
    total: float | None

    def violation(self, beta: Array, values: Array, b: float) -> float:
        """The worst KKT residual, in the units of `target`."""
        gradient = self.target - values - b - self.ridge * beta
        worst = max(gradient[beta < self.upper].max(initial=0), -gradient[beta > self.lower].min(initial=0))
        if self.total is None:
            return float(worst)
        return float(max(worst, abs(beta.sum() - self.total) / (np.abs(beta).sum() + 1e-300)))


def maximise_within(
    evaluator: Evaluator,
    lowest: Array,
    highest: Array,
    target: Array,
    ridge: Array,
    start: Array | None = None,
) -> Array:
    """The α within these limits that best fits f to `target`. With y as the target, that is the dual."""
    problem, y = evaluator.problem, evaluator.problem.y
    movable = lowest < highest
    alpha, rows = np.where(movable, 0, lowest), np.flatnonzero(movable)
    if not len(rows):
        return alpha
    if alpha.any():
        target = target - evaluator.expand(alpha * y).values - problem.lift * (alpha @ y)
    ends = (lowest * y)[rows], (highest * y)[rows]
    lower, upper = np.minimum(*ends), np.maximum(*ends)
    total = float(np.clip(-(alpha @ y), lower.sum(), upper.sum())) if problem.intercept == "free" else None
    space = space_of(evaluator, None if movable.all() else rows)
    program = BoxProgram(space, target[rows], lower, upper, ridge[rows], total)
    alpha[rows] = np.abs(_maximise(program, None if start is None else (start * y)[rows]))
    return alpha


def _maximise(program: BoxProgram, start: Array | None = None) -> Array:
    """The best β found. A `start` near the optimum saves most of the work."""
    space, scale = program.space, program.space.scale
    sigma = min(8 * float((program.upper - program.lower).max()), 30 / scale)
    pull = 1e-6 / (scale + 1 / sigma)  # holds b near its last value while no row is free to fix it
    beta, b = np.zeros(len(program.target)), 0.0
    if start is not None:
        beta, sigma = np.clip(start, program.lower, program.upper), sigma * 1e4
        free = np.flatnonzero((beta > program.lower) & (beta < program.upper))
        if len(free):  # if the start has the right rows at their bounds, one linear system ends the work
            smoothed = _Smoothed(program, beta, 0.0, space.sharpest(len(free)), pull * 1e-9)
            beta, b = smoothed.minimum(beta.copy(), 0.0, free)
    beta = np.clip(beta, program.lower, program.upper)
    values = space.apply(beta)
    best, least, stalls = beta, math.inf if start is None else program.violation(beta, values, b), 0
    for done in range(ROUNDS):
        if least <= 1e-15 * (1 + scale * math.sqrt(best @ best) + abs(b)) or stalls == 3:
            break
        progress.advance("Refining the multipliers", done)
        ceiling = space.sharpest(int(((beta > program.lower) & (beta < program.upper)).sum()))
        sigma = min(sigma, ceiling)
        beta, b, steps = _Smoothed(program, beta, b, sigma, pull).minimise(values)
        values = space.apply(beta)
        violation = program.violation(beta, values, b)
        stalls = stalls + 1 if sigma == ceiling and violation > 0.7 * least else 0
        if violation < least:
            best, least = beta, violation
        if not math.isfinite(violation):
            break
        sigma *= 100 if steps <= 2 else 10 if steps <= 6 else 4
    return best


class _Smoothed:
    """One round's primal, over f = Kβ + b."""

    def __init__(
        self, program: BoxProgram, anchor: Array, b_anchor: float, sigma: float, pull: float
    ) -> None:
        self.program, self.anchor, self.b_anchor, self.pull = program, anchor, b_anchor, pull
        self.stiffness, self.aim = program.ridge + 1 / sigma, program.target + anchor / sigma

    def imbalance(self, beta: Array, b: float) -> float:
        total = self.program.total
        return 0.0 if total is None else float(beta.sum() - total - self.pull * (b - self.b_anchor))

    def minimum(self, beta: Array, b: float, free: Indices) -> tuple[Array, float]:
        """Where the rows in `free` stay free and the others stay as they are. It overwrites `beta`."""
        space = self.program.space
        right = np.ones((len(free), 2))
        right[:, 0] = (self.aim - b - self.stiffness * beta)[free] - space.apply(beta, free)
        step, per_b = space.solve(free, self.stiffness[free], right).T
        beta[free] += step
        b_step = self.imbalance(beta, b) / (float(per_b.sum()) + self.pull)
        beta[free] -= b_step * per_b
        return beta, b + b_step

    def minimise(self, values: Array) -> tuple[Array, float, int]:
        """From the anchor, at which Kβ is `values`. Returns the multipliers, b and the steps taken."""
        lower, upper, stiffness = self.program.lower, self.program.upper, self.stiffness
        beta, b = self.anchor, self.b_anchor
        wanted = (self.aim - values - b) / stiffness  # each row's multiplier, before it is clipped
        for step in range(1, STEPS + 1):
            clipped, inside = np.clip(wanted, lower, upper), (wanted > lower) & (wanted < upper)
            goal, b_goal = self.minimum(np.where(inside, beta, clipped), b, np.flatnonzero(inside))
            direction, b_step = goal - beta, b_goal - b
            change = self.program.space.apply(direction)
            drift = (change + b_step) / stiffness
            after = wanted - drift
            settled = np.array_equal(np.clip(after, lower, upper), np.where(inside, after, clipped))
            slope = float((beta - clipped) @ change - b_step * self.imbalance(clipped, b))
            if settled or not slope < 0:  # no row changes sides, or rounding has the last word
                return np.clip(goal, lower, upper), b_goal, step
            curvature = float(direction @ change + self.pull * b_step**2)
            length = _step_length(slope, curvature, wanted, drift, stiffness, lower, upper)
            beta, b, wanted = beta + length * direction, b + length * b_step, wanted - length * drift
        return np.clip(wanted, lower, upper), b, STEPS


def _step_length(
    slope: float, curvature: float, wanted: Array, drift: Array, stiffness: Array, lower: Array, upper: Array
) -> float:
    """The exact minimum on 0..1. The curvature changes wherever a multiplier meets or leaves a bound."""
    after = wanted - drift
    rows = np.flatnonzero(
        (np.minimum(wanted, after) < upper) & (np.maximum(wanted, after) > lower) & (drift != 0)
    )
    drift = drift[rows]
    first, second = (wanted[rows] - lower[rows]) / drift, (wanted[rows] - upper[rows]) / drift
    enters, leaves = np.minimum(first, second), np.maximum(first, second)
    weight = stiffness[rows] * drift**2
    late, early = enters > 0, leaves < 1
    times = np.concatenate([[0.0], enters[late], leaves[early], [1.0]])
    jumps = np.concatenate([[curvature + weight[~late].sum()], weight[late], -weight[early], [0.0]])
    order = np.argsort(times, kind="stable")
    times = times[order]
    slopes = slope + np.cumsum(np.maximum(np.cumsum(jumps[order])[:-1], 0) * np.diff(times))
    return float(np.interp(0.0, np.concatenate([[slope], slopes]), times))
