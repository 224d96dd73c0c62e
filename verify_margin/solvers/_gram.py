"""The kernel matrix K, never held whole."""

import numpy as np

from ..arrays import Array, Indices, blocks
from ..problem import Problem


class Gram:
    def __init__(self, problem: Problem, centre: bool) -> None:
        self.problem = problem
        self.X = problem.X
        self.centre = np.zeros(problem.n_features)
        if centre and problem.is_linear and isinstance(self.X, np.ndarray):
            self.centre = self.X[problem.upper > 0].mean(axis=0)
            self.X = self.X - self.centre

    def block(self, rows: Indices) -> Array:
        if self.problem.is_linear:
            return self.problem.kernel(self.X[rows], self.X[rows])
        return np.array(self.problem.gram(rows, rows), order="C")

    def times(self, vector: Array) -> Array:
        if self.problem.is_linear:
            return np.asarray(self.X @ (vector @ self.X))
        rows, total = np.flatnonzero(vector), np.zeros(len(vector))
        for part in blocks(len(rows), len(vector)):
            total += vector[rows[part]] @ self.problem.gram(rows[part])
        return total
