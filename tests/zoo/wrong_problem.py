"""Solvers that find the exact optimum of some other problem."""

import numpy as np

from tests.zoo import algorithms
from tests.zoo.catalogue import wrong
from tests.zoo.functions import weighted_interior_point
from tests.zoo.linear import ColumnSVM, FixedCostSVM, ListSVM, MatrixSVM, TextbookSVM, ZeroOneSVM
from tests.zoo.named_kernels import OpaqueSVM, PairwiseSVC, PlattSMO


def mean_hinge(X, y, C=1.0):
    """The hinge is averaged, not summed, so it solves C/n."""
    fitted = weighted_interior_point(X, y, C / len(y))
    return fitted["w"], fitted["b"]


class HalfForgotten(ColumnSVM):
    """The objective has ‖w‖²/4, from a ½ applied twice, so it solves 2C."""

    def _upper(self, C, y):
        return super()._upper(2 * C, y)


class CostIgnored(ZeroOneSVM):
    """The box is [0, 1] whatever c is."""

    def _upper(self, C, y):
        return np.ones(len(y))


class CostOnTheNorm(OpaqueSVM):
    """C multiplies the norm, not the loss, so it solves 1/C."""

    def _upper(self, C, y):
        return super()._upper(1 / C, y)


class SquaredSlack(ListSVM):
    """The slacks are squared."""

    def _train(self, X, y, C):
        return super()._train(np.hstack([X, np.eye(len(y)) / np.sqrt(2 * C)]), y, np.inf)


def column_of_ones(X, y, C=1.0):
    """b is the weight of a column of ones, and so is penalised."""
    rows = np.column_stack([X, np.ones(len(y))])
    w = (algorithms.coordinate_descent(rows @ rows.T, y, np.full(len(y), C)) * y) @ rows
    return w[:-1], w[-1]


class KernelPlusOne(MatrixSVM):
    """1 is added to the kernel in place of the constraint Σαy = 0, which penalises b."""

    def _train(self, X, y, C):
        alpha = algorithms.coordinate_descent(X @ X.T + 1, y, self._upper(C, y))
        return alpha, alpha @ y


def through_the_origin(X, y, C=1.0):
    """There is no intercept."""
    alpha = algorithms.coordinate_descent(X @ X.T, y, np.full(len(y), C))
    return {"w": (alpha * y) @ X, "b": 0.0, "alpha": alpha}


class BalanceDropped(TextbookSVM):
    """Σαy = 0 is dropped, so α is that of a plane through the origin."""

    def _multipliers(self, K, y, upper):
        return algorithms.coordinate_descent(K, y, upper)


class LabelsSwapped(ListSVM):
    """The smaller label is encoded as +1, and never decoded."""

    def train(self, observations, classes):
        super().train(observations, [1 if label == min(classes) else -1 for label in classes])


def constraint_sign(X, y, C=1.0):
    """The constraint is passed as yf ≤ −1 + ξ, which negates w and b."""
    fitted = weighted_interior_point(X, -y, C)
    return fitted["w"], fitted["b"]


class WeightsUnused(PairwiseSVC):
    """sample_weight is accepted and never used."""

    def fit(self, X, y, sample_weight=None):
        return super().fit(X, y)


def weights_as_mask(X, y, C=1.0, sample_weight=None):
    """sample_weight only selects rows: every positive weight counts as 1."""
    return weighted_interior_point(X, y, C, None if sample_weight is None else np.asarray(sample_weight) > 0)


class UnsquaredDistance(PairwiseSVC):
    """The RBF kernel uses ‖x − z‖ in place of ‖x − z‖²."""

    def _rbf(self, A, B):
        return np.exp(-self.gamma * np.sqrt(algorithms.squared_distances(A, B)))


class GammaHalved(OpaqueSVM):
    """The RBF kernel keeps the ½ of the sigma form, so gamma is halved."""

    def _distances(self, A, B):
        return super()._distances(A, B) / 2


class SigmaUnsquared(PlattSMO):
    """The Gaussian kernel divides by 2σ in place of 2σ²."""

    def _width(self):
        return 2 * self.sigma


class ConstantDropped(PairwiseSVC):
    """The polynomial kernel leaves out coef0."""

    def _poly(self, A, B):
        return (self.gamma * A @ B.T) ** self.degree


class Standardised(TextbookSVM):
    """Features are standardised for training, and the model is applied to raw ones."""

    def fit(self, X, y):
        spread = np.std(X, axis=0)
        return super().fit((X - np.mean(X, axis=0)) / np.where(spread > 1e-12, spread, 1), y)


class LastRowSkipped(FixedCostSVM):
    """An off-by-one leaves the last row out of training."""

    def _train(self, X, y, C):
        alpha, b = super()._train(X[:-1], y[:-1], C)
        return np.append(alpha, 0), b


WRONG = [
    *wrong("wrong-c", mean_hinge, HalfForgotten, CostIgnored, CostOnTheNorm),
    *wrong("wrong-loss", SquaredSlack),
    *wrong("penalised-intercept", column_of_ones, KernelPlusOne),
    *wrong("no-intercept", through_the_origin, BalanceDropped),
    *wrong("flipped-sign", LabelsSwapped, constraint_sign),
    *wrong("weights-ignored", WeightsUnused, weights_as_mask),
    *wrong("wrong-kernel", UnsquaredDistance, GammaHalved, SigmaUnsquared, ConstantDropped),
    *wrong("wrong-data", Standardised, LastRowSkipped),
]
