"""SMO on the maximal violating pair, with linear and RBF kernels."""

import numpy as np


class SVM:
    def __init__(self, C=1.0, kernel="linear", gamma=1.0, tol=1e-6, max_iter=1_000_000):
        if kernel not in ("linear", "rbf"):
            raise ValueError(f"unknown kernel {kernel!r}")
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.tol = tol
        self.max_iter = max_iter

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        distances = ((A[:, None] - B[None]) ** 2).sum(axis=2)
        return np.exp(-self.gamma * distances)

    def fit(self, X, y):
        X, y = np.array(X, dtype=float), np.array(y, dtype=float)
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        residual = y.copy()  # y - f(x), without b
        for _ in range(self.max_iter):
            room_up = np.where(y > 0, self.C - alpha, alpha)
            room_down = np.where(y > 0, alpha, self.C - alpha)
            i = np.where(room_up > 1e-12, residual, -np.inf).argmax()
            j = np.where(room_down > 1e-12, residual, np.inf).argmin()
            gap = residual[i] - residual[j]
            if gap < self.tol:
                break
            eta = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
            step = min(gap / eta, room_up[i], room_down[j])
            alpha[i] += y[i] * step
            alpha[j] -= y[j] * step
            residual -= step * (K[i] - K[j])
        self.X, self.y, self.alpha = X, y, alpha
        self.b = (residual[i] + residual[j]) / 2
        self.w = (alpha * y) @ X if self.kernel == "linear" else None
        return self

    def decision_function(self, X):
        return self.gram(np.asarray(X, dtype=float), self.X) @ (self.alpha * self.y) + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)
