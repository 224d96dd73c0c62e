"""Batch descent on ½‖w‖² + CΣ hinge, with the gradient in a method and the rows chosen by a mask."""

import numpy as np


class LinearSVM:
    def __init__(self, C=1.0, lr=0.5, n_steps=400):
        self.C = C
        self.lr = lr
        self.n_steps = n_steps

    def decision_function(self, X):
        return np.dot(X, self.weights) + self.bias

    def gradient(self, X, y):
        margins = y * self.decision_function(X)
        active = margins < 1
        grad_w = self.weights - self.C * np.dot(y[active], X[active])
        grad_b = -self.C * y[active].sum()
        return grad_w, grad_b

    def fit(self, X, y):
        X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        self.weights = np.zeros(X.shape[1])
        self.bias = 0.0
        for t in range(self.n_steps):
            grad_w, grad_b = self.gradient(X, y)
            rate = self.lr / (t + 1) ** 0.8
            self.weights = self.weights - rate * grad_w
            self.bias = self.bias - rate * grad_b
        return self

    def predict(self, X):
        return np.sign(self.decision_function(X))
