"""Hypotheses about how one model was trained."""

import numpy as np

from ..arrays import Array
from .failure import STRUCTURAL, Failure

# LIBLINEAR's default stopping rules: its dual solvers', in margin units, and its primal solver's.
DUAL_TOL, PRIMAL_TOL = 0.1, 0.01
FEWEST_ROWS = 20  # on fewer, either hypothesis fits by chance


def class_costs(failure: Failure) -> tuple[float, float] | None:
    """A C for the negative class and another for the positive, under which the answer is optimal."""
    problem, alpha = failure.problem, failure.solution.alpha
    if alpha is None or problem.loss != "hinge" or problem.n_rows < FEWEST_ROWS or not problem.costs.all():
        return None
    low, high = (float(alpha[problem.y == sign].max()) for sign in (-1, 1))
    if not 1e-30 < min(low, high) <= max(low, high) < 1e30:
        return None
    weighted = problem.replace(C=1.0, sample_weight=np.where(problem.y > 0, high, low))
    return (low, high) if failure.optimal_for(weighted) else None


def unseen_rows(failure: Failure) -> int:
    """How many rows have α = 0 inside the margin, if they are few and it is optimal for the rest."""
    problem, alpha = failure.problem, failure.solution.alpha
    if alpha is None or problem.C is None or problem.n_rows < FEWEST_ROWS:
        return 0
    unseen = (alpha == 0) & (problem.costs > 0) & (failure.candidate.margins < 1 - failure.judge.tol)
    if not 0 < unseen.sum() <= np.count_nonzero(alpha) / 2 or failure.fault in STRUCTURAL:
        return 0
    weight = problem.costs / problem.C * ~unseen
    return int(unseen.sum()) if failure.optimal_for(problem.replace(sample_weight=weight)) else 0


def liblinear_would_stop(failure: Failure) -> bool:
    problem, solution = failure.problem, failure.solution
    covered = problem.is_linear and problem.intercept != "free" and problem.C is not None
    if not covered or solution.w is None or solution.alpha is not None or problem.n_rows < FEWEST_ROWS:
        return False

    def gradient(w: Array | float, b: float, margins: Array | float) -> float:
        pull = 2 * problem.costs * problem.y * np.clip(1 - margins, 0, None)
        scaling = problem.lift**0.5
        in_b = b / scaling - scaling * pull.sum() if scaling else 0.0
        return float(np.hypot(np.linalg.norm(w - problem.X.T @ pull), in_b))

    if problem.loss == "squared_hinge":
        smaller_class = min(np.mean(problem.y > 0), np.mean(problem.y < 0))
        limit = PRIMAL_TOL * smaller_class * gradient(0.0, 0.0, 0.0)
        if gradient(solution.w, solution.b, failure.candidate.margins) <= limit:
            return True
    return failure.optimal_for(problem, tol=DUAL_TOL)
