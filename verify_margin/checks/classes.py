"""Labels among several classes, against the proven optima that decide them."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..arrays import Array, Indices
from ..reference import Optimum
from ..results import Check
from .boundary import clearance, value_range

NAME = "several-classes"


@dataclass(frozen=True)
class Contest:
    """How optima choose a class: one for all classes, one for each against the rest, or one for each pair."""

    optima: list[Optimum]
    n_classes: int
    in_pairs: bool = False
    by_distance: bool = False  # each f is divided by its ‖w‖

    def leads(self, points: Array) -> Array:
        """At each point, the least by which each class leads all others, whichever optimal b is taken.

        Among pairs a class leads only where it wins them all, so no way of breaking a tie is assumed.
        """
        K = self.n_classes
        duels = np.full((len(points), K, K), np.inf)
        if self.in_pairs:
            for (first, second), optimum in zip(combinations(range(K), 2), self.optima, strict=True):
                duels[:, second, first] = clearance(optimum, points)
                duels[:, first, second] = -duels[:, second, first]
        else:
            ranges = [
                np.array(value_range(one, points)) * (one.margin if self.by_distance else 1)
                for one in self.optima
            ]
            low, high = (np.column_stack(ends) for ends in zip(*ranges, strict=True))
            # Two values may be off.
            unit = 2 * max(one.margin for one in self.optima) if self.by_distance else 2
            duels = np.where(np.eye(K), np.inf, (low[:, :, None] - high[:, None, :]) / unit)
        return np.asarray(duels.min(axis=2))

    def error(self, points: Array, said: Array) -> float:
        """The greatest lead of a class that was not chosen."""
        with np.errstate(invalid="ignore"):
            return float(
                np.nanmax(self.leads(points), initial=0, where=said[:, None] != range(self.n_classes))
            )


def check_classes(contest: Contest, points: Array, said: Array, clear: float) -> Check:
    error = contest.error(points, said)
    return Check(
        name=NAME,
        formula="its label is the class that the optimum clearly chooses",
        status="pass" if error < clear else "fail",
        residual=error,
        threshold=clear,
    )


def check_separation(y: Indices, said: Array) -> Check:
    wrong = int((said[: len(y)] != y).sum())
    return Check(
        name=NAME,
        formula="where a line parts each class from the rest, each row gets its own label",
        status="fail" if wrong else "pass",
        residual=wrong,
        threshold=0,
    )
