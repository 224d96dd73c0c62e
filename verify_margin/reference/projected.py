"""`newton`'s method for a dual with several groups.

With a multiplier for each group among the unknowns, every step would stop at the first group that has no free
variable. So here each group is projected onto its total, and w is the only unknown. Such a dual has no ridge.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Indices, Mask
from .newton import STEPS, Point, Program


class Groups:
    """The sets {lower ≤ β ≤ upper, Σβ = total}, padded to one size with variables that are held at 0."""

    def __init__(self, labels: Indices, lower: Array, upper: Array, totals: Array) -> None:
        present, self.labels, counts = np.unique(labels, return_inverse=True, return_counts=True)
        self.real = np.arange(counts.max()) < counts[:, None]
        self.order = np.argsort(self.labels, kind="stable")
        self.lower, self.upper = self.padded(lower), self.padded(upper)
        self.totals = np.clip(totals[present], self.lower.sum(axis=1), self.upper.sum(axis=1))

    def padded(self, values: Array, filler: float = 0.0) -> Array:
        table = np.full(self.real.shape, filler)
        table[self.real] = values[self.order]
        return table

    def flat(self, table: Array) -> Array:
        values = np.empty(len(self.order))
        values[self.order] = table[self.real]
        return values

    def project(self, wanted: Array) -> tuple[Array, Array]:
        """The nearest point of the sets, clip(wanted − a shift for each group); and wanted, so shifted."""
        table, every = self.padded(wanted), np.arange(len(self.totals))
        kinks = np.sort(np.hstack([table - self.upper, table - self.lower]), axis=1)
        left, right = np.zeros(len(every), dtype=np.intp), np.full(len(every), kinks.shape[1] - 1)
        while (right - left > 1).any():  # the sum falls as the shift grows
            middle = (left + right) // 2
            over = (
                np.clip(table - kinks[every, middle, None], self.lower, self.upper).sum(axis=1) > self.totals
            )
            left, right = np.where(over, middle, left), np.where(over, right, middle)
        table -= (kinks[every, left, None] + kinks[every, right, None]) / 2
        free = (self.lower < table) & (table < self.upper)
        beta, count = np.clip(table, self.lower, self.upper), np.maximum(free.sum(axis=1), 1)
        table -= ((beta * free).sum(axis=1) / count)[:, None]  # first, so that a lone free β is exact
        table += ((self.totals - (beta * ~free).sum(axis=1)) / count * free.any(axis=1))[:, None]
        return self.flat(np.where(free, np.clip(table, self.lower, self.upper), beta)), self.flat(table)


@dataclass(frozen=True)
class Projected(Program):
    groups: Groups
    mean_square: float  # of a row's length

    @property
    def first_sigma(self) -> float:
        return 30 / max(self.space.scale, self.mean_square)

    def growth(self, steps: int) -> float:
        """A round that did not end is tried again, smoother."""
        return super().growth(steps) if steps < STEPS else 1 / 16

    def violation(self, point: Point) -> float:
        beta, scores, padded = point.beta, self.target - point.values, self.groups.padded
        highest = padded(np.where(beta < self.upper, scores, -np.inf), -np.inf).max(axis=1)
        lowest = padded(np.where(beta > self.lower, scores, np.inf), np.inf).min(axis=1)
        imbalance = np.abs(padded(beta).sum(axis=1) - self.groups.totals).sum() / (
            np.abs(beta).sum() + 1e-300
        )
        return float(max((highest - lowest).max() / 2, imbalance))

    def jump(self, anchor: Point, pull: float) -> Point:
        return anchor

    def minimise(self, anchor: Point, sigma: float, pull: float) -> tuple[Point, int]:
        space, state, was_settled = self.space, anchor.state, False
        beta, wanted = self.groups.project(anchor.beta + sigma * (self.target - anchor.values))
        for steps in range(STEPS):
            inside, gap = self.inside(beta), space.state(beta) - state
            free = self._movable(inside)
            direction = space.turn(gap, free, self.groups.labels[free], sigma)
            change = space.values(direction)
            slope, length = -space.inner(gap, direction, change), 1.0
            after, shifted = self.groups.project(wanted - sigma * change)
            settled = (
                np.array_equal(np.where(inside, after, beta), after) and self.inside(after)[inside].all()
            )
            if not settled and slope < 0:
                line = _Line(
                    self.groups, beta, wanted, sigma, change, slope, space.inner(direction, direction, change)
                )
                length, after, shifted = line.minimum(after, shifted)
            state, beta, wanted = state + length * direction, after, shifted
            if was_settled or not slope < 0:
                return self.point(beta, state), steps
            was_settled = bool(settled)  # one more step takes out the rounding of this one
        return anchor, STEPS

    def _movable(self, inside: Mask) -> Indices:
        """A group's only free variable is held by its total."""
        labels = self.groups.labels
        return np.flatnonzero(inside & (np.bincount(labels, inside)[labels] > 1))


@dataclass(frozen=True)
class _Line:
    """The smoothed primal along one step, which changes the values by `change`."""

    groups: Groups
    beta: Array
    wanted: Array
    sigma: float
    change: Array
    slope: float  # at the start
    curvature: float  # of ½‖w‖² alone

    def minimum(self, beta: Array, wanted: Array) -> tuple[float, Array, Array]:
        """From the projection at length 1: a length where the slope is nearly 0, and the one there."""
        length, ends = 1.0, [(0.0, self.slope), (1.0, 0.0)]
        for _ in range(20):
            slope = self.slope + length * self.curvature - float((beta - self.beta) @ self.change)
            if slope <= 0 if length == 1 else abs(slope) <= -self.slope / 10:
                break
            ends[slope > 0] = length, slope
            (start, falling), (end, rising) = ends
            length = start + (end - start) * min(max(falling / (falling - rising), 0.2), 0.8)
            beta, wanted = self.groups.project(self.wanted - length * self.sigma * self.change)
        return length, beta, wanted
