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
from ..arrays import Array, Mask
from .spaces import Piece, Space

ROUNDS = 40
STEPS = 60  # in each round
FAR = 1e-2  # a KKT residual at which rounding is not yet what matters


@dataclass(frozen=True)
class Point:
    beta: Array
    state: Array
    values: Array  # Kβ
    b: float


@dataclass(frozen=True)
class Program:
    space: Space
    target: Array
    lower: Array
    upper: Array
    ridge: Array
    total: float | None

    def point(self, beta: Array, state: Array | None = None, b: float = 0.0) -> Point:
        beta = np.clip(beta, self.lower, self.upper)
        state = self.space.state(beta) if state is None else state
        return Point(beta, state, self.space.values(state), b)

    def inside(self, beta: Array) -> Mask:
        return (beta > self.lower) & (beta < self.upper)

    def violation(self, point: Point) -> float:
        """The worst KKT residual, in the units of `target`."""
        beta, gradient = point.beta, self.target - point.values - point.b - self.ridge * point.beta
        worst = max(gradient[beta < self.upper].max(initial=0), -gradient[beta > self.lower].min(initial=0))
        if self.total is None:
            return float(worst)
        return float(max(worst, abs(beta.sum() - self.total) / (np.abs(beta).sum() + 1e-300)))

    @property
    def first_sigma(self) -> float:
        return 30 / self.space.scale

    def growth(self, steps: int) -> float:
        """Of σ, after a round of so many steps."""
        return 100 if steps <= 2 else 10 if steps <= 6 else 4

    def jump(self, anchor: Point, pull: float) -> Point:
        """If the right rows are at their bounds, one linear system ends the work."""
        if not (inside := self.inside(anchor.beta)).any():
            return anchor
        return _Round(self, anchor, self.space.sharpest(int(inside.sum())), pull * 1e-9).jump(inside)

    def minimise(self, anchor: Point, sigma: float, pull: float) -> tuple[Point, int]:
        """One round, and the steps that it took."""
        return _Round(self, anchor, sigma, pull).minimise()

    def maximise(self, start: Array | None) -> Array:
        scale = self.space.scale
        widest = float((self.upper - self.lower).max())
        sigma = min(8 * widest, self.first_sigma)
        pull = 1e-6 / (scale + 1 / sigma)  # holds b near its last value while no row is free to fix it
        point = self.point(np.zeros(len(self.target)) if start is None else start)
        if start is not None:
            jumped = self.jump(point, pull)
            if self.violation(jumped) <= FAR:  # from further away, a large σ costs many short steps
                sigma, point = sigma * 1e4, jumped
        best, least, stalls = point.beta, math.inf if start is None else self.violation(point), 0
        setbacks = 0  # rounds after which σ had to fall
        for done in range(ROUNDS):
            if least <= 1e-15 * (1 + scale * math.sqrt(best @ best) + abs(point.b)) or 3 in (
                stalls,
                setbacks,
            ):
                break
            progress.advance("Refining the multipliers", done)
            ceiling = self.space.sharpest(int(self.inside(point.beta).sum()))
            if least > FAR and math.isfinite(widest):  # a round moves β by about σ, so digits must give way
                ceiling = max(ceiling, 8 * widest)
            sigma = min(sigma, ceiling)
            point, steps = self.minimise(point, sigma, pull)
            violation = self.violation(point)
            if not math.isfinite(violation):
                break
            stalls = stalls + 1 if sigma == ceiling and violation > 0.7 * least else 0
            if violation < least:
                best, least = point.beta, violation
            sigma, setbacks = sigma * self.growth(steps), setbacks + (self.growth(steps) < 1)
        return best


class _Round:
    """The primal, smoothed around one anchor."""

    def __init__(self, program: Program, anchor: Point, sigma: float, pull: float) -> None:
        self.program, self.space, self.anchor, self.pull = program, program.space, anchor, pull
        self.stiffness, self.aim = program.ridge + 1 / sigma, program.target + anchor.beta / sigma
        # Each row's multiplier before it is clipped.
        self.wanted = (self.aim - anchor.values - anchor.b) / self.stiffness

    def piece(self, inside: Mask, beta: Array, b: float) -> Piece:
        free, total = np.flatnonzero(inside), self.program.total
        surplus = None if total is None else float(beta.sum() - total - self.pull * (b - self.anchor.b))
        return Piece(free, beta, self.stiffness[free], self.aim[free] - b, surplus, self.pull)

    def arrive(self, state: Array, inside: Mask, beta: Array, b: float) -> Point:
        beta = self.space.multipliers(state, self.piece(inside, beta, b))
        within = np.array_equal(beta, np.clip(beta, self.program.lower, self.program.upper))
        return self.program.point(beta, state if within else None, b)

    def jump(self, inside: Mask) -> Point:
        """To the minimum of the piece in which just these rows are free."""
        anchor = self.anchor
        beta = np.where(inside, self.wanted, anchor.beta)
        direction, b_step = self.space.step(anchor.state, self.piece(inside, beta, anchor.b))
        beta = beta - inside * (self.space.values(direction) + b_step) / self.stiffness
        return self.arrive(anchor.state + direction, inside, beta, anchor.b + b_step)

    def minimise(self) -> tuple[Point, int]:
        """The minimum, and the steps taken."""
        space, lower, upper = self.space, self.program.lower, self.program.upper
        state, b, wanted = self.anchor.state, self.anchor.b, self.wanted
        for step in range(1, STEPS + 1):
            clipped, inside = np.clip(wanted, lower, upper), self.program.inside(wanted)
            piece = self.piece(inside, clipped, b)
            direction, b_step = space.step(state, piece)
            change = space.values(direction)
            drift = (change + b_step) / self.stiffness
            after = np.where(inside, wanted - drift, clipped)
            settled = np.array_equal(np.clip(wanted - drift, lower, upper), after)  # no row changes sides
            slope = (
                0.0
                if settled
                else space.inner(state - space.state(clipped), direction, change)
                - b_step * (piece.surplus or 0)
            )
            if settled or not slope < 0:
                return self.arrive(state + direction, inside, after, b + b_step), step
            curvature = space.inner(direction, direction, change) + self.pull * b_step**2
            length = _step_length(slope, curvature, wanted, drift, self.stiffness, lower, upper)
            state, b, wanted = state + length * direction, b + length * b_step, wanted - length * drift
        return self.program.point(wanted, None, b), STEPS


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
