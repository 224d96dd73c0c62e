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
from .shrinking import Shrinking
from .visits import Visit, visits
from .walk import Walk
from .watched import Mode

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
        broken = {"direction": sure & (p < 0).any(axis=1), "growth": sure & (s < 0), "b": self.intercept[1]}
        pushing = max(int(p.any(axis=1).sum()), 1)
        faults = [
            Fault(rule, int(steps.argmax()), is_constant=int(steps.sum()) > 0.9 * pushing)
            for rule, steps in broken.items()
            if steps.any()
        ]
        faults += self.margin_faults(self.walk.margins)
        first = min(faults, key=lambda fault: (fault.step, fault.rule == "b"), default=None)
        return first or (next(self.shrinking.faults(), None) if self.limit else None)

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
                return (
                    ("penalised" if penalty else "free"),
                    broken[-1],
                    float(np.sqrt(rate / penalty)) if penalty else 1.0,
                )
        return "free", min(broken, key=np.sum), 1.0

    @cached_property
    def shrinking(self) -> Shrinking:
        return Shrinking(
            self.walk,
            self.pushes,
            self.pull,
            self.visits,
            self.mode,
            2 if self.loss == "squared_hinge" else 1,
        )

    @cached_property
    def mode(self) -> Mode:
        sure, p = self.pushes.certain, self.pushes.p / np.where(self.pull > 0, self.pull, 1)
        alike = np.isclose(p, p.max(axis=1, keepdims=True) * (self.pull > 0), atol=0).all(axis=1)
        return "stochastic" if self.width <= 1 else "batch" if alike[sure].mean() > 0.99 else "mini-batch"

    def is_explained(self) -> bool:
        return not self.pushes.alien.any() and not (self.pushes.p < 0).any() and not (self.pushes.s < 0).any()

    def is_another_method(self) -> bool:
        """Perceptrons, coordinate ascent and Pegasos with its scale kept apart push by other rules."""
        s, p, sure = self.pushes.s, self.pushes.p, self.pushes.certain
        if not self.limit or np.nan_to_num(s[sure]).any():
            return False
        sizes = np.unique(np.abs(p[p != 0]).round(9))
        rule = self.fault.rule if self.fault else ""
        broken = rule != "no shrink" and (rule != "direction" or len(sizes) > 1)
        on_mistakes_alone = rule == "no shrink" and (self.walk.margins[p != 0] <= 0).all()
        return bool(broken or on_mistakes_alone or (p != 0).sum(axis=0).max() < 3)
