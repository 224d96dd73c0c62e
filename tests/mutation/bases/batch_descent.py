"""Full-batch sub-gradient descent on ½‖w‖² + C Σ hinge."""

import numpy as np


class SVM:
    def __init__(self, C=1.0, learning_rate=1.0, n_iters=1500):
        self.C = C
        self.learning_rate = learning_rate
        self.n_iters = n_iters

    def gradient(self, X, y):
        margins = y * (X @ self.w + self.b)
        active = margins < 1
        grad_w = self.w - self.C * (y[active] @ X[active])
        grad_b = -self.C * y[active].sum()
        return grad_w, grad_b

    def fit(self, X, y):
        X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        n, d = X.shape
        self.w = np.zeros(d)
        self.b = 0.0
        for t in range(1, self.n_iters + 1):
            rate = self.learning_rate / ((1 + self.C * n) * t**0.5)
            grad_w, grad_b = self.gradient(X, y)
            self.w -= rate * grad_w
            self.b -= rate * grad_b
        return self

    def decision_function(self, X):
        return np.asarray(X) @ self.w + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)
