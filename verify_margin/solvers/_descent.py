"""SMO's problem on a set of rows, and how it is broken into smaller ones. `_smo` gives the names.

Working sets and shrinking follow T. Joachims, "Making large-scale SVM learning practical" (1999).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from .. import progress
from ..arrays import Array, Indices, Mask
from ._face import face_steps, grouped_face_steps
from ._gram import Gram
from ._pairs import HUGE, grouped_pair_steps, pair_steps, rounding

WHOLE = 512  # up to this many rows, K is computed whole
BLOCK = 384  # rows in a working set
PATIENCE = 30  # if the gap does not halve in this many working sets, they keep twice as many free rows
MOST_KEPT = 1536

NOT_SEPARABLE = (
    "the data is not separable, or only by a margin too thin for float64; pass C for a soft margin"
)
TOO_LARGE = (
    "the multipliers outgrew float64; lower C, scale the features or use a positive semidefinite kernel"
)
OVERFLOWED = "the numbers overflowed; scale the features or C down"


@dataclass
class Effort:
    """What the parts of one problem share."""

    max_iter: int
    hard_margin: bool
    unit: float  # of a score
    steps: int = 0
    noise: float = 0.0  # the rounding error in a score
    kept: int = BLOCK // 2  # free rows that pass from one working set to the next
    failure: str = ""  # why no answer can be reached

    @property
    def is_over(self) -> bool:
        return bool(self.failure) or self.steps >= self.max_iter


@dataclass
class Subproblem:
    """Some rows' multipliers. The other rows are held fixed, and act only through `score`."""

    effort: Effort
    gram: Gram
    groups: Indices | None  # each variable's, if there are several
    ridge: Array
    low: Array
    high: Array
    beta: Array
    score: Array

    @property
    def free(self) -> Mask:
        return (self.low < self.beta) & (self.beta < self.high)

    def candidates(self) -> tuple[Array, Array]:
        """The scores in I_up, else −∞, and those in I_low, else ∞.

        Several groups are each measured from the middle of their own m and M, so that the widest gap shows.
        """
        up = np.where(self.beta < self.high, self.score, -np.inf)
        down = np.where(self.beta > self.low, self.score, np.inf)
        if self.groups is None:
            return up, down
        m, M = np.full(self.groups.max() + 1, -np.inf), np.full(self.groups.max() + 1, np.inf)
        np.maximum.at(m, self.groups, up)
        np.minimum.at(M, self.groups, down)
        middle, stuck = ((m + M) / 2)[self.groups], (np.isinf(m) | np.isinf(M))[self.groups]
        return np.where(stuck, -np.inf, up - middle), np.where(stuck, np.inf, down - middle)

    def descend(self, goal: float) -> None:
        """Bring the gap m − M down to `goal`, or as near as rounding and the iteration limit allow."""
        if len(self.beta) <= WHOLE:
            return self._descend_whole(goal)
        rows, since_shrunk, best_gap, since_halved = np.arange(0), 0, np.inf, 0
        while not self.effort.is_over:
            up, down = self.candidates()
            m, M = float(up.max()), float(down.min())
            if not m - M > max(goal, 2 * self.effort.noise):
                break
            since_halved += 1
            if m - M < best_gap / 2:
                best_gap, since_halved = m - M, 0
            elif since_halved % PATIENCE == 0:
                self.effort.kept = min(2 * self.effort.kept, MOST_KEPT)
            active = (up >= M) | (down <= m)  # the others are in no violating pair
            if since_shrunk >= 4 and 2 * np.count_nonzero(active) <= len(active):
                rows, since_shrunk = np.flatnonzero(active), 0
                part = self._part(rows)
                part.descend(max(goal, (m - M) / 10))
            else:
                kept = rows[self.free[rows]][-self.effort.kept :]
                b = np.clip(up[kept].mean(), M, m) if len(kept) and self.groups is None else (m + M) / 2
                rows, since_shrunk = self._working_set(kept, up - b, b - down), since_shrunk + 1
                part = self._part(rows)
                part._descend_whole(max(goal, (m - M) / 5))
            self._accept(rows, part.beta)

    def _working_set(self, kept: Indices, *violations: Array) -> Indices:
        """The kept rows, then violators from I_up and from I_low.

        Two thirds are the worst. Those tend to be alike, so the rest are spread over all the violators.
        """
        third, new = (BLOCK - min(len(kept), BLOCK // 2)) // 6, []
        for violation in violations:
            violation[kept] = -np.inf
            rows = np.flatnonzero(violation >= 0)
            if (stride := len(rows) // third) >= 3:
                new.append(rows[self.effort.steps % stride :: stride][:third])
                rows = rows[np.argpartition(violation[rows], -2 * third)[-2 * third :]]
            new.append(rows)
        if self.groups is not None:  # a violator needs a partner from its own group
            chosen = np.isin(self.groups, self.groups[np.concatenate([kept, *new])])
            for violation in violations:
                rows = np.flatnonzero(chosen & (violation > 0))
                rows = rows[np.argsort(-violation[rows], kind="stable")]
                new.append(rows[np.unique(self.groups[rows], return_index=True)[1]])
        return np.concatenate([kept, np.unique(np.concatenate(new))])

    def _part(self, rows: Indices) -> Subproblem:
        vectors = (self.ridge, self.low, self.high, self.beta, self.score)
        groups = None if self.groups is None else self.groups[rows]
        return Subproblem(self.effort, self.gram.subset(rows), groups, *(vector[rows] for vector in vectors))

    def _accept(self, rows: Indices, beta: Array) -> None:
        change = beta - self.beta[rows]
        self.beta[rows] = beta
        self.score[rows] -= self.ridge[rows] * change
        self.score -= self.gram.combine(rows[change != 0], change[change != 0])

    def _descend_whole(self, goal: float) -> None:
        """Bursts of pair steps. Newton steps follow a burst that fell short, or any if they cost little."""
        effort, size = self.effort, len(self.beta)
        K = self.gram.whole()
        K.flat[:: size + 1] += self.ridge
        if not np.isfinite(K).all():
            effort.failure = OVERFLOWED
        state = (K, self.beta, self.score, self.low, self.high)
        pairs: Callable[..., int] = pair_steps
        faces: Callable[..., None] = face_steps
        if self.groups is not None:
            groups = np.unique(self.groups, return_inverse=True)[1]
            pairs, faces = partial(grouped_pair_steps, groups), partial(grouped_face_steps, groups)
        while not effort.is_over:
            before = self.beta.copy()
            burst = min(8 * size, effort.max_iter - effort.steps)
            steps = pairs(*state, max(goal, effort.noise), burst)
            effort.steps += max(steps, 1)
            if not effort.is_over and (steps == burst or size <= 64):
                faces(*state)
            effort.noise = rounding(K, self.beta)
            progress.advance("SMO steps", effort.steps)
            # Without a separator β grows for ever. Once rounding drowns the margins, nothing can be learnt.
            drowned = not effort.noise < 0.1 * effort.unit and (effort.hard_margin or steps == burst)
            if drowned or not np.abs(self.beta).max() < HUGE:
                self.beta[:], effort.failure = before, NOT_SEPARABLE if effort.hard_margin else TOO_LARGE
            if steps < burst:
                break
