"""A right SVM that is handed one of this module's kernel factories, and calls it with its settings."""

import numpy as np

from tests.zoo.algorithms import DualSteps


def linear_kernel(**_):
    return lambda x, z: np.inner(x, z)


def polynomial_kernel(power, coef, **_):
    return lambda x, z: (np.inner(x, z) + coef) ** power


def rbf_kernel(gamma, **_):
    return lambda x, z: np.exp(-gamma * ((x - z) ** 2).sum(axis=-1))


class FactorySVM(DualSteps):
    """No w, and α for support vectors only. The default kernel is the RBF."""

    def __init__(self, C=1, kernel=rbf_kernel, power=2, gamma=0.5, coef=1):
        self.C, self.kernel, self.power, self.gamma, self.coef = C, kernel, power, gamma, coef

    def _gram(self, A, B):
        kernel = self.kernel(power=self.power, gamma=self.gamma, coef=self.coef)
        return np.array([kernel(row, B) for row in A])

    def fit(self, X, y):
        alpha, self.intercept = self._train(X, y, self.C)
        kept = alpha > 0
        self.lagr_multipliers = alpha[kept]
        self.support_vectors, self.support_vector_labels = X[kept], y[kept]

    def predict(self, X):
        signed = self.lagr_multipliers * self.support_vector_labels
        return np.sign(self._gram(X, self.support_vectors) @ signed + self.intercept)
