"""An answer as a function to be drawn, within a fixed budget of work. No verdict rests on it."""

import math
from functools import cached_property

import numpy as np

from ..arrays import Array, Indices, Matrix, blocks, dense, is_sparse
from ..kernels import Precomputed
from ..problem import Problem
from ..solution import Solution

BUDGET = 1_500_000  # kernel values of short rows for one evaluation, some 10 ms
SHORT = 50  # features


class DrawnFunction:
    def __init__(self, problem: Problem, solution: Solution, margins: Array | None) -> None:
        self.problem, self.b = problem, solution.b
        self.alpha = _sized(solution.alpha, problem.n_rows)
        self._margins = _sized(margins, problem.n_rows)
        self._decision = _sized(solution.decision, problem.n_rows)
        self.w = _sized(solution.w, problem.n_features) if problem.is_linear else None
        if self.w is None and problem.is_linear and self.alpha is not None:
            self.w = problem.X.T @ (self.alpha * problem.y)

    @property
    def norm(self) -> float | None:
        """‖w‖, where it comes cheaply. Under a kernel, ‖w‖² = Σαᵢyᵢ(f(xᵢ) − b)."""
        if self.w is not None:
            return float(np.linalg.norm(self.w))
        if self.alpha is None or self._margins is None:
            return None
        return float(np.sqrt(self.alpha @ (self._margins - self.b * self.problem.y)))

    @cached_property
    def affordable(self) -> float:
        """At how many points the kernel expansion may be evaluated."""
        if self.alpha is None:
            return 0
        X = self.problem.X
        length = X.nnz / X.shape[0] * SHORT if is_sparse(X) else X.shape[1]  # a sparse product is slower
        length = 0 if isinstance(self.problem.kernel, Precomputed) else length
        return BUDGET / (max(1, len(self._support)) * (1 + length / SHORT))

    def at(self, rows: Indices) -> Array | None:
        """f at these training rows, as the judge computed it if that is known."""
        problem = self.problem
        if self._margins is not None:
            return self._margins[rows] * problem.y[rows]
        if self.w is not None:
            return np.asarray(problem.X[rows] @ self.w + self.b)
        if len(rows) > self.affordable:
            return None if self._decision is None else self._decision[rows]
        if isinstance(problem.kernel, Precomputed):
            return dense(problem.X[np.ix_(rows, self._support)]) @ self._coefficients + float(self.b)
        return self.expansion(problem.X[rows])

    def expansion(self, points: Matrix) -> Array:
        """Σαᵢyᵢk(xᵢ, x) + b at each point, or NaN if the kernel refuses one."""
        vectors, values = self.problem.X[self._support], np.full(points.shape[0], self.b)
        try:
            for block in blocks(len(values), len(self._support), 1 << 16) if len(self._support) else []:
                values[block] += self.problem.kernel(points[block], vectors) @ self._coefficients
        except Exception:  # a user's kernel need not be defined between the rows
            values[:] = math.nan
        return values

    @cached_property
    def _support(self) -> Indices:
        assert self.alpha is not None
        return np.flatnonzero(self.alpha != 0)

    @cached_property
    def _coefficients(self) -> Array:
        assert self.alpha is not None
        return self.alpha[self._support] * self.problem.y[self._support]


def _sized(vector: Array | None, size: int) -> Array | None:
    return None if vector is None or len(vector) != size else np.asarray(vector, dtype=np.float64)
