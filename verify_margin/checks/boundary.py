"""Labels against the proven boundary. They show where f is 0, but not its scale."""

import numpy as np

from ..arrays import Array, Mask
from ..reference import Optimum
from ..results import Check

CLEAR = 4  # times tol: a label is judged only where every optimal f is this far from 0


def value_range(optimum: Optimum, points: Array) -> tuple[Array, Array]:
    """At each point, the least and the greatest value that an optimal f takes."""
    low, high = optimum.b_interval
    values = optimum.decision_function(points) - optimum.b if len(points) else np.zeros(0)
    return values + low, values + high


def clearance(optimum: Optimum, points: Array) -> Array:
    """At each point, the value nearest 0 that an optimal f takes, in the problem's unit."""
    return np.asarray(np.clip(0, *value_range(optimum, points)) / optimum.problem.dual.unit)


def label_error(optimum: Optimum, points: Array, positive: Mask) -> float:
    """How far from 0 the optimal f is at the worst point that has the wrong label."""
    return float(np.max(np.where(positive, -1, 1) * clearance(optimum, points), initial=0))


def check_boundary(optimum: Optimum, points: Array, positive: Mask, tol: float) -> Check:
    error = label_error(optimum, points, positive)
    return Check(
        name="boundary",
        formula="its labels, just either side of the proven boundary, are the optimum's",
        status="pass" if error < CLEAR * tol else "fail",
        residual=error,
        threshold=CLEAR * tol,
    )
