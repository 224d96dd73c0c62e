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
from ..arrays import Array
from .spaces import Space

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


def maximise(program: BoxProgram, start: Array | None = None) -> Array:
    """The best β found. A `start` near the optimum saves most of the work."""
    space, scale = program.space, program.space.scale
    sigma = min(float((program.upper - program.lower).max()), 30 / scale)
    pull = 1e-6 / (scale + 1 / sigma)  # holds b near its last value while no row is free to fix it
    beta = np.clip(np.zeros(len(program.target)) if start is None else start, program.lower, program.upper)
    values, b = space.apply(beta), 0.0
    if start is not None:
        sigma *= 1e5
        free = (beta > program.lower) & (beta < program.upper)
        if program.total is not None and free.any():
            b = float(np.median((program.target - values - program.ridge * beta)[free]))
    best, least, stalls = beta, math.inf, 0
    for done in range(ROUNDS):
        progress.advance("Refining the multipliers", done)
        ceiling = space.sharpest(int(((beta > program.lower) & (beta < program.upper)).sum()))
        sigma = min(sigma, ceiling)
        beta, b, steps = _round(program, beta, values, b, sigma, pull)
        values = space.apply(beta)
        violation = program.violation(beta, values, b)
        stalls = stalls + 1 if sigma == ceiling and violation > 0.7 * least else 0
        if violation < least:
            best, least = beta, violation
        noise = 2e-16 * (4 + scale * math.sqrt(beta @ beta) + abs(b))
        if violation <= noise or stalls == 3 or not math.isfinite(violation):
            break
        sigma *= 100 if steps <= 2 else 10 if steps <= 6 else 4
    return best


def _round(
    program: BoxProgram, anchor: Array, values: Array, b: float, sigma: float, pull: float
) -> tuple[Array, float, int]:
    """Minimise the smoothed primal over f = Kβ + b."""
    space, lower, upper = program.space, program.lower, program.upper
    stiffness = program.ridge + 1 / sigma
    aim, beta, b_anchor = program.target + anchor / sigma, anchor, b
    wanted = (aim - values - b) / stiffness  # each row's multiplier, before it is clipped
    for step in range(1, STEPS + 1):
        side = (wanted >= upper).view(np.int8) - (wanted <= lower).view(np.int8)
        inside = (wanted > lower) & (wanted < upper)
        free = np.flatnonzero(inside)

        # Where these rows stay free and the others at their bounds, the minimum is a linear system away.
        goal = np.where(inside, beta, np.clip(wanted, lower, upper))
        residual = (aim - b - stiffness * goal)[free] - space.apply(goal, free)
        solved = space.solve(free, stiffness[free], np.column_stack([residual, np.ones(len(free))]))
        b_step = 0.0
        if program.total is not None:
            excess = goal.sum() + solved[:, 0].sum() - program.total - pull * (b - b_anchor)
            b_step = float(excess / (solved[:, 1].sum() + pull))
        goal[free] += solved[:, 0] - b_step * solved[:, 1]

        direction = goal - beta
        change = space.apply(direction)
        drift = (change + b_step) / stiffness
        after = wanted - drift
        if np.array_equal(side, (after >= upper).view(np.int8) - (after <= lower).view(np.int8)):
            return np.clip(goal, lower, upper), b + b_step, step

        clipped = np.clip(wanted, lower, upper)
        excess = 0.0 if program.total is None else clipped.sum() - program.total - pull * (b - b_anchor)
        slope = float((beta - clipped) @ change - b_step * excess)
        if not slope < 0:  # rounding has the last word
            return np.clip(goal, lower, upper), b + b_step, step
        curvature = float(direction @ change + pull * b_step**2)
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
