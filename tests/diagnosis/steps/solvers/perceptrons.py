"""Faithful perceptrons, in several styles."""

import numpy as np


class Plain:
    def fit(self, X, y, C):
        self.w, self.b = np.zeros(X.shape[1]), 0.0
        for _ in range(200):
            for x, label in zip(X, y, strict=True):
                if label * (x @ self.w + self.b) <= 0:
                    self.w += label * x
                    self.b += label

    def decision_function(self, X):
        return X @ self.w + self.b


class ZeroOne:
    """Labels 0 and 1, a random start, and b kept as w[0]."""

    def fit(self, X, y, C):
        self.w = np.random.normal(0, 0.01, X.shape[1] + 1)
        for _ in range(200):
            for x, target in zip(X, (y > 0).astype(int), strict=True):
                output = np.where(self.decision_function(x) >= 0, 1, 0)
                update = 0.1 * (target - output)
                self.w[1:] += update * x
                self.w[0] += update

    def decision_function(self, X):
        return np.dot(X, self.w[1:]) + self.w[0]


class Batch:
    def fit(self, X, y, C):
        w, b = np.zeros(X.shape[1]), 0.0
        for _ in range(500):
            scores = X @ w + b
            wrong = y * scores <= 0
            gradient = -y[wrong] @ X[wrong]
            w = w - 0.5 * gradient
            b = b + 0.5 * y[wrong].sum()
        self.w, self.b = w, b

    def decision_function(self, X):
        return X @ self.w + self.b


class DualForm:
    def fit(self, X, y, C):
        K, alpha, b = X @ X.T, np.zeros(len(y)), 0.0
        for _ in range(200):
            for i in range(len(y)):
                score = (alpha * y) @ K[i] + b
                if y[i] * score <= 0:
                    alpha[i] += 1
                    b += y[i]
        self.w, self.b = (alpha * y) @ X, b

    def decision_function(self, X):
        return X @ self.w + self.b


class Averaged:
    def fit(self, X, y, C):
        X = np.c_[X, np.ones(len(y))]
        w, total, count = np.zeros(X.shape[1]), np.zeros(X.shape[1]), 0
        for _ in range(100):
            for i in np.random.permutation(len(y)):
                if y[i] * (X[i] @ w) <= 0:
                    w = w + y[i] * X[i]
                total = total + w
                count += 1
        self.w = total / count

    def decision_function(self, X):
        return X @ self.w[:-1] + self.w[-1]


class Voted:
    def fit(self, X, y, C):
        w, b, votes, self.voters = np.zeros(X.shape[1]), 0.0, 0, []
        for _ in range(60):
            for x, label in zip(X, y, strict=True):
                if label * (x @ w + b) <= 0:
                    self.voters.append((w, b, votes))
                    w, b, votes = w + label * x, b + label, 0
                votes += 1
        self.voters.append((w, b, votes))

    def decision_function(self, X):
        total = 0
        for w, b, votes in self.voters:
            total = total + votes * np.sign(X @ w + b)
        return total


class Pocket:
    def fit(self, X, y, C):
        X = np.c_[np.ones(len(y)), X]
        w, fewest = np.zeros(X.shape[1]), len(y) + 1
        for _ in range(300):
            wrong = np.flatnonzero(np.sign(X @ w) != y)
            if len(wrong) < fewest:
                self.w, fewest = w.copy(), len(wrong)
            if not len(wrong):
                break
            i = np.random.choice(wrong)
            w += y[i] * X[i]

    def decision_function(self, X):
        return X @ self.w[1:] + self.w[0]
