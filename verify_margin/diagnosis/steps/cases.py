"""The small problems on which steps show best. Their numbers are arbitrary, so no two quantities coincide."""

import numpy as np

from ...arrays import Array
from ...problem import Problem
from .watched import Learner


def cases_to_watch(kind: Learner, rows: int = 8) -> list[Problem]:
    """Problems with at least this many rows. Those with two features come first."""
    random, n = np.random.default_rng(5), max(rows, 8)
    y = np.resize([1.0, -1, -1, 1, -1, 1, -1, -1], n)

    def case(X: Array, C: float | None) -> Problem:
        return Problem(X.astype(np.float32), y, C)  # a target that rounds its input sees the same rows

    def overlapping(shift: float, centre: float) -> Array:
        return np.asarray(random.normal(size=(n, 2)) + shift * y[:, None] + centre)

    def wide(shortest: float, longest: float) -> Array:
        """Independent rows, so that a step shows which it used. They are alike, so that they compete."""
        X = random.normal(size=(n, 3)) @ random.normal(size=(3, n + 4)) + 0.6 * random.normal(size=(n, n + 4))
        lengths = random.permutation(np.geomspace(shortest, longest, n))
        return np.asarray(X * (lengths / np.linalg.norm(X, axis=1))[:, None])

    if kind == "perceptron":
        along, across = random.normal(size=n), 1.1 + y * random.uniform(0.1, 0.6, n)
        separable = np.c_[across + along, across - 0.8 * along]
        return [case(separable, None), case(overlapping(0.2, 0.5), 1.0), case(wide(0.5, 3), None)]
    narrow = [case(overlapping(0.4, 0.7), 1.3), case(overlapping(0.6, -0.5), 4.7)]
    return [*narrow, case(wide(0.5, 3), 0.7), case(wide(0.7, 30), 0.7)]


def inside_the_margin(wide: Problem) -> Problem:
    """With rows so short that all of them push at once, which shows how many a mini-batch draws."""
    return wide.replace(X=wide.X / 1024, y=np.resize([1.0, -1], wide.n_rows))


def is_telling(problem: Problem) -> bool:
    """Can a step be blamed? Among three rows any move is nearly a pair's, and α must not be shaped like w."""
    return problem.n_rows >= 4 and problem.n_rows - problem.n_features not in (0, 1)
