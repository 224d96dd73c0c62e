"""The regulariser's part in sub-gradient descent. The push over the shrink, c/s, is the objective's C."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...arrays import Array, Mask
from .descent_fault import Fault
from .pushes import Pushes
from .visits import Visit
from .walk import Walk
from .watched import Mode


@dataclass(frozen=True)
class Shrinking:
    walk: Walk
    pushes: Pushes
    pull: Array
    visits: list[Visit]
    mode: Mode
    power: int  # of the hinge

    @cached_property
    def projected(self) -> Mask:
        """The steps that end on a sphere which the walk never leaves, as Pegasos's projection does."""
        sizes = [(self.walk.w[1:] ** 2).sum(axis=1) + share * self.walk.b[1:] ** 2 for share in (0, 1)]
        return np.asarray(max((size >= size.max() * (1 - 1e-7) for size in sizes), key=np.count_nonzero))

    @cached_property
    def known(self) -> Mask:
        """The steps whose s is the regulariser's."""
        return np.asarray(self.pushes.certain & np.isfinite(self.pushes.s) & ~self.projected)

    @cached_property
    def ratios(self) -> Array:
        """c/s for each step and row; NaN where the row should not push, or s is not known."""
        s = np.where(self.known & (self.pushes.s > 0), self.pushes.s, np.nan)[:, None]
        return np.asarray(self.pushes.p / np.where(self.pull > 0, self.pull, np.nan) / s / self.power)

    @cached_property
    def is_steady(self) -> bool:
        """Does c/s stay the same? In mini-batches of changing size, only its mean does."""
        seen = self.ratios[self.ratios > 0]
        if self.mode != "mini-batch":
            return bool(
                len(seen) >= 3 and np.mean(abs(seen / np.median(seen[len(seen) // 2 :]) - 1) < 0.1) > 0.7
            )
        early, late = map(np.nanmean, np.array_split(self.ratios[(self.ratios >= 0).any(axis=1)], 2))
        return bool(abs(np.log(early / late)) <= 0.3 and not self.is_mean_of_pushers())

    @cached_property
    def C(self) -> float | None:
        """c/s times the share of the rows that a step draws. None where the run does not show that."""
        n, s = len(self.walk.y), self.pushes.s
        if not (self.ratios > 0).any() or not self.is_steady:
            return None
        if self.mode == "mini-batch":  # where no row is clear of the margin, all that were drawn push
            totals = self.ratios.sum(axis=1)[(self.ratios >= 0).all(axis=1)]
            return (
                float(totals[-1] / n) if len(totals) >= 3 and np.allclose(totals, totals[-1], 1e-3) else None
            )
        seen = self.ratios[self.ratios > 0]
        once_a_pass = abs(np.count_nonzero(s > 0) * n / max(len(self.visits), 1) - 1) < 0.2
        drawn = n if self.mode == "batch" or once_a_pass else 1
        return (
            float(np.median(seen[len(seen) // 2 :])) * drawn / n
            if once_a_pass or s[self.known].all()
            else None
        )

    def is_mean_of_pushers(self) -> bool:
        """Is the sum divided by the number of rows that push, not by the number drawn?"""
        ratios = self.ratios[(self.pull == 0).any(axis=1)]  # elsewhere the two numbers are the same
        counts, totals = (ratios > 0).sum(axis=1), np.nansum(ratios, axis=1)
        return len(set(counts) - {0}) > 1 and bool(
            np.mean(abs(totals[counts > 0] / totals.max() - 1) < 0.02) > 0.95
        )

    def faults(self) -> Iterator[Fault]:
        """w shrinks by one rule whichever rows push, and in a fixed proportion to the push."""
        s, known, pushing = self.pushes.s, self.known, np.asarray(self.pushes.p.any(axis=1))
        if known.sum() >= 5 and not np.nan_to_num(s).any() and (self.walk.margins > 1).any():
            yield Fault("no shrink", int(known.argmax()))
        idle = [
            visit
            for visit, then in pairwise(self.visits)
            if visit.state == then.state and visit.row != then.row
        ]
        if len(idle) > 5 and known.sum() >= 5 and (s[known] > 0).all() and pushing[known].all():
            yield Fault("no shrink", idle[0].state, idle[0].row, idle[0].time)

        turns = np.flatnonzero(known[1:] & known[:-1] & (pushing[1:] != pushing[:-1]))
        busy, calm = turns + pushing[turns + 1], turns + pushing[turns]
        if (
            len(turns) >= 5
            and np.mean(np.abs(np.log(s[busy] / s[calm])) > 0.3) > 0.9
            and (s[known].all() or (self.visits and not idle))
        ):
            yield Fault("uneven", int(busy[0]), seen=s[busy[0]], expected=s[calm[0]], beside=int(calm[0]))

        steps = np.flatnonzero((self.ratios > 0).any(axis=1))
        if len(steps) >= (50 if self.mode == "mini-batch" else 10) and s[known].all() and not self.is_steady:
            ratios = np.nanmax(self.ratios[steps], axis=1)
            k = np.abs(np.log(ratios / ratios[0])).argmax()
            yield Fault("drift", int(steps[k]), seen=ratios[k], expected=ratios[0])

        ends = np.c_[self.walk.w, self.walk.b][1:][self.projected]
        if len(ends) >= 10 and len(steps) >= 10 and (np.ptp(ends, axis=0) > 0.1 * np.abs(ends).max()).any():
            C = self.C or np.nanmean(self.ratios) * (self.mode == "mini-batch")  # roughly will do
            radius, allowed = np.linalg.norm(ends, axis=1).max(), np.sqrt(C * len(self.walk.y))
            if radius < 0.9 * allowed:
                yield Fault("radius", int(self.projected.argmax()), seen=radius, expected=allowed)
