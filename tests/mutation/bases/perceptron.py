"""Rosenblatt's perceptron, one row at a time."""

import numpy as np


class Perceptron:
    def __init__(self, learning_rate=1.0, max_epochs=2000):
        self.learning_rate = learning_rate
        self.max_epochs = max_epochs

    def fit(self, X, y):
        X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        self.w = np.zeros(X.shape[1])
        self.b = 0.0
        for _ in range(self.max_epochs):
            mistakes = 0
            for i in range(X.shape[0]):
                if y[i] * (X[i] @ self.w + self.b) <= 0:
                    self.w += self.learning_rate * y[i] * X[i]
                    self.b += self.learning_rate * y[i]
                    mistakes += 1
            if mistakes == 0:
                break
        return self

    def decision_function(self, X):
        return np.asarray(X) @ self.w + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) > 0, 1, -1)
