"""Mini-batch Pegasos on ½λ‖w‖² + mean hinge, with the projection and, as in the paper, no b."""

import numpy as np


class Pegasos:
    def __init__(self, lam=0.1, n_iters=1000, batch_size=8):
        self.lam = lam
        self.n_iters = n_iters
        self.batch_size = batch_size

    def fit(self, X, y):
        X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        w = np.zeros(X.shape[1])
        radius = 1 / np.sqrt(self.lam)
        batches = np.random.randint(len(y), size=(self.n_iters, self.batch_size))
        for t, batch in enumerate(batches, start=1):
            rows, labels = X[batch], y[batch]
            violated = labels * (rows @ w) < 1
            eta = 1 / (self.lam * t)
            w = (1 - eta * self.lam) * w + eta / self.batch_size * (labels[violated] @ rows[violated])
            norm = np.sqrt(w @ w)
            if norm > radius:
                w *= radius / norm
        self.w = w
        return self

    def decision_function(self, X):
        return np.asarray(X) @ self.w

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)
