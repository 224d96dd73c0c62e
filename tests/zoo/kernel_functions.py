"""Right SVMs that are handed one of this module's kernels, a function of two rows."""

import numpy as np

from tests.zoo.algorithms import DualSteps


def linear_kernel(x, z):
    return np.dot(x, z)


def polynomial_kernel(x, z, p=2):
    return (1 + np.dot(x, z)) ** p


def gaussian_kernel(x, z, sigma=2.0):
    difference = x - z
    return np.exp(-np.dot(difference, difference) / (2 * sigma**2))


def tabulate(kernel, A, B):
    rows = list(B)
    return np.array([[kernel(a, b) for b in rows] for a in A])


class SupportOnlySVM(DualSteps):
    """Keeps α for support vectors only, without their indices. C=None is a hard margin."""

    def __init__(self, kernel=linear_kernel, C=None):
        self.kernel, self.C = kernel, C

    def _gram(self, A, B):
        return tabulate(self.kernel, A, B)

    def _is_support(self, alpha):
        return alpha > 0

    def fit(self, X, y):
        alpha, self.b = self._train(X, y, np.inf if self.C is None else self.C)
        kept = self._is_support(alpha)
        self.a, self.sv, self.sv_y = alpha[kept], X[kept], y[kept]
        self.w = (self.a * self.sv_y) @ self.sv if self.kernel is linear_kernel else None

    def project(self, X):
        return self._gram(X, self.sv) @ (self.a * self.sv_y) + self.b

    def predict(self, X):
        return np.sign(self.project(X))


class Trainer(DualSteps):
    """Keeps nothing itself: `train` returns a separate predictor."""

    def __init__(self, kernel, c):
        self._kernel, self._c = kernel, c

    def _gram(self, A, B):
        return tabulate(self._kernel, A, B)

    def train(self, X, y):
        alpha, bias = self._train(X, y, self._c)
        return Predictor(self._kernel, bias, alpha[alpha > 0], X[alpha > 0], y[alpha > 0])


class Predictor:
    def __init__(self, kernel, bias, alphas, vectors, labels):
        self.kernel, self.bias, self.alphas = kernel, bias, alphas
        self.support_vectors, self.support_labels = vectors, labels

    def predict(self, x):
        """The label of one row."""
        terms = zip(self.alphas, self.support_labels, self.support_vectors, strict=True)
        return np.sign(self.bias + sum(a * y * self.kernel(vector, x) for a, y, vector in terms)).item()
