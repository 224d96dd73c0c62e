"""Faithful sub-gradient methods, in several styles."""

import numpy as np


class Tutorial:
    """A fixed rate, rows in order, and f = w·x − b."""

    def fit(self, X, y, C):
        rate, lam = 0.002, 1 / (2 * C * len(y))
        self.w = np.zeros(X.shape[1])
        self.b = 0
        for _ in range(600):
            for i, x in enumerate(X):
                clear = y[i] * (np.dot(x, self.w) - self.b) >= 1
                if clear:
                    self.w -= rate * (2 * lam * self.w)
                else:
                    self.w -= rate * (2 * lam * self.w - x * y[i])
                    self.b -= rate * y[i]

    def decision_function(self, X):
        return np.dot(X, self.w) - self.b


class Pegasos:
    """With the projection, and a column of ones."""

    def fit(self, X, y, C):
        X, lam = np.c_[X, np.ones(len(y))], 1 / (C * len(y))
        w = np.zeros(X.shape[1])
        for t in range(1, 3000):
            i = np.random.randint(len(y))
            eta = 1 / (lam * t)
            margin = y[i] * (X[i] @ w)
            w = (1 - eta * lam) * w
            if margin < 1:
                w = w + eta * y[i] * X[i]
            w = w * min(1, 1 / np.sqrt(lam) / np.linalg.norm(w))
        self.w = w

    def decision_function(self, X):
        return X @ self.w[:-1] + self.w[-1]


class Batch:
    """The gradient comes from a helper."""

    def gradient(self, X, y, C):
        scores = X @ self.w + self.b
        inside = y * scores < 1
        dw = self.w - C * y[inside] @ X[inside]
        db = -C * y[inside].sum()
        return dw, db

    def fit(self, X, y, C):
        self.w, self.b = np.zeros(X.shape[1]), 0.0
        for t in range(1, 1000):
            dw, db = self.gradient(X, y, C)
            rate = 0.05 / np.sqrt(t)
            self.w = self.w - rate * dw
            self.b = self.b - rate * db

    def decision_function(self, X):
        return X @ self.w + self.b


class MiniBatch:
    """Shuffled batches of four, summed in a loop, from a random start."""

    def fit(self, X, y, C):
        w, b, lam = 0.01 * np.random.randn(X.shape[1]), 0.0, 1 / (C * len(y))
        for _ in range(500):
            for batch in np.array_split(np.random.permutation(len(y)), len(y) // 4):
                grad_w, grad_b = np.zeros(len(w)), 0.0
                for i in batch:
                    slack = 1 - y[i] * (w @ X[i] + b)
                    if slack > 0:
                        grad_w -= y[i] * X[i]
                        grad_b -= y[i]
                step = grad_w / 4 + lam * w
                w -= 0.01 * step
                b -= 0.01 * grad_b / 4
        self.w, self.b = w, b

    def decision_function(self, X):
        return X @ self.w + self.b


def dot(u, v):
    total = 0.0
    for k in range(len(u)):
        total += u[k] * v[k]
    return total


class Lists:
    """No NumPy: w changes one entry at a time."""

    def fit(self, X, y, C):
        rows, w, b, lam = X.tolist(), [0.0] * X.shape[1], 0.0, 1 / (C * len(y))
        for _ in range(250):
            for x, label in zip(rows, y.tolist(), strict=True):
                score = dot(w, x) + b
                pull = label if label * score < 1 else 0.0
                for k in range(len(w)):
                    w[k] += 0.01 * (pull * x[k] - lam * w[k])
                b += 0.01 * pull
        self.w, self.b = w, b

    def decision_function(self, X):
        return X @ self.w + self.b


class Squared:
    """The squared hinge."""

    def fit(self, X, y, C):
        w, b, rate = np.zeros(X.shape[1]), 0.0, 0.5 / (1 + C * (1 + X**2).sum())
        for _ in range(1500):
            slack = np.maximum(0, 1 - y * (X @ w + b))
            w = w - rate * (w - 2 * C * (slack * y) @ X)
            b = b + rate * 2 * C * slack @ y
        self.w, self.b = w, b

    def decision_function(self, X):
        return X @ self.w + self.b
