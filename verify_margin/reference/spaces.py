"""The linear algebra of a Newton step, in the coordinates that suit the problem.

A function's `state` is its multipliers β, or, for a tall linear problem, w itself. On features of very
different scales, w = Σβx cancels away the digits that matter, so there it is never recomputed from β.
"""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..arrays import (
    Array,
    Indices,
    Matrix,
    append_columns,
    blocks,
    dense,
    group_means,
    is_sparse,
    squared_norms,
    without_empty_columns,
)
from ..dual import Dual
from ..proof.evaluator import Evaluator
from ..threads import spread

MAX_STORED = 2000  # rows of a linear problem's kernel matrix, or features of a tall one
MAX_FACTORED = 3000  # unknowns; a larger sparse system is solved by conjugate gradients


@dataclass(frozen=True)
class Piece:
    """One quadratic piece of the smoothed primal: these rows are free and the others at their bounds."""

    free: Indices
    beta: Array  # every row's multiplier at the current point
    stiffness: Array  # of the free rows: how fast a multiplier falls as f rises, inverted
    aim: Array  # of the free rows: Kβ + stiffness·β when b stays as it is
    surplus: float | None  # Σβ less what it should be; None without that constraint
    pull: float  # what holds b back


class Space(Protocol):
    scale: float  # the size of a kernel value, in the directions that converge last
    base: Array | float  # what rows that cannot move add to f, unless the state holds that

    def state(self, beta: Array) -> Array: ...

    def values(self, state: Array) -> Array: ...

    def inner(self, state: Array, direction: Array, change: Array) -> float:
        """Of two functions; `change` is `values(direction)`."""

    def step(self, state: Array, piece: Piece) -> tuple[Array, float]:
        """To the piece's minimum: the change of the state, and of b."""

    def multipliers(self, state: Array, piece: Piece) -> Array:
        """Those that give this state, which is the piece's minimum. `piece.beta` is near them."""

    def turn(self, gap: Array, free: Indices, groups: Indices, sigma: float) -> Array:
        """Newton's step across this gap between two states, if the free β keep their groups' sums."""

    def sharpest(self, free: int) -> float:
        """The largest σ at which a step keeps enough digits, with so many free rows."""


