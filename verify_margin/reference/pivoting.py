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
    support = np.flatnonzero(guess).tolist()
    fewest = len(np.unique(evaluator.dual.group_of[evaluator.dual.free(guess)]))  # one from each group
    if step_cost(evaluator, fewest, len(support)) > budget / 4:
        return None
    free = _independent_free_rows(evaluator, guess)
    if step_cost(evaluator, len(free), len(support)) > budget / 4:
        return None
    beta = {row: rational(float(guess[row])) for row in support}
    _balance(dual, beta, free)
    function = ExactFunction(dual, _nonzero(beta))
    for steps in range(1, 1_000_000):
        budget -= step_cost(evaluator, len(free), len(beta))
        if budget < 0:
            break
        progress.advance("Finishing in exact arithmetic", steps)
        members = dual.by_group(free)
        moving = [some for some in members.values() if len(some) > 1 or not len(dual.floats.groups)]
        if moving:  # a group's only free variable is held by its total
            direction, limit = _direction(function, moving)
            length, blocker = _ratio_test(dual, beta, direction, limit)
            if length is None:
                return Ray(_nonzero(direction))
            for row, change in direction.items():
                beta[row] = beta.get(row, ZERO) + length * change
            function = ExactFunction(dual, _nonzero(beta))
            if blocker is not None:
                free.remove(blocker)
                continue
        violation, row = _worst_violator(function, members)
        if violation <= 0:
            return function
        free.append(row)
    return None


def _worst_violator(function: ExactFunction, free: dict[int, list[int]]) -> tuple[fmpq, int]:
    """A group's multiplier is the score that its free variables share."""
    worst = ZERO, -1
    for group, ((low, rises), (high, falls)) in function.limits.items():
        multiplier = ZERO
        if len(function.dual.floats.groups):
            if low <= high:
                continue
            multiplier = function.scores(free[group][:1])[0] if group in free else high
        worst = max(worst, (low - multiplier, rises), (multiplier - high, falls), key=lambda one: one[0])
    return worst


def step_cost(evaluator: Evaluator, free: int, support: int) -> float:
    """About the seconds that one step takes. It counts work, so that the outcome never depends on a clock."""
    dual = evaluator.dual
    width = min(dual.n_features, evaluator.by_row.terms * support)
    entries = support * width if dual.is_linear else dual.n_rows * (support * 3 + width)
    length = 1 if dual.is_linear else max(1, bits(dual.X) * getattr(dual.kernel, "degree", 1) / 1000)
    entries += dual.n_variables * (len(dual.groups) > 2)  # each group has its own extremes
    return 2e-4 + (2e-7 * free**3 + 2e-6 * entries) * length + 2e-9 * dual.n_rows * evaluator.by_row.terms


def _direction(function: ExactFunction, groups: list[list[int]]) -> tuple[Multipliers, fmpq | None]:
    """Newton's direction on these groups of free variables, and its length: 1, or None if it is flat."""
    dual, free = function.dual, [variable for group in groups for variable in group]
    size, rows, gradient = len(free), dual.hessian(free), function.scores(free)
    if len(dual.floats.groups):
        sums = [[fmpq(int(other is group)) for other in groups for _ in other] for group in groups]
        rows = [[*row, *border] for row, *border in zip(rows, *sums, strict=True)]
        rows += [[*border, *[ZERO] * len(sums)] for border in sums]
        gradient += [ZERO] * len(sums)
    matrix = fmpq_mat(rows)
    try:
        solution = matrix.solve(column(gradient)).entries()
        return dict(zip(free, solution, strict=False)), fmpq(1)
    except ZeroDivisionError:
        basis, _ = matrix.numer_denom()[0].nullspace()
        flat = [fmpq(basis[index, 0]) for index in range(size)]
        sign = 1 if sum((p * g for p, g in zip(flat, gradient, strict=False)), ZERO) >= 0 else -1
        return {row: sign * p for row, p in zip(free, flat, strict=True)}, None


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
    groups = np.unique(dual.group_of[free])
    most = (dual.n_features + 1) * dual.n_outputs + len(groups)
    if dual.is_linear and not dual.ridge.any() and most < len(free) < 5000:
        from scipy.linalg import qr

        rows = dense(evaluator.rows(free))
        constants = dual.group_of[free, None] == groups, dual.outputs[free % dual.per_row] * bool(dual.lift)
        rows = np.column_stack([rows / (np.abs(rows).max(axis=0) + 1e-300), *constants])
        triangle, order = qr((rows * (room[free] / room.max())[:, None]).T, mode="r", pivoting=True)
        pivots = np.abs(triangle.diagonal())
        free = free[order[: int((pivots > 1e-13 * pivots[0]).sum())]]
    return [int(row) for row in free]


def _balance(dual: ExactDual, beta: Multipliers, free: list[int]) -> None:
    """Give each group its total exactly. Free multipliers go first, and only a total makes one grow."""
    largest_first = dual.by_group([*sorted(free, key=lambda row: -abs(beta[row])), *beta])
    for group, excess in dual.excess(beta).items():
        grows = dual.totals.get(group, ZERO) * excess < 0
        for row in [*largest_first.get(group, []), *(dual.floats.groups[group].tolist() if grows else [])]:
            value = beta.get(row, ZERO)
            room = value - (dual.box(row)[excess < 0] or ZERO) if grows else value
            if room * excess > 0:
                taken = excess if abs(excess) < abs(room) else room
                beta[row], excess = value - taken, excess - taken


def _nonzero(beta: Multipliers) -> Multipliers:
    return {row: value for row, value in beta.items() if value}
