"""The perceptron's dual form: α counts each row's mistakes."""

import numpy as np


class DualPerceptron:
    def __init__(self, eta=1.0, max_epochs=1000):
        self.eta = eta
        self.max_epochs = max_epochs

    def fit(self, X, y):
        self.X, self.y = np.array(X, dtype=float), np.array(y, dtype=float)
        gram = self.X @ self.X.T
        self.alpha = np.zeros(len(self.y))
        self.b = 0.0
        for _ in range(self.max_epochs):
            converged = True
            for i, label in enumerate(self.y):
                score = (self.alpha * self.y) @ gram[i] + self.b
                if label * score <= 0:
                    self.alpha[i] += self.eta
                    self.b += self.eta * label
                    converged = False
            if converged:
                break
        return self

    def predict(self, X):
        scores = np.asarray(X) @ self.X.T @ (self.alpha * self.y) + self.b
        return np.where(scores > 0, 1, -1)