def space_of(evaluator: Evaluator, variables: Indices, fixed: Array) -> Space:
    """Q on these variables, where the others have the multipliers `fixed`."""
    dual, lift, by_row = evaluator.dual, evaluator.dual.lift, evaluator.by_row
    rows = variables if dual.per_row == 1 else np.unique(variables // dual.per_row)
    index = slice(None) if len(rows) == dual.n_rows else rows
    held, bias = evaluator.expand(fixed) if fixed.any() else None, dual.bias(fixed) if lift else 0.0
    base = (held.values + dual.spread(lift * bias))[variables] if held else 0.0
    width = dual.n_features * dual.n_outputs
    if dual.is_linear and len(variables) > min(2 * width + 50, MAX_STORED):
        X = evaluator.rows(slice(None) if len(variables) == dual.n_variables else variables)
        if lift:
            X = append_columns(X, dual.constant * dual.outputs[variables % dual.per_row])
        if width > MAX_STORED:
            return Wide(X, base)
        w = np.zeros(width) if held is None or held.w is None else held.w
        return Tall(X, np.append(w, dual.constant * bias) if lift else w)
    gram = by_row.gram() if isinstance(index, slice) else by_row.block(rows, rows)
    whole = WholeGram(gram + lift if lift else gram, base)
    return whole if dual.per_row == 1 else Folded(whole, dual, variables, rows)


class _ByMultipliers:
    scale: float

    def values(self, state: Array, rows: Indices | None = None) -> Array:
        raise NotImplementedError

    def block(self, rows: Indices) -> Array:
        raise NotImplementedError

    def solve(self, rows: Indices, diagonal: Array, right: Array) -> Array:
        """(K[rows, rows] + diagonal)⁻¹ right."""
        return _solve(self.block(rows), diagonal, right)

    def turn(self, gap: Array, free: Indices, groups: Indices, sigma: float) -> Array:
        from scipy.sparse.linalg import LinearOperator, cg

        def times(move: Array) -> Array:
            state = np.zeros(len(gap))
            state[free] = _centred(move, groups)
            return _centred(self.values(state, free), groups) + move / sigma

        direction, right = gap.copy(), _centred(self.values(gap, free), groups)
        if len(free) > MAX_FACTORED // 2:
            operator = LinearOperator((len(free),) * 2, times, dtype=np.float64)
            move, unfinished = cg(operator, right, rtol=1e-9, maxiter=500)
        if len(free) <= MAX_FACTORED // 2 or (unfinished and len(free) <= 2 * MAX_FACTORED):
            block = _centred(_centred(self.block(free), groups).T, groups)
            # For conditioning.
            block += self.scale * (groups[:, None] == groups) / np.bincount(groups)[groups]
            move = _solve(block, np.full(len(free), 1 / sigma), right)
        direction[free] -= _centred(move, groups)
        return direction

    def state(self, beta: Array) -> Array:
        return beta

    def inner(self, state: Array, direction: Array, change: Array) -> float:
        return float(state @ change)

    def step(self, state: Array, piece: Piece) -> tuple[Array, float]:
        free, goal, b_step = piece.free, piece.beta.copy(), 0.0
        goal[free] = state[free]  # nearer the answer than `beta`, which magnifies every error by σ
        right = np.ones((len(free), 2))
        right[:, 0] = piece.aim - piece.stiffness * goal[free] - self.values(goal, free)
        move, per_b = self.solve(free, piece.stiffness, right).T
        goal[free] += move
        if piece.surplus is not None:
            b_step = float((piece.surplus + (goal - piece.beta)[free].sum()) / (per_b.sum() + piece.pull))
        goal[free] -= b_step * per_b
        return goal - state, b_step

    def multipliers(self, state: Array, piece: Piece) -> Array:
        beta = piece.beta.copy()
        beta[piece.free] = state[piece.free]
        return beta

    def sharpest(self, free: int) -> float:
        return 1e12 / (self.scale * (free + 10))


class WholeGram(_ByMultipliers):
    def __init__(self, gram: Array, base: Array | float) -> None:
        self.gram, self.base = gram, base
        self.scale = float(gram.diagonal().mean()) or 1.0

    def values(self, state: Array, rows: Indices | None = None) -> Array:
        if rows is not None and (4 * len(rows) < len(state) or len(state) < 200):
            return self.gram[rows] @ state
        parts = spread(lambda part: self.gram[part] @ state, blocks(len(state), len(state), 1 << 21))
        return np.concatenate(list(parts))[slice(None) if rows is None else rows]

    def block(self, rows: Indices) -> Array:
        return self.gram[rows[:, None], rows]


class Folded(_ByMultipliers):
    """Several variables share each row of the kernel matrix."""

    def __init__(self, whole: WholeGram, dual: Dual, variables: Indices, rows: Indices) -> None:
        self.whole, self.dual, self.scale, self.base = whole, dual, whole.scale, whole.base
        self.places = (
            np.searchsorted(rows, variables // dual.per_row) * dual.per_row + variables % dual.per_row
        )

    def values(self, state: Array, rows: Indices | None = None) -> Array:
        beta = np.zeros(len(self.whole.gram) * self.dual.per_row)
        beta[self.places] = state
        values = self.dual.unfold(self.whole.values(self.dual.fold(beta)))
        return values.take(self.places if rows is None else self.places[rows])

    def block(self, rows: Indices) -> Array:
        places = self.places[rows]
        return self.whole.block(places // self.dual.per_row) * self.dual.coupling(places, places)


class Wide(_ByMultipliers):
    def __init__(self, X: Matrix, base: Array | float) -> None:
        self.X, self.base = without_empty_columns(X) if is_sparse(X) else X, base
        self.scale = float(squared_norms(X).mean()) or 1.0

    def values(self, state: Array, rows: Indices | None = None) -> Array:
        return np.asarray((self.X if rows is None else self.X[rows]) @ (self.X.T @ state))

    def block(self, rows: Indices) -> Array:
        Z = self.X[rows]
        return dense(Z @ Z.T)

    def solve(self, rows: Indices, diagonal: Array, right: Array) -> Array:
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import LinearOperator, cg

        Z = self.X[rows]
        if len(rows) <= (300 if is_sparse(Z) else MAX_FACTORED):
            return super().solve(rows, diagonal, right)
        operator = LinearOperator((len(rows),) * 2, lambda v: Z @ (Z.T @ v) + diagonal * v, dtype=np.float64)
        jacobi = diags_array(1 / (squared_norms(Z) + diagonal))
        solved, unfinished = zip(
            *(cg(operator, side, rtol=1e-9, maxiter=500, M=jacobi) for side in right.T), strict=True
        )
        if any(unfinished) and len(rows) <= MAX_FACTORED:
            return super().solve(rows, diagonal, right)
        return np.column_stack(solved)


class Tall:
    base: Array | float = 0.0

    def __init__(self, X: Matrix, held: Array) -> None:
        self.X, self.held = X, held
        squares = squared_norms(X.T) / X.shape[0]
        used = squares[squares > 1e-24 * squares.max()]
        self.scale = float(min(used.sum(), len(used) * np.quantile(used, 0.1))) if len(used) else 1.0

    def state(self, beta: Array) -> Array:
        return np.asarray(self.held + self.X.T @ beta)

    def values(self, state: Array) -> Array:
        return np.asarray(self.X @ state)

    def inner(self, state: Array, direction: Array, change: Array) -> float:
        return float(state @ direction)

    def step(self, state: Array, piece: Piece) -> tuple[Array, float]:
        d = len(state)
        hessian = np.zeros((d + 1, d + 1))  # b is the last unknown
        for part in blocks(len(piece.free), d + 1):
            Z = append_columns(self.X[piece.free[part]], np.ones(part.stop - part.start))
            Z = Z * piece.stiffness[part, None] ** -0.5
            hessian += dense(Z.T @ Z)
        descent = np.append(self.state(piece.beta) - state, piece.surplus or 0.0)
        size = d + (piece.surplus is not None)
        move = _solve(hessian[:size, :size], np.append(np.ones(d), piece.pull)[:size], descent[:size])
        return move[:d], float(move[d:].sum())

    def multipliers(self, state: Array, piece: Piece) -> Array:
        """`piece.beta` has the error of f, magnified by σ. The least change that gives w again removes it."""
        beta, size = piece.beta.copy(), len(state) + (piece.surplus is not None)
        if 0 < len(piece.free) * size <= 1 << 18:
            Z = dense(append_columns(self.X[piece.free], np.ones(len(piece.free))))[:, :size]
            missing = np.append(state - self.state(beta), -(piece.surplus or 0.0))[:size]
            unit = np.abs(Z).max(axis=0) + 1e-300
            beta[piece.free] += np.linalg.lstsq(
                (Z / unit).T, np.where(unit > 1e-300, missing, 0) / unit, rcond=1e-9
            )[0]
        return beta

    def turn(self, gap: Array, free: Indices, groups: Indices, sigma: float) -> Array:
        from scipy.sparse import csr_array

        weights = np.bincount(groups)[groups] ** -0.5
        sums = csr_array(
            (weights, (groups, np.arange(len(free)))), shape=(groups.max(initial=0) + 1, len(free))
        )
        Z = self.X[free]
        means = sums[np.unique(groups)] @ Z
        return _solve(sigma * (_squared(Z) - _squared(means)), np.ones(len(gap)), gap)

    def sharpest(self, free: int) -> float:
        return 1e9 / (self.scale * math.sqrt(free + 10))


def _squared(Z: Matrix) -> Array:
    """ZᵀZ. Unless Z is very sparse, dense products are quicker."""
    n, d = Z.shape
    if 25 * Z.size < n * d:
        return dense(Z.T @ Z)
    parts = (dense(Z[part]) for part in blocks(n, d, 1 << 20))
    return sum((part.T @ part for part in parts), np.zeros((d, d)))


def _centred(values: Array, groups: Indices) -> Array:
    return values - group_means(values, groups)


def _solve(matrix: Array, diagonal: Array, right: Array) -> Array:
    matrix = np.ascontiguousarray(matrix)
    matrix.flat[:: len(matrix) + 1] += diagonal
    try:
        return np.asarray(np.linalg.solve(matrix, right), dtype=np.float64)
    except np.linalg.LinAlgError:
        return np.zeros_like(right)
