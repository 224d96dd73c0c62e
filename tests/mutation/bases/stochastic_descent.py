"""Stochastic sub-gradient descent on λ‖w‖² + mean hinge, with f(x) = w·x − b."""

import numpy as np


class SVM:
    def __init__(self, learning_rate=0.1, lambda_param=0.01, n_epochs=100):
        self.lr = learning_rate
        self.lambda_param = lambda_param
        self.n_epochs = n_epochs

    def fit(self, X, y):
        X = np.asarray(X, dtype=float)
        signs = np.where(np.asarray(y) <= 0, -1.0, 1.0)
        self.w = np.zeros(X.shape[1])
        self.b = 0.0
        for epoch in range(self.n_epochs):
            rate = self.lr / (1 + epoch) ** 0.6
            for i in np.random.permutation(len(X)):
                if signs[i] * (np.dot(X[i], self.w) - self.b) >= 1:
                    self.w -= rate * 2 * self.lambda_param * self.w
                else:
                    self.w -= rate * (2 * self.lambda_param * self.w - signs[i] * X[i])
                    self.b -= rate * signs[i]
        return self

    def predict(self, X):
        return np.sign(np.dot(X, self.w) - self.b)
