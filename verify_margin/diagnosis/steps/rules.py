"""The rules of sub-gradient descent and of the perceptron.

A right step is w′ = (1 − s)w + cΣyx over rows whose margin is below 1, with s and c positive and c/s fixed,
and b moves with Σy. A perceptron's has s = 0, and only mistakes push.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...arrays import Array, Mask
from ...problem import Intercept, Loss
from .descent_fault import Fault
from .flow import Flow
from .pushes import Pushes
from .visits import Visit, visits
from .walk import Walk

PATIENCE = 25  # a row drawn at random is missed for this many passes once in 10¹¹ times


@dataclass(frozen=True)
class Descent:
    """One reading of a run, and the rules that it breaks."""

    flow: Flow
    walk: Walk
    pushes: Pushes
    pull: Array
    loss: Loss
    limit: float  # rows push below this margin: 1, or 0 in a perceptron

    @cached_property
    def fault(self) -> Fault | None:
        s, p, sure = self.pushes.s, self.pushes.p, self.pushes.certain
        faults = [
            *self.first("direction", sure & (p < 0).any(axis=1)),
            *self.first("growth", sure & (s < 0)),
            *self.margin_faults(self.walk.margins),
            *self.first("b", self.intercept[1]),
        ]
        return min(faults, key=lambda fault: fault.step, default=None) or next(self.shrink_faults(), None)

    def first(self, rule: str, broken: Mask, seen: float = 0, expected: float = 0) -> list[Fault]:
        return [Fault(rule, int(broken.argmax()), seen=seen, expected=expected)] if broken.any() else []

    @cached_property
    def visits(self) -> list[Visit]:
        return visits(self.flow, self.walk, self.pushes)

    @cached_property
    def width(self) -> int:
        return int((self.pushes.p[self.pushes.certain] != 0).sum(axis=1).max())

    def margin_faults(self, margins: Array) -> Iterator[Fault]:
        """A row that pushed though it was clear of the margin, and one that was not clear and did not."""
        pushed, sure = self.pushes.p != 0, self.pushes.certain
        for step, row in np.argwhere(sure[:, None] & pushed & (margins > self.limit + 1e-7))[:1]:
            yield Fault("needless", int(step), int(row))
        missed = (margins < self.limit - 1e-7) & ~pushed & sure[:, None]
        final = self.walk.y * (self.walk.rows @ self.walk.w[-1] + self.walk.b[-1]) < self.limit - 1e-7
        for visit, following in pairwise(self.visits):
            idle = following.state == visit.state and following.row != visit.row and not self.limit
            if missed[visit.state, visit.row] if visit.state < len(missed) else idle and final[visit.row]:
                yield Fault("missed", visit.state, visit.row, visit.time)
                return
        if self.visits or (self.width == 1 and not self.limit):
            return  # a perceptron may always pick the first mistake
        waited = np.zeros(len(self.walk.y))
        for step in np.flatnonzero(sure | pushed.any(axis=1)):
            waited = (waited + 1) * missed[step]
            if waited.max() * max(self.width, 1) >= PATIENCE * len(waited):
                yield Fault("missed", int(step), int(waited.argmax()))
                return

    @cached_property
    def intercept(self) -> tuple[Intercept, Mask, float]:
        """How b is treated, the steps at which it moves against Σy, and the scaling of a penalised b."""
        b, s = self.walk.b, np.nan_to_num(self.pushes.s)
        sure, asked = self.pushes.certain, self.pushes.p @ self.walk.y
        asked[np.abs(asked) < 1e-7 * np.abs(self.pushes.p).max(axis=1)] = 0
        if not b.any():
            return "none", np.zeros(len(s), bool), 1.0
        terms = np.c_[asked, -s * b[:-1]][sure]
        rate, share = np.linalg.lstsq(terms, np.diff(b)[sure])[0]
        broken = []
        for penalty in (0, 1, max(share, 0)):
            moved = np.diff(b) + penalty * s * b[:-1]
            moved[np.abs(moved) < 1e-7 * np.abs(np.diff(b)) + 1e-10 * np.abs(b[1:])] = 0
            broken.append(sure & (np.sign(moved) != np.sign(asked)))
            if not broken[-1].any():
                return ("penalised" if penalty else "free"), broken[-1], float(np.sqrt(rate / penalty)) if penalty else 1.0
        return "free", min(broken, key=np.sum), 1.0

    @cached_property
    def projected(self) -> Mask:
        """The steps that end on a sphere which the walk never leaves, as Pegasos's projection does."""
        sizes = [(self.walk.w[1:] ** 2).sum(axis=1) + share * self.walk.b[1:] ** 2 for share in (0, 1)]
        return max((size >= size.max() * (1 - 1e-9) for size in sizes), key=np.sum)

    @cached_property
    def ratios(self) -> tuple[Array, Array]:
        """The steps that both shrink and push, and their weakest push over their shrink."""
        s, p = self.pushes.s, self.pushes.p
        steps = np.flatnonzero(self.pushes.certain & (s > 0) & p.any(axis=1) & ~self.projected)
        return steps, np.where(p > 0, p / self.pull, np.inf)[steps].min(axis=1) / s[steps]

    @cached_property
    def C(self) -> float | None:
        """c/s, for the share of the rows that a step draws. None if it does not stay the same."""
        steps, ratios = self.ratios
        if len(steps) < 3:
            return None
        unit, p = float(np.median(ratios[len(ratios) // 2 :])), self.pushes.p / np.maximum(self.pull, 1e-300)
        first = p[self.pushes.certain & (self.pull > 0).all(axis=1)]
        drawn = max([1, *(_draws(each) for each in first[:20])])
        if 1 < drawn != self.width or 1 < drawn < len(self.walk.y):  # a row may be drawn twice, a batch be short
            every = (p[steps] / self.pushes.s[steps, None])[p[steps] > 0]
            units = [ratios[len(ratios) // 2 :].min() / k for k in range(1, 33)]
            unit = next((u for u in units if np.mean(np.abs(every / u - np.round(every / u)) < 0.02) > 0.6), np.nan)
            steady = np.isfinite(unit) and np.ptp(np.log([part.min() for part in np.array_split(ratios, 2)])) < 1.2
        else:
            steady = np.mean(np.abs(ratios / unit - 1) < 0.1) > 0.7
        C = unit * drawn / len(self.walk.y) / (2 if self.loss == "squared_hinge" else 1)
        return C if steady else None

    def shrink_faults(self) -> Iterator[Fault]:
        """w shrinks by the same rule whichever rows push, in a fixed proportion to the push."""
        s, pushing = self.pushes.s, self.pushes.p.any(axis=1)
        sure = self.pushes.certain & np.isfinite(s) & ~self.projected
        if not self.limit or sure.sum() < 5:
            return
        if not s[sure].any():
            yield from self.first("no shrink", sure)
        unmoved = [visit for visit, then in pairwise(self.visits) if visit.state == then.state and visit.row != then.row]
        if len(unmoved) > 5 and (s[sure] > 0).all() and pushing[sure].all():
            yield Fault("no shrink", unmoved[0].state, unmoved[0].row, unmoved[0].time)
        turns = np.flatnonzero(sure[1:] & sure[:-1] & (pushing[1:] != pushing[:-1]))
        busy, idle = turns + pushing[turns + 1], turns + pushing[turns]
        if len(turns) >= 5 and np.mean(np.abs(np.log(s[busy] / s[idle])) > 0.3) > 0.9:
            yield Fault("uneven", int(busy[0]), seen=s[busy[0]], expected=s[idle[0]], beside=int(idle[0]))
        steps, ratios = self.ratios
        if self.C is None and len(steps) >= 10:
            k = int(np.abs(np.log(ratios / ratios[0])).argmax())
            yield Fault("drift", int(steps[k]), seen=ratios[k], expected=ratios[0])
        radius = np.linalg.norm(self.walk.w[1:][self.projected], axis=1)
        if self.C and len(np.unique(self.walk.w[1:][self.projected, 0].round(6))) >= 5:
            allowed = np.sqrt(self.C * len(self.walk.y))
            if np.hypot(radius, self.walk.b[1:][self.projected]).max() < 0.9 * allowed:
                yield from self.first("radius", self.projected, radius.max(), allowed)

    def is_explained(self) -> bool:
        return not self.pushes.alien.any() and not (self.pushes.p < 0).any() and not (self.pushes.s < 0).any()

    def is_another_method(self) -> bool:
        """Coordinate ascent, and Pegasos with its scale kept apart, never shrink w, and push by other rules."""
        s, p, sure = self.pushes.s, self.pushes.p, self.pushes.certain
        if not self.limit or np.nan_to_num(s[sure]).any():
            return False
        sizes = np.unique(np.abs(p[p != 0]).round(9))
        broken = self.fault is not None and self.fault.rule != "no shrink"
        return bool((broken and len(sizes) > 1) or (p != 0).sum(axis=0).max() < 3)


def _draws(p: Array) -> int:
    """The fewest equal pushes that add up to these."""
    p = p[p > 0] / p[p > 0].min(initial=np.inf)
    return next((round(k * p.sum()) for k in range(1, 33) if np.allclose(k * p, np.round(k * p), atol=1e-5)), 1)
