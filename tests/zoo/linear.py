"""Right linear SVMs, as classes."""

import numpy as np

from tests.zoo import algorithms
from tests.zoo.algorithms import DualSteps


class TextbookSVM(DualSteps):
    """The plainest interface: C, w, b and one α for each row."""

    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        self.alpha, self.b = self._train(X, y, self.C)
        self.w = self._normal(X, y)
        return self

    def _normal(self, X, y):
        return (self.alpha * y) @ X

    def predict(self, X):
        return np.where(np.asarray(X) @ self.w + self.b >= 0, 1, -1)


class CvxpyDualSVM(TextbookSVM):
    """The dual in CVXPY. b is the multiplier of Σαy = 0."""

    def _train(self, X, y, C):
        import cvxpy as cp

        alpha = cp.Variable(len(y))
        balance = y @ alpha == 0
        objective = cp.sum(alpha) - cp.sum_squares((X.T * y) @ alpha) / 2
        cp.Problem(cp.Maximize(objective), [balance, alpha >= 0, alpha <= C]).solve(**algorithms.CLARABEL)
        return alpha.value, float(balance.dual_value)


class ColumnSVM(DualSteps):
    """Accelerated gradient. Every vector is a column, and there is no predict."""

    def __init__(self, cost=1.0):
        self.cost = cost

    def _multipliers(self, K, y, upper):
        return algorithms.accelerated_gradient(K, y, upper)

    def fit(self, X, y):
        y = y.reshape(-1, 1)
        alpha, b = self._train(X, y[:, 0], self.cost)
        self.alphas = alpha.reshape(-1, 1)
        self.W = X.T @ (self.alphas * y)
        self.offset = np.array([b])

    def decision_function(self, X):
        return X @ self.W + self.offset


class ListSVM(DualSteps):
    """Keeps plain lists, shows no α and predicts one row at a time."""

    def __init__(self, regularization=1.0):
        self.regularization = regularization
        self.weights, self.bias = [], 0.0

    def train(self, observations, classes):
        X, y = np.array(observations, dtype=float), np.array(classes, dtype=float)
        alpha, b = self._train(X, y, self.regularization)
        self.weights, self.bias = ((alpha * y) @ X).tolist(), float(b)

    def predict(self, observation):
        score = sum(w * float(x) for w, x in zip(self.weights, observation, strict=True))
        return 1 if score + self.bias >= 0 else -1


class ZeroOneSVM(DualSteps):
    """ADMM. Labels must be 0 and 1, and so are the predictions."""

    def __init__(self, c=1.0):
        self.c = c

    def _multipliers(self, K, y, upper):
        return algorithms.admm(K, y, upper)

    def fit(self, X, y):
        signs = 2.0 * y - 1
        self.a, self.intercept = self._train(X, signs, self.c)
        self.weights = (self.a * signs) @ X
        return self

    def predict(self, X):
        return (X @ self.weights + self.intercept > 0).astype(int)


class FixedCostSVM(DualSteps):
    """C is not an argument, and α carries the label's sign."""

    def __init__(self):
        self.C = 2.0

    def fit(self, X, y):
        alpha, self._b = self._train(X, y, self.C)
        self.alpha = alpha * y
        self.w = self.alpha @ X

    def predict(self, X):
        return np.sign(X @ self.w + self._b)


class LambdaSVM:
    """Minimises λ‖w‖² + mean hinge by an interior-point method, with f(x) = w·x − b."""

    def __init__(self, lambda_param=0.01):
        self.lambda_param = lambda_param
        self.w = self.b = None

    def fit(self, X, y):
        self.w, self.b = self._minimise(X, np.where(y <= 0, -1.0, 1.0))

    def _minimise(self, X, y):
        upper = np.full(len(y), 1 / (2 * len(y) * self.lambda_param))
        alpha, b = algorithms.interior_point(X @ X.T, y, upper)
        return (alpha * y) @ X, -b

    def predict(self, X):
        return np.sign(X @ self.w - self.b)


class NearestPointSVM:
    """A hard margin: the plane halfway between the two convex hulls."""

    def fit(self, X, y):
        positive, negative = self._split(X, y)
        bridge = algorithms.nearest_point(positive, negative)
        self.weights = 2 * bridge / (bridge @ bridge)
        self.bias = self._halfway(positive @ self.weights, negative @ self.weights)
        return self

    def _split(self, X, y):
        return X[y > 0], X[y <= 0]

    def _halfway(self, positive, negative):
        return -(positive.min() + negative.max()) / 2

    def predict(self, X):
        return np.sign(X @ self.weights + self.bias)


class MatrixSVM(DualSteps):
    """Takes its data in the constructor and keeps everything in np.matrix."""

    def __init__(self, data, labels, C=1.0):
        self.data, self.labels, self.C = np.asmatrix(data), np.asmatrix(labels).reshape(-1, 1), C

    def _multipliers(self, K, y, upper):
        return algorithms.smo(K, y, upper, settle_every=1)

    def train(self):
        alpha, b = self._train(self.data.A, self.labels.A1, self.C)
        self.alphas, self.b = np.asmatrix(alpha).T, np.asmatrix(b)
        self.w = self.data.T * np.multiply(self.alphas, self.labels)

    def predict(self, X):
        return np.sign(np.asmatrix(X) * self.w + self.b)
