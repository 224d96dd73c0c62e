"""Where the proof's multipliers come from. Any guess may be wrong, or absent."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .. import progress
from ..arrays import Array, Indices, Matrix, dense
from ..dual import Dual
from ..errors import UndecidedError
from ..proof.bound import steadied
from ..proof.evaluator import Evaluator
from .multipliers import GOAL, maximise_within, power_of_two
from .textbook import factor, run

SMALL_ROWS = 300


def in_turn(evaluator: Evaluator) -> Iterator[Array | None]:
    """CVXPY first wherever it is quick. On a large soft margin Newton's method is many times quicker."""
    dual = evaluator.dual
    n, hard = dual.n_variables, dual.is_hard
    width = min(dual.n_rows, dual.n_features if dual.is_linear else n) * dual.n_outputs
    small = n * width <= 5000 and n <= SMALL_ROWS
    tall = dual.is_margin and n > max(30_000, 500 * width)
    # In one class every row starts alike, so Newton's method would factor the whole kernel matrix.
    crowded = dual.share and dual.per_row == 1 and not dual.is_linear and n > 2000
    if small:
        yield from_cvxpy(evaluator)
    elif hard and dual.is_linear and dual.n_features <= 100:
        yield from_working_set(evaluator)
    elif (tall or crowded) and np.isfinite(dual.upper).all() and evaluator.in_range:
        yield from_sample(evaluator)
    if hard and small:
        yield from_hulls(evaluator)
    yield from_newton(evaluator)
    if not small and n * width <= 1_000_000:
        yield from_cvxpy(evaluator)
    if hard and not small and n * width <= 50_000_000:
        yield from_hulls(evaluator)


def from_cvxpy(evaluator: Evaluator, rows: Indices | None = None) -> Array | None:
    """CVXPY's multipliers for these variables, from the dual's primal on standardised features."""
    import cvxpy as cp

    dual = evaluator.dual
    rows = np.flatnonzero(dual.used) if rows is None else rows
    X, unit = _standard_features(evaluator, rows)
    scale = power_of_two(dual.unit)  # of f
    sign, upper, ridge = (
        dual.sign[rows],
        dual.upper[rows] * unit * unit / scale,
        dual.ridge[rows] / unit / unit,
    )
    w = cp.Variable(X.shape[1])
    f, objective = X @ w, cp.sum_squares(w) / 2
    if dual.constant:
        b = cp.Variable(dual.n_outputs)
        f, objective = (
            f + dual.outputs[rows % dual.per_row] @ b * (dual.constant / unit),
            objective + cp.sum_squares(b) / 2,
        )
    if len(dual.groups):
        multipliers = cp.Variable(len(dual.groups))
        f += multipliers[dual.group_of[rows]] if len(dual.groups) > 1 else multipliers
        if dual.share:
            objective += (dual.totals * unit * unit / scale) @ multipliers
    excess = cp.multiply(sign, f - (dual.target[rows] - dual.level) / scale)
    if not dual.is_hard:
        slack = cp.Variable(len(rows), nonneg=True)
        objective += (0.5 / ridge) @ cp.square(slack) if ridge.all() else upper @ slack
    margins = (excess if dual.is_hard else excess + slack) >= 0
    try:
        run(cp.Problem(cp.Minimize(objective), [margins]))
    except UndecidedError, ValueError:  # the latter for numbers that overflowed
        return None
    # An interior point never reaches a bound. Of a multiplier and its slack, the smaller is really 0.
    alpha = np.clip(margins.dual_value, 0, upper)
    beyond = (excess.value + ridge * alpha) * np.minimum(upper, alpha.max())
    exact = np.where(alpha <= beyond, 0, np.minimum(alpha / unit / unit * scale, dual.upper[rows]))
    guess = np.zeros(dual.n_variables)
    guess[rows] = sign * np.where(upper - alpha <= -beyond, dual.upper[rows], exact)
    return guess if np.isfinite(guess).all() else None


