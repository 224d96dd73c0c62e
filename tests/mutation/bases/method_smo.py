"""SMO in small methods: a sweep over the rows, each with the partner whose error differs most."""

import numpy as np


class SMO:
    def __init__(self, C=1.0, tol=1e-4, max_iter=100):
        self.C, self.tol, self.max_iter = C, tol, max_iter
        self.alpha = self.b = None

    def errors(self):
        outputs = self.gram.dot(self.alpha * self.y) + self.b
        return outputs - self.y

    def bounds(self, first, second):
        if self.y[first] == self.y[second]:
            total = self.alpha[first] + self.alpha[second]
            return max(0.0, total - self.C), min(self.C, total)
        difference = self.alpha[second] - self.alpha[first]
        return max(0.0, difference), min(self.C, self.C + difference)

    def optimise(self, i1, i2, E):
        low, high = self.bounds(i1, i2)
        curvature = self.gram[i1, i1] + self.gram[i2, i2] - 2 * self.gram[i1, i2]
        a2 = self.alpha[i2] + self.y[i2] * (E[i1] - E[i2]) / max(curvature, 1e-9)
        if a2 > high:
            a2 = high
        elif a2 < low:
            a2 = low
        delta = a2 - self.alpha[i2]
        if abs(delta) < 1e-7:
            return False
        self.alpha[i2] = a2
        self.alpha[i1] -= self.y[i1] * self.y[i2] * delta
        b1, b2 = self.b - self.errors()[[i1, i2]]
        if 1e-8 < self.alpha[i1] < self.C - 1e-8:
            self.b = b1
        elif 1e-8 < self.alpha[i2] < self.C - 1e-8:
            self.b = b2
        else:
            self.b = 0.5 * (b1 + b2)
        return True

    def fit(self, X, y):
        X, self.y = np.array(X, dtype=float), np.array(y, dtype=float)
        self.gram = np.dot(X, X.T)
        self.alpha, self.b = np.zeros(len(X)), 0.0
        for _ in range(self.max_iter):
            moved = False
            for i1 in range(len(X)):
                E = self.errors()
                slack = self.y[i1] * E[i1]
                if (slack < -self.tol and self.alpha[i1] < self.C) or (
                    slack > self.tol and self.alpha[i1] > 0
                ):
                    moved |= any(self.optimise(i1, i2, E) for i2 in np.argsort(-abs(E - E[i1])) if i2 != i1)
            if not moved:
                break
        self.w = X.T.dot(self.alpha * self.y)

    def predict(self, X):
        return np.sign(np.dot(X, self.w) + self.b)
