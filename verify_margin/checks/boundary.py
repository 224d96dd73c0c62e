"""Labels against the proven boundary. They show where f is 0, but not its scale."""

import numpy as np

from ..arrays import Array, Mask
from ..reference import Optimum
from ..results import Check

CLEAR = 4  # times tol: a label is judged only where every optimal f is this far from 0


def clearance(optimum: Optimum, points: Array) -> Array:
    """At each point, the value nearest 0 that an optimal f takes."""
    problem, used = optimum.problem, np.flatnonzero(optimum.alpha)
    if optimum.w is not None:
        values = points @ optimum.w
    else:
        values = problem.kernel(points, problem.X[used]) @ (optimum.alpha * problem.dual.sign)[used]
    return np.asarray(np.clip(0, values + optimum.b_interval[0], values + optimum.b_interval[1]))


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
