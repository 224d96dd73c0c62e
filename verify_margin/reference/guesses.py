"""Where the proof's multipliers come from. Any guess may be wrong, or absent."""

import math
from collections.abc import Callable

import numpy as np

from .. import progress
from ..arrays import Array, Indices, Matrix, dense, is_sparse
from ..errors import InputError, UndecidedError
from ..problem import Problem
from ..proof.bound import steadied
from ..proof.evaluator import Evaluator
from ..solution import Solution
from .newton import maximise_within
from .textbook import dual, factor, primal


def from_cvxpy(evaluator: Evaluator, rows: Indices | None = None) -> Array | None:
    """CVXPY's multipliers for these rows: from the primal if the kernel is linear, else from the dual."""
    problem = evaluator.problem
    rows = np.flatnonzero(problem.costs) if rows is None else rows
    X, unit = _standard_features(evaluator, rows)
    route: Callable[[Problem], Solution] = primal if problem.is_linear else dual
    try:
        standard = problem.replace(
            X=X,
            y=problem.y[rows],
            C=None if problem.C is None else problem.C * unit * unit,
            kernel="linear",
            sample_weight=None if problem.sample_weight is None else problem.sample_weight[rows],
            intercept_scaling=problem.intercept_scaling / unit,
        )
        answer = route(standard)
    except (InputError, UndecidedError):
        return None
    assert answer.alpha is not None
    assert answer.w is not None
    # An interior point never reaches a bound. Of a multiplier and its slack, the smaller is really 0.
    alpha = np.clip(answer.alpha, 0, standard.upper)
    excess = standard.y * (X @ answer.w + answer.b) + standard.ridge * alpha - 1
    size = np.minimum(standard.upper, alpha.max())
    guess = np.zeros(problem.n_rows)
    guess[rows] = np.where(alpha <= excess * size, 0, np.minimum(alpha / unit / unit, problem.upper[rows]))
    guess[rows] = np.where(standard.upper - alpha <= -excess * size, problem.upper[rows], guess[rows])
    return guess if np.isfinite(guess).all() else None


def from_working_set(evaluator: Evaluator) -> Array | None:
    """For a linear hard margin: CVXPY on a few rows, adding violators until none is left."""
    problem = evaluator.problem
    y, used, batch = problem.y, problem.costs > 0, 2 * problem.n_features + 40
    positive, negative = used & (y > 0), used & (y < 0)
    alpha: Array = positive / positive.sum() + negative / negative.sum()  # w is the difference of the means
    rows = np.zeros(0, dtype=np.intp)
    for done in range(100):
        progress.advance("Solving on a working set", done)
        margins, support = _margins(evaluator, alpha, problem.upper), np.flatnonzero(alpha)
        outside = used.copy()
        outside[rows] = False
        if done and not (margins[outside] < 1 - 1e-9).any():
            break
        worst = [_least(margins, np.flatnonzero(side & outside), batch // 2) for side in (positive, negative)]
        kept = np.union1d(_least(margins, rows, 2 * batch), support) if done else rows
        rows = np.concatenate([kept, *worst])
        guess = from_cvxpy(evaluator, rows)
        if guess is None or not guess.any():
            return from_hulls(evaluator, rows if problem.X.size > 1_000_000 else None)
        alpha = guess
    return alpha


def from_hulls(evaluator: Evaluator, rows: Indices | None = None) -> Array | None:
    """For a hard margin: weights of the nearest points of the two hulls, which may be one point."""
    from scipy.optimize import nnls

    problem = evaluator.problem
    rows = np.flatnonzero(problem.costs > 0) if rows is None else rows
    X, y = dense(_standard_features(evaluator, rows)[0]), problem.y[rows]
    equations = [(X * y[:, None]).T, *([] if problem.intercept == "none" else [y]), np.ones(len(y))]
    matrix = np.vstack(equations)
    guess = np.zeros(problem.n_rows)
    try:
        guess[rows] = nnls(matrix, np.eye(1, len(matrix), len(matrix) - 1)[0], maxiter=30 * len(y))[0]
    except (RuntimeError, ValueError):
        return None
    return guess


def from_newton(evaluator: Evaluator, start: Array | None = None) -> Array | None:
    """Newton's multipliers, from nothing or from a guess."""
    problem = evaluator.problem
    if not evaluator.in_range:
        return None
    alpha = maximise_within(
        evaluator, np.zeros(problem.n_rows), problem.upper, problem.y, problem.ridge, start
    )
    return alpha if np.isfinite(alpha).all() else None


def from_sample(evaluator: Evaluator) -> Array | None:
    """For a tall linear hinge problem: a sample shows which rows are far from the margin and stay put."""
    problem = evaluator.problem
    y, upper = problem.y, problem.upper
    rows = np.union1d(
        np.random.default_rng(0).integers(len(y), size=len(y) // 16),
        [(upper * y).argmax(), (upper * y).argmin()],
    )
    highest = np.zeros(len(y))
    highest[rows] = upper[rows] * len(y) / len(rows)
    alpha = maximise_within(evaluator, np.zeros(len(y)), highest, y, problem.ridge)
    margins = _margins(evaluator, alpha, highest)
    near = np.zeros(len(y), dtype=bool)
    alpha = np.where(margins < 1, upper, 0)
    for doublings in range(4):
        near[_least(np.abs(margins - 1), np.arange(len(y)), len(rows) << doublings)] = True
        alpha = maximise_within(
            evaluator, np.where(near, 0, alpha), np.where(near, upper, alpha), y, problem.ridge
        )
        found = _margins(evaluator, alpha, upper)
        if not (~near & (upper > 0) & ((found < 1) != (alpha > 0))).any():
            return alpha
    return None


def _margins(evaluator: Evaluator, alpha: Array, upper: Array) -> Array:
    """Under the b that suits the free rows."""
    problem = evaluator.problem
    values = steadied(evaluator, alpha, evaluator.expand(alpha * problem.y), upper).values
    free = (alpha > 0) & (alpha < upper)
    b = problem.lift * float(alpha @ problem.y)
    if problem.intercept == "free" and free.any():
        b = float(np.median((problem.y - values)[free]))
    return problem.y * (values + b)


def _standard_features(evaluator: Evaluator, rows: Indices) -> tuple[Matrix, float]:
    """Linear features for these rows, centred and divided by one power of two, and that power."""
    narrow = evaluator.problem.is_linear and evaluator.problem.n_features <= max(len(rows), 50)
    X = evaluator.rows(rows) if narrow else factor(np.nan_to_num(evaluator.block(rows, rows)))
    largest = float(abs(X).max() if is_sparse(X) else np.abs(X).max())
    unit = math.ldexp(0.5, math.frexp(largest)[1])
    return X / unit, unit


def _least(values: Array, rows: Indices, count: int) -> Indices:
    return rows if len(rows) <= count else rows[np.argpartition(values[rows], count)[:count]]
