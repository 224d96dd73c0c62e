"""The oracle's problems, and their optima from CVXPY's primal. Nothing here uses verify_margin."""

import itertools
from dataclasses import dataclass
from functools import cache, cached_property

import cvxpy as cp
import numpy as np

SHAPES = ["overlapping", "separable", "duplicates", "grid", "both classes"]


@dataclass
class Problem:
    shape: str
    X: np.ndarray
    y: np.ndarray
    points: np.ndarray  # the rows, then fresh points
    C: float
    kernel: str
    gamma: float
    intercept: bool
    separable: bool

    def __str__(self):
        return f"{self.shape}, {len(self.X)} × {self.X.shape[1]}, C = {self.C:g}, {self.kernel}"

    @cached_property
    def gram(self):
        """k(point, row)"""
        if self.kernel == "linear":
            return self.points @ self.X.T
        return np.exp(-self.gamma * ((self.points[:, None] - self.X) ** 2).sum(axis=2))

    @cached_property
    def optimum(self):
        """(α, f without b at the points, the least optimal b, the greatest)"""
        n, features = len(self.y), self.X
        if self.kernel != "linear":
            values, vectors = np.linalg.eigh(self.gram[:n])
            features = vectors * np.sqrt(values.clip(0))
        w, b, slack = cp.Variable(features.shape[1]), cp.Variable(), cp.Variable(n, nonneg=True)
        margins = cp.multiply(self.y, features @ w + (b if self.intercept else 0)) >= 1 - slack
        primal = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + self.C * cp.sum(slack)), [margins])
        primal.solve(cp.CLARABEL, tol_gap_abs=1e-12, tol_gap_rel=1e-12, tol_feas=1e-12)
        f = self.gram @ (margins.dual_value * self.y)
        # The loss's slope in b starts at minus the number of positive rows, and rises by 1 at each kink.
        kinks, positives = np.sort(self.y - f[:n]), (self.y > 0).sum()
        low, high = kinks[positives - 1 : positives + 1] if self.intercept else (0, 0)
        return margins.dual_value, f, low, high


def rows(rng, shape, n, d, separable):
    y = rng.permutation([1.0, -1.0, *rng.choice([1.0, -1.0], n - 2, p=rng.permutation([0.35, 0.65]))])
    X, direction = rng.normal(size=(n, d)), rng.normal(size=d)
    direction /= np.linalg.norm(direction)
    if shape == "grid":  # whole numbers, so that there are ties
        X, direction = X.round(), np.eye(d)[0]
    if separable:
        side = X @ direction
        X += np.outer(y * (abs(side) + (1 if shape == "grid" else 0.3)) - side, direction)
    elif shape != "grid":
        X += 0.7 * np.outer(y, direction)
    X += rng.integers(-2, 3, size=d) * rng.integers(2)  # half of the problems lie off the origin
    if shape == "duplicates" and n > 3:
        copies = rng.integers(n, size=n // 3)
        X, y = np.vstack([X, X[copies]]), np.append(y, y[copies])
    if shape == "both classes":
        X, y = np.vstack([X, X[0]]), np.append(y, -y[0])
    return X, y


@cache
def problems(count, costs, kernels, intercept, perceptron):
    """Three ordinary problems, then varied ones of 2 to 60 rows."""
    rng, found = np.random.default_rng(0), []
    for k, shape in zip(range(count), itertools.cycle(SHAPES)):
        n, d, C = rng.choice([2, 3, 4, 6, 10, 20, 45]), rng.choice([1, 2, 3, 5]), costs[k % len(costs)]
        if k < 3:
            n, d, C = 12, 2, 1.0
        # A perceptron gets a few problems that cannot be separated, on which it must only end.
        separable = shape == "separable" or (perceptron and shape != "both classes")
        if perceptron and not separable:
            n = min(n, 4)
        X, y = rows(rng, shape, n, d, separable)
        points = np.vstack([X, rng.uniform(X.min(axis=0) - 1, X.max(axis=0) + 1, size=(50, d))])
        kernel, gamma = kernels[k % len(kernels)], float(rng.choice([0.1, 0.5, 2]))
        name = shape if shape != "overlapping" or not separable else "separable"
        found.append(Problem(name, X, y, points, C, kernel, gamma, intercept, separable))
    return found
