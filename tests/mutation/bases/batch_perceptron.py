"""A perceptron that sums its updates over all mistakes, with labels 0 and 1."""

import numpy as np


class Perceptron:
    def __init__(self, learning_rate=0.1, n_iters=2000):
        self.learning_rate = learning_rate
        self.n_iters = n_iters

    def fit(self, X, y):
        X = np.asarray(X, dtype=float)
        targets = np.where(np.asarray(y) > 0, 1, 0)
        self.weights = np.zeros(X.shape[1])
        self.bias = 0.0
        for _ in range(self.n_iters):
            errors = targets - self.predict(X)
            if not errors.any():
                break
            self.weights += self.learning_rate * (X.T @ errors)
            self.bias += self.learning_rate * errors.sum()
        return self

    def predict(self, X):
        activation = np.dot(X, self.weights) + self.bias
        return np.where(activation >= 0, 1, 0)
