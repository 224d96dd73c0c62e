"""Solvers that are right on ordinary data and break on a rare shape."""

import sys

import numpy as np

from tests.zoo import algorithms
from tests.zoo.catalogue import wrong
from tests.zoo.functions import weighted_interior_point
from tests.zoo.linear import ColumnSVM, FixedCostSVM, ListSVM, MatrixSVM, NearestPointSVM, TextbookSVM
from tests.zoo.named_kernels import PairwiseSVC


class TwoRowsUntrained(MatrixSVM):
    """The step budget is 100·n·(n − 2), so two rows get no step."""

    def _multipliers(self, K, y, upper):
        return algorithms.smo(K, y, upper, max_steps=100 * len(y) * (len(y) - 2))


class OneFeatureSqueezed(TextbookSVM):
    """np.squeeze turns one feature into a vector, and the Gram matrix into a number."""

    def _gram(self, A, B):
        return np.squeeze(A) @ np.squeeze(B).T


class WideDataTruncated(TextbookSVM):
    """w is filled in a loop bounded by the rows, so it ends in zeros with more features than rows."""

    def _normal(self, X, y):
        w = np.zeros(X.shape[1])
        for j, column in zip(range(len(X)), X.T, strict=False):
            w[j] = (self.alpha * y) @ column
        return w


def wide_data_transposed(X, y, C=1.0):
    """X is taken to be transposed when it has more features than rows."""
    return weighted_interior_point(X.T if X.shape[1] > X.shape[0] else X, y, C)


class DuplicatesDropped(ListSVM):
    """Repeated rows are dropped, and their cost with them."""

    def train(self, observations, classes):
        table = np.unique(np.column_stack([observations, classes]), axis=0)
        super().train(table[:, :-1], table[:, -1])


class HangsOnTwins(FixedCostSVM):
    """A pair with no curvature is skipped and then picked again: a hang on conflicting duplicates."""

    def _multipliers(self, K, y, upper):
        low, high = algorithms.box(y, upper)
        beta = np.zeros(len(y))
        while True:
            i, j, violation = algorithms.worst_pair(y - K @ beta, beta, low, high)
            if not violation > 1e-6:
                return np.abs(beta)
            if K[i, i] + K[j, j] - 2 * K[i, j] <= 1e-12:
                continue
            beta = y * algorithms.smo(K, y, upper, max_steps=1, settle_every=1, start=beta * y)


class ExitsOnSingularKernel(ColumnSVM):
    """It calls sys.exit when two rows coincide."""

    def _train(self, X, y, C):
        if len(np.unique(X, axis=0)) < len(X):
            sys.exit("singular kernel matrix: remove the repeated rows")
        return super()._train(X, y, C)


class LoneRowSqueezed(NearestPointSVM):
    """A class's indices are squeezed, so a lone row loses its axis: a crash, or a wrong plane."""

    def _split(self, X, y):
        return X[np.argwhere(y > 0).squeeze()], X[np.argwhere(y <= 0).squeeze()]


class LoneRowVariance(TextbookSVM):
    """A jitter is scaled by the classes' sample variance, which is NaN for a lone row."""

    def _train(self, X, y, C):
        jitter = 1e-12 * sum(X[y == label].var(axis=0, ddof=1).sum() for label in (-1, 1))
        K, upper = X @ X.T + jitter * np.eye(len(y)), self._upper(C, y)
        alpha = self._multipliers(K, y, upper)
        return alpha, self._intercept(y - K @ (alpha * y), y, alpha, upper)


class SortedLabelsLookConstant(PairwiseSVC):
    """A one-class shortcut reads only the first eight labels, so sorted labels give a constant model."""

    def _train(self, X, y, C):
        if (y[:8] == y[0]).all():
            return np.zeros(len(y)), y[0]
        return super()._train(X, y, C)


WRONG = [
    *wrong("crash", OneFeatureSqueezed, wide_data_transposed, ExitsOnSingularKernel),
    *wrong("timeout", HangsOnTwins),
    *wrong("not-finite", LoneRowVariance),
    *wrong("wrong-data", DuplicatesDropped),
    *wrong(None, TwoRowsUntrained, WideDataTruncated, LoneRowSqueezed, SortedLabelsLookConstant),
]
