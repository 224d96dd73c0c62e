"""Faithful code for slips in the derivation that tutorials pass around."""

import numpy as np

from tests.zoo import algorithms
from tests.zoo.catalogue import wrong
from tests.zoo.linear import NearestPointSVM, TextbookSVM


def alpha_above_one(X, y):
    """The dual demands α ≥ 1 in place of α ≥ 0."""
    import cvxpy as cp

    alpha = cp.Variable(len(y))
    objective = cp.sum(alpha) - cp.sum_squares((X.T * y) @ alpha) / 2
    cp.Problem(cp.Maximize(objective), [y @ alpha == 0, alpha >= 1]).solve(solver="CLARABEL")
    w = (alpha.value * y) @ X
    return {"w": w, "b": -((X[y > 0] @ w).min() + (X[y < 0] @ w).max()) / 2, "alpha": alpha.value}


class InterceptIsTheSum(TextbookSVM):
    """∂L/∂b = 0 is read as b = Σαy in place of Σαy = 0."""

    def _train(self, X, y, C):
        alpha = algorithms.coordinate_descent(X @ X.T, y, self._upper(C, y))
        return alpha, alpha @ y


class MaxKept(TextbookSVM):
    """The dual's sign is flipped, and it is still maximised."""

    def _multipliers(self, K, y, upper):
        low, high = algorithms.box(y, upper)
        beta = (low + high) / 2
        for _ in range(30):
            beta = algorithms.project(beta + K @ beta - y, low, high)
        return np.abs(beta)


def absolute_margin(X, y):
    """The margin is |f|/‖w‖, so a wider gap wins even if it does not part the classes."""
    splits = [y]
    for column in X.T:
        ordered = np.sort(column)
        if ordered[-1] > ordered[0]:
            splits.append(np.where(column > ordered[np.diff(ordered).argmax()], 1, -1))
    best = min((NearestPointSVM().fit(X, split) for split in splits), key=lambda m: m.weights @ m.weights)
    facing = 1 if best.predict(X) @ y >= 0 else -1
    return facing * best.weights, facing * best.bias


def sum_of_margins(X, y):
    """The sum of the margins is maximised in place of the least, so w joins the class means."""
    w = y @ (X - X.mean(axis=0))
    lowest, highest = (X[y > 0] @ w).min(), (X[y < 0] @ w).max()
    half_gap = abs(lowest - highest) / 2 or 1.0
    return w / half_gap, -(lowest + highest) / 2 / half_gap


class LabelsLeftOutOfW(TextbookSVM):
    """w is Σαx in place of Σαyx."""

    def _normal(self, X, y):
        return self.alpha @ X


WRONG = wrong(
    None, alpha_above_one, InterceptIsTheSum, MaxKept, absolute_margin, sum_of_margins, LabelsLeftOutOfW
)
