"""Sequential minimal optimisation."""

import numpy as np

from ..errors import InputError
from ..problem import Problem
from ..solution import Solution
from ._block import HUGE, rounding, solve_block
from ._gram import Gram
from ._options import positive, require_problem, whole


@np.errstate(all="ignore")
def smo(problem: Problem, tol: float = 1e-3, max_iter: int = 10_000_000, cache_mb: float = 1024) -> Solution:
    """Solve the dual of a problem with a free intercept."""
    require_problem(problem)
    tol, max_iter = positive("tol", tol), whole("max_iter", max_iter)
    if problem.intercept != "free":
        raise InputError(f"SMO needs a free intercept, not {problem.intercept!r}; use solve for this problem")
    y, n = problem.y, problem.n_rows
    low, high = np.where(y > 0, 0, -problem.upper), np.where(y > 0, problem.upper, 0)
    gram = Gram(problem, centre=True)
    beta, score, steps, noise, message = np.zeros(n), y.copy(), 0, 0.0, ""
    rows = np.arange(0)
    while True:
        up, down = np.where(beta < high, score, -np.inf), np.where(beta > low, score, np.inf)
        gap = up.max() - down.min()
        if gap <= max(tol - noise, 4 * noise):
            if gap + noise > tol:
                message = "rounding error is larger than tol; rescale the features or lower C"
            break
        if steps >= max_iter:
            message = f"stopped at max_iter={max_iter}"
            break
        if n <= 256:
            rows = np.arange(n)
        else:
            kept = rows[(low[rows] < beta[rows]) & (beta[rows] < high[rows])][:128]
            rows = np.unique(np.r_[kept, np.argpartition(-up, 64)[:64], np.argpartition(down, 64)[:64]])
        K = gram.block(rows)
        K.flat[:: len(rows) + 1] += problem.ridge[rows]
        part = beta[rows]
        goal = tol / 2 if n <= 256 else max(tol / 2, gap / 10)
        steps += max(1, solve_block(K, part, score[rows], low[rows], high[rows], goal, max_iter - steps))
        noise = rounding(K, part)
        if not np.abs(part).max() < HUGE or (problem.C is None and noise > 0.01):
            message = "the data is not separable, or only by a margin too thin for float64; pass C"
            break
        beta[rows] = part
        score = y - gram.times(beta) - problem.ridge * beta
    free = (low < beta) & (beta < high)
    b = score[free].mean() if free.any() else (up.max() + down.min()) / 2
    w = beta @ gram.X if problem.is_linear else None
    b -= 0 if w is None else w @ gram.centre
    return Solution(w, b, np.abs(beta), converged=not message, iterations=steps, message=message)
