"""SMO's problem on a set of rows, and how it is broken into smaller ones. `_smo` gives the names.

Working sets and shrinking follow T. Joachims, "Making large-scale SVM learning practical" (1999).
"""

from dataclasses import dataclass

import numpy as np

from .. import progress
from ..arrays import Array, Indices, Mask
from ._face import face_steps
from ._gram import Gram
from ._pairs import HUGE, pair_steps, rounding

WHOLE = 512  # up to this many rows, K is computed whole
BLOCK = 384  # rows in a working set
PATIENCE = 50  # working sets without the gap halving, after which each takes in every free row
MOST_FREE = 2048  # unless there are more than this


@dataclass
class Run:
    """What the parts of one problem share."""

    max_iter: int
    hard_margin: bool
    steps: int = 0
    noise: float = 0.0  # the rounding error in a score
    diverged: bool = False

    @property
    def is_over(self) -> bool:
        return self.diverged or self.steps >= self.max_iter


@dataclass
class Dual:
    """Some rows' multipliers. The other rows are held fixed, and act only through `score`."""

    run: Run
    gram: Gram
    ridge: Array
    low: Array
    high: Array
    beta: Array
    score: Array

    @property
    def free(self) -> Mask:
        return (self.low < self.beta) & (self.beta < self.high)

    def candidates(self) -> tuple[Array, Array]:
        """The scores in I_up, else −∞, and those in I_low, else ∞."""
        up = np.where(self.beta < self.high, self.score, -np.inf)
        return up, np.where(self.beta > self.low, self.score, np.inf)

    def descend(self, goal: float) -> None:
        """Bring the gap m − M down to `goal`, or as near as rounding and the iteration limit allow."""
        if len(self.beta) <= WHOLE:
            return self._descend_whole(goal)
        rows, since_shrunk, best_gap, since_halved = np.arange(0), 0, np.inf, 0
        while not self.run.is_over:
            up, down = self.candidates()
            m, M = float(up.max()), float(down.min())
            if not m - M > max(goal, 2 * self.run.noise):
                break
            best_gap, since_halved = (m - M, 0) if m - M < best_gap / 2 else (best_gap, since_halved + 1)
            active = (up >= M) | (down <= m)  # the others are in no violating pair
            if since_shrunk >= 4 and 2 * np.count_nonzero(active) <= len(active):
                rows, since_shrunk = np.flatnonzero(active), 0
                part = self._part(rows)
                part.descend(max(goal, (m - M) / 10))
            else:
                free = self.free
                zigzags = since_halved > PATIENCE and np.count_nonzero(free) <= MOST_FREE
                kept = np.flatnonzero(free) if zigzags else rows[free[rows]][-BLOCK // 2 :]
                b = np.clip(self.score[kept].mean(), M, m) if len(kept) else (m + M) / 2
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
                new.append(rows[self.run.steps % stride :: stride][:third])
                rows = rows[np.argpartition(violation[rows], -2 * third)[-2 * third :]]
            new.append(rows)
        return np.concatenate([kept, np.unique(np.concatenate(new))])

    def _part(self, rows: Indices) -> "Dual":
        vectors = (self.ridge, self.low, self.high, self.beta, self.score)
        return Dual(self.run, self.gram.subset(rows), *(vector[rows] for vector in vectors))

    def _accept(self, rows: Indices, beta: Array) -> None:
        change = beta - self.beta[rows]
        self.beta[rows] = beta
        self.score[rows] -= self.ridge[rows] * change
        self.score -= self.gram.combine(rows[change != 0], change[change != 0])

    def _descend_whole(self, goal: float) -> None:
        """Bursts of pair steps. Newton steps follow a burst that fell short, or any if they cost little."""
        run, size = self.run, len(self.beta)
        K = self.gram.whole()
        K.flat[:: size + 1] += self.ridge
        state = (K, self.beta, self.score, self.low, self.high)
        while not run.is_over:
            before = self.beta.copy()
            burst = min(8 * size, run.max_iter - run.steps)
            steps = pair_steps(*state, max(goal, run.noise), burst)
            run.steps += max(steps, 1)
            if not run.is_over and (steps == burst or size <= 64):
                face_steps(*state)
            run.noise = rounding(K, self.beta)
            progress.advance("SMO steps", run.steps)
            # Without a separator β grows for ever. Once rounding drowns the margins, nothing can be learnt.
            if not (np.abs(self.beta).max() < HUGE and run.noise < (0.1 if run.hard_margin else np.inf)):
                self.beta[:], run.diverged = before, True
            if steps < burst:
                break
