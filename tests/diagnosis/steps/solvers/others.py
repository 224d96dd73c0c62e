"""Right solvers that use other methods, or unusual forms of the watched ones."""

import numpy as np


class Linear:
    def decision_function(self, X):
        return X @ self.w + self.b


class Momentum(Linear):
    def fit(self, X, y, C):
        self.w, self.b, speed = np.zeros(X.shape[1]), 0.0, 0
        for i in np.random.randint(len(y), size=300):
            pull = C * y[i] * (y[i] * (X[i] @ self.w) < 1)
            speed = 0.9 * speed + 0.01 * (pull * X[i] - self.w / len(y))
            self.w = self.w + speed


class Adagrad(Linear):
    def fit(self, X, y, C):
        self.w, self.b, squares = np.zeros(X.shape[1]), 0.0, np.zeros(X.shape[1])
        for _ in range(100):
            inside = y * (X @ self.w) < 1
            gradient = self.w - C * y[inside] @ X[inside]
            squares += gradient**2
            self.w -= 0.1 * gradient / (squares + 1e-8) ** 0.5


class CoordinateAscent(Linear):
    def fit(self, X, y, C):
        self.w, self.b, alpha = np.zeros(X.shape[1]), 0.0, np.zeros(len(y))
        for i in list(range(len(y))) * 30:
            old = alpha[i]
            alpha[i] = min(C, max(0, old + (1 - y[i] * (X[i] @ self.w)) / (X[i] @ X[i])))
            self.w += (alpha[i] - old) * y[i] * X[i]


class ProjectedGradient(Linear):
    def fit(self, X, y, C):
        Q, alpha = np.outer(y, y) * (X @ X.T), np.zeros(len(y))
        for _ in range(200):
            alpha = np.clip(alpha + (1 - Q @ alpha) / np.trace(Q), 0, C)
        self.w, self.b = (alpha * y) @ X, 0.0


class ScaledPegasos(Linear):
    """w is v/(λt), and v never shrinks."""

    def fit(self, X, y, C):
        v, lam = np.zeros(X.shape[1]), 1 / (C * len(y))
        for t, i in enumerate(np.random.randint(len(y), size=300), 1):
            if y[i] * (X[i] @ v) / (lam * t) < 1:
                v += y[i] * X[i]
        self.w, self.b = v / (lam * t), 0.0


class ShrinkEachPass(Linear):
    def fit(self, X, y, C):
        self.w, self.b = np.zeros(X.shape[1]), 0.0
        for _ in range(60):
            for x, label in zip(X, y, strict=True):
                if label * (x @ self.w + self.b) < 1:
                    self.w += 0.01 * C * label * x
                    self.b += 0.01 * C * label
            self.w *= 0.99


class WithReplacement(Linear):
    def fit(self, X, y, C):
        self.w, self.b = np.zeros(X.shape[1]), 0.0
        for _ in range(300):
            rows = np.random.randint(len(y), size=16)
            pull = y[rows] * (y[rows] * (X[rows] @ self.w + self.b) < 1) / 16
            self.w += 0.02 * (pull @ X[rows] - self.w / (C * len(y)))
            self.b += 0.02 * pull.sum()


class SignedSmo(Linear):
    """Shuffled rows, β = αy, and a gradient in the place of the errors."""

    def fit(self, X, y, C):
        order = np.random.permutation(len(y))
        X, y = X[order], y[order]
        K, beta, g = X @ X.T, np.zeros(len(y)), y.copy()
        low, high = np.minimum(0, C * y), np.maximum(0, C * y)
        for _ in range(100):
            i = np.where(beta < high - 1e-12, g, -np.inf).argmax()
            j = np.where(beta > low + 1e-12, g, np.inf).argmin()
            if g[i] - g[j] < 1e-3:
                break
            t = min(high[i] - beta[i], beta[j] - low[j], (g[i] - g[j]) / (K[i, i] + K[j, j] - 2 * K[i, j]))
            beta[i] += t
            beta[j] -= t
            g -= t * (K[i] - K[j])
        self.w, self.b = beta @ X, (g[i] + g[j]) / 2
