"""The kernel matrix as Newton's method needs it: stored whole, or implied by the rows of a linear problem."""

from typing import Protocol

import numpy as np

from ..arrays import Array, Indices, Matrix, append_columns, blocks, dense, is_sparse, squared_norms
from ..proof.evaluator import Evaluator
from ..threads import spread

MAX_FACTORED = 5000  # unknowns; a larger linear system is solved by conjugate gradients


class Space(Protocol):
    scale: float  # the size of a kernel value

    def apply(self, beta: Array, rows: Indices | None = None) -> Array:
        """Kβ, at all rows or at these."""

    def solve(self, rows: Indices, diagonal: Array, right: Array) -> Array:
        """(K[rows, rows] + diagonal)⁻¹ right."""

    def sharpest(self, free: int) -> float:
        """The largest σ at which `solve` keeps enough digits, with so many free rows."""


def space_of(evaluator: Evaluator, rows: Indices | None = None) -> Space:
    """K + lift, on all rows or on these."""
    problem = evaluator.problem
    count = problem.n_rows if rows is None else len(rows)
    index = slice(None) if rows is None else rows
    if problem.is_linear and count > min(2 * problem.n_features + 50, 2000):
        return Features(evaluator.rows(index), problem.lift)
    gram = evaluator.gram() if rows is None else evaluator.block(rows, rows)
    return Gram(gram + problem.lift if problem.lift else gram)


class Gram:
    def __init__(self, gram: Array) -> None:
        self.gram = gram
        self.scale = float(gram.diagonal().mean()) or 1.0

    def apply(self, beta: Array, rows: Indices | None = None) -> Array:
        if rows is not None and 4 * len(rows) < len(beta):
            return self.gram[rows] @ beta
        parts = spread(lambda part: self.gram[part] @ beta, blocks(len(beta), len(beta), 1 << 21))
        return np.concatenate(list(parts))[slice(None) if rows is None else rows]

    def solve(self, rows: Indices, diagonal: Array, right: Array) -> Array:
        return _solve(self.gram[rows[:, None], rows], diagonal, right)

    def sharpest(self, free: int) -> float:
        return 1e12 / (self.scale * (free + 10))


class Features:
    def __init__(self, X: Matrix, lift: float) -> None:
        if is_sparse(X):
            X = X[:, np.unique(X.indices)]
        if lift:
            X = append_columns(X, np.full(X.shape[0], np.sqrt(lift)))
        self.X = X
        self.scale = float(squared_norms(X).mean()) or 1.0

    def apply(self, beta: Array, rows: Indices | None = None) -> Array:
        return np.asarray((self.X if rows is None else self.X[rows]) @ (self.X.T @ beta))

    def solve(self, rows: Indices, diagonal: Array, right: Array) -> Array:
        Z = self.X[rows]
        if min(Z.shape) > MAX_FACTORED:
            return _iterate(Z, diagonal, right)
        if Z.shape[0] <= Z.shape[1] + 1:
            return _solve(dense(Z @ Z.T), diagonal, right)
        scaled = Z * (1 / diagonal)[:, None]  # Woodbury's identity leaves one unknown for each feature
        w = _solve(dense(Z.T @ scaled), np.ones(Z.shape[1]), scaled.T @ right)
        return np.asarray((right - Z @ w) / diagonal[:, None])

    def sharpest(self, free: int) -> float:
        return (1e12 if free <= self.X.shape[1] + 1 else 1e10) / (self.scale * (free + 10))


def _solve(matrix: Array, diagonal: Array, right: Array) -> Array:
    if not len(matrix):
        return right
    matrix.flat[:: len(matrix) + 1] += diagonal
    try:  # not SciPy's Cholesky: its BLAS has threads of its own, which fight NumPy's for the cores
        return np.asarray(np.linalg.solve(matrix, right), dtype=np.float64)
    except np.linalg.LinAlgError:
        return np.zeros_like(right)


def _iterate(Z: Matrix, diagonal: Array, right: Array) -> Array:
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import LinearOperator, cg

    operator = LinearOperator((len(diagonal),) * 2, lambda v: Z @ (Z.T @ v) + diagonal * v, dtype=np.float64)
    jacobi = diags_array(1 / (squared_norms(Z) + diagonal))
    return np.column_stack([cg(operator, side, rtol=1e-8, maxiter=2000, M=jacobi)[0] for side in right.T])
