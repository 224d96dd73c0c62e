"""From a guess to the exact optimum: an active-set method on the dual, in rationals.

The free rows are moved to their best values while all others stay put; a row that meets a bound stops
being free, and the worst violator joins. On a hard margin this is Wolfe's nearest-point method. The dual
rises with every step, and a direction in which it rises for ever shows that the classes overlap.
"""

from dataclasses import dataclass

import numpy as np
from flint import fmpq, fmpq_mat

from .. import progress
from ..arrays import Array, dense
from ..proof.evaluator import Evaluator
from ..proof.exact import ZERO, ExactDual, ExactFunction, Multipliers, bits, column, rational


@dataclass(frozen=True)
class Ray:
    direction: Multipliers


def pivot(dual: ExactDual, evaluator: Evaluator, guess: Array, budget: float) -> ExactFunction | Ray | None:
    """The optimum, or a ray, or None if the work would pass `budget` (see `step_cost`)."""
    balanced = dual.floats.balanced
    free = _independent_free_rows(evaluator, guess)
    support = np.flatnonzero(guess).tolist()
    if step_cost(evaluator, len(free), len(support)) > budget / 4:
        return None
    beta = {row: rational(float(guess[row])) for row in support}
    if balanced:
        _balance(beta, free)
    function = ExactFunction(dual, _nonzero(beta))
    for steps in range(1, 1_000_000):
        budget -= step_cost(evaluator, len(free), len(beta))
        if budget < 0:
            break
        progress.advance("Finishing in exact arithmetic", steps)
        b = dual.lift * function.total
        if free:
            direction, b, limit = _direction(function, free)
            length, blocker = _ratio_test(dual, beta, direction, limit)
            if length is None:
                return Ray(_nonzero(direction))
            for row, change in direction.items():
                beta[row] = beta.get(row, ZERO) + length * change
            function = ExactFunction(dual, _nonzero(beta))
            if blocker is not None:
                free.remove(blocker)
                continue
        (low, low_row), (high, high_row) = function.limits()
        if not balanced:
            b = dual.lift * function.total
        elif not free:
            b = high
        if low <= b <= high:
            return function
        free.append(low_row if low - b >= b - high else high_row)
    return None


def step_cost(evaluator: Evaluator, free: int, support: int) -> float:
    """About the seconds that one step takes. It counts work, so that the outcome never depends on a clock."""
    dual = evaluator.dual
    width = min(dual.n_features, evaluator.terms * support)
    entries = support * width if dual.is_linear else dual.n_rows * (support * 3 + width)
    length = 1 if dual.is_linear else max(1, bits(dual.X) * getattr(dual.kernel, "degree", 1) / 1000)
    return 2e-4 + (2e-7 * free**3 + 2e-6 * entries) * length + 2e-9 * dual.n_rows * evaluator.terms


def _direction(function: ExactFunction, free: list[int]) -> tuple[Multipliers, fmpq, fmpq | None]:
    """Newton's direction on the free rows, the b at its end, and its length: 1, or None if it is flat."""
    dual, size = function.dual, len(free)
    gradient = [value - dual.lift * function.total for value in function.scores(free)]
    rows = [[value + dual.lift for value in row] for row in dual.block(free, free).tolist()]
    for index, row in enumerate(free):
        rows[index][index] += dual.ridge(row)
    if dual.floats.balanced:
        rows = [[*row, fmpq(1)] for row in rows] + [[*[fmpq(1)] * size, ZERO]]
        gradient.append(ZERO)
    matrix = fmpq_mat(rows)
    try:
        solution = matrix.solve(column(gradient)).entries()
        return dict(zip(free, solution, strict=False)), solution[-1], fmpq(1)
    except ZeroDivisionError:
        basis, _ = matrix.numer_denom()[0].nullspace()
        flat = [fmpq(basis[index, 0]) for index in range(size)]
        sign = 1 if sum((p * g for p, g in zip(flat, gradient, strict=False)), ZERO) >= 0 else -1
        return {row: sign * p for row, p in zip(free, flat, strict=True)}, ZERO, None


def _ratio_test(
    dual: ExactDual, beta: Multipliers, direction: Multipliers, length: fmpq | None
) -> tuple[fmpq | None, int | None]:
    """How far to go, and the row whose bound stops the step."""
    blocker = None
    for row, change in sorted(_nonzero(direction).items()):
        bound = dual.box(row)[change > 0]
        if bound is not None:
            room = (bound - beta.get(row, ZERO)) / change
            if length is None or room < length:
                length, blocker = room, row
    return length, blocker


def _independent_free_rows(evaluator: Evaluator, guess: Array) -> list[int]:
    """The rows strictly inside their bounds; of more than can be independent, those furthest inside."""
    dual = evaluator.dual
    room = np.minimum(guess - dual.low, dual.high - guess)
    free = np.flatnonzero(room > 0)
    if dual.is_linear and not dual.ridge.any() and dual.n_features + 2 < len(free) < 5000:
        from scipy.linalg import qr

        rows = dense(evaluator.rows(free))
        rows = np.column_stack([rows / (np.abs(rows).max(axis=0) + 1e-300), np.ones(len(free))])
        triangle, order = qr((rows * (room[free] / room.max())[:, None]).T, mode="r", pivoting=True)
        pivots = np.abs(triangle.diagonal())
        free = free[order[: int((pivots > 1e-13 * pivots[0]).sum())]]
    return [int(row) for row in free]


def _balance(beta: Multipliers, free: list[int]) -> None:
    """Make Σβ exactly 0 by shrinking multipliers of the heavier class, the free ones first."""
    excess = sum(beta.values(), ZERO)
    for row in [*sorted(free, key=lambda row: -abs(beta[row])), *beta]:
        if beta[row] * excess > 0:
            taken = excess if abs(excess) < abs(beta[row]) else beta[row]
            beta[row] -= taken
            excess -= taken


def _nonzero(beta: Multipliers) -> Multipliers:
    return {row: value for row, value in beta.items() if value}