def from_working_set(evaluator: Evaluator) -> Array | None:
    """For a linear hard margin: CVXPY on a few rows, adding violators until none is left."""
    dual = evaluator.dual
    batch, sides = 2 * dual.n_features + 40, (dual.high > 0, dual.low < 0)
    beta: Array = sides[0] / sides[0].sum() - sides[1] / sides[1].sum()  # w is the difference of the means
    rows = np.zeros(0, dtype=np.intp)
    for done in range(100):
        progress.advance("Solving on a working set", done)
        excess, outside = _excess(evaluator, beta, dual), dual.used.copy()
        outside[rows] = False
        if done and not (excess[outside] < -1e-9).any():
            break
        worst = [_least(excess, np.flatnonzero(side & outside), batch // 2) for side in sides]
        kept = np.union1d(_least(excess, rows, 2 * batch), np.flatnonzero(beta)) if done else rows
        rows = np.concatenate([kept, *worst])
        guess = from_cvxpy(evaluator, rows)
        if guess is None or not guess.any():
            return from_hulls(evaluator, rows if dual.X.size > 1_000_000 else None)
        beta = guess
    return beta


def from_hulls(evaluator: Evaluator, rows: Indices | None = None) -> Array | None:
    """For a hard margin: weights of the nearest points of the two hulls, which may be one point."""
    from scipy.optimize import nnls

    dual = evaluator.dual
    rows = np.flatnonzero(dual.used) if rows is None else rows
    X, sign = dense(_standard_features(evaluator, rows)[0]), dual.sign[rows]
    matrix = sign * np.vstack(
        [X.T, *[np.ones(len(rows))] * bool(dual.balanced or dual.lift), dual.target[rows]]
    )
    guess = np.zeros(dual.n_variables)
    try:
        guess[rows] = (
            sign * nnls(matrix, np.eye(1, len(matrix), len(matrix) - 1)[0], maxiter=30 * len(rows))[0]
        )
    except RuntimeError, ValueError:
        return None
    return guess


def most_mixed(evaluator: Evaluator) -> Indices:
    """Under an RBF kernel: the few rows around the place where both classes are densest."""
    dual, rows = evaluator.dual, np.flatnonzero(evaluator.dual.used)
    near = evaluator.block(rows[:: 1 + len(rows) // SMALL_ROWS], rows)
    sides = dual.sign[rows] > 0, dual.sign[rows] < 0
    narrow = near**16  # a kernel a quarter as wide
    densest = near[np.minimum(*(narrow @ side for side in sides)).argmax()]
    return rows[_least(-densest, np.arange(len(rows)), SMALL_ROWS)]


def from_newton(evaluator: Evaluator, start: Array | None = None, spare: float = 0.0) -> Array | None:
    """Newton's multipliers, from nothing or from a guess, with each target to be cleared by `spare`."""
    dual = evaluator.dual
    if not evaluator.in_range:
        return None
    target = dual.target - dual.level + dual.sign * spare
    goal = GOAL if start is None else GOAL / 1000
    beta = maximise_within(evaluator, dual.low, dual.high, target, dual.ridge, start, goal)
    return beta if np.isfinite(beta).all() else None


def from_sample(evaluator: Evaluator) -> Array | None:
    """For many rows with a box: a sample shows which rows are far from the margin."""
    dual = evaluator.dual
    n = dual.n_rows
    rows = np.union1d(
        np.random.default_rng(0).integers(n, size=n // 16), [dual.high.argmax(), dual.low.argmin()]
    )
    upper = np.zeros(n)
    upper[rows] = dual.upper[rows] * n / len(rows)
    sample = replace(dual, upper=upper)
    beta = maximise_within(evaluator, sample.low, sample.high, dual.target, dual.ridge)
    excess = _excess(evaluator, beta, sample)
    beta, near = np.where(excess < 0, dual.sign * dual.upper, 0), np.zeros(n, dtype=bool)
    for doublings in range(4):
        near[_least(np.abs(excess), np.arange(n), len(rows) << doublings)] = True
        low, high = np.where(near, dual.low, beta), np.where(near, dual.high, beta)
        beta = maximise_within(evaluator, low, high, dual.target, dual.ridge)
        after = _excess(evaluator, beta, dual)
        if not len(wrong := np.flatnonzero(~near & dual.used & ((after < 0) != (beta != 0)))):
            return beta
        near[_least(-np.abs(after), wrong, len(rows))] = True
    return None


def _excess(evaluator: Evaluator, beta: Array, dual: Dual) -> Array:
    """How far beyond its margin each row is."""
    values = steadied(evaluator, beta, evaluator.expand(beta), dual.free(beta)).values
    return dual.sign * (values + float(dual.intercept(beta, values)) - dual.target)


def _standard_features(evaluator: Evaluator, variables: Indices) -> tuple[Matrix, float]:
    """Linear features for these variables, centred and divided by one power of two, and that power."""
    dual, features = evaluator.dual, None
    if not (dual.is_linear and dual.n_features <= max(len(variables), 50)):
        rows = np.unique(variables // dual.per_row)
        features = factor(np.nan_to_num(evaluator.by_row.block(rows, rows)))
        variables = np.searchsorted(rows, variables // dual.per_row) * dual.per_row + variables % dual.per_row
    X = evaluator.rows(variables, features)
    unit = power_of_two(float(abs(X).max()))
    return X / unit, unit


def _least(values: Array, rows: Indices, count: int) -> Indices:
    return rows if len(rows) <= count else rows[np.argpartition(values[rows], count)[:count]]
