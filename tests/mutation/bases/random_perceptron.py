"""A perceptron that keeps b in its weights, and corrects one mistake at random until none is left."""

import numpy as np


def mistakes(theta, rows, y):
    scores = rows @ theta
    return np.flatnonzero(scores * y <= 0)


class PLA:
    def __init__(self, eta=1.0, max_updates=5000):
        self.eta, self.max_updates = eta, max_updates

    def fit(self, X, y):
        y = np.asarray(y)
        rows = np.hstack([np.ones((len(y), 1)), X])
        theta = np.zeros(rows.shape[1])
        count = 0
        wrong = mistakes(theta, rows, y)
        while len(wrong) > 0 and count < self.max_updates:
            k = np.random.choice(wrong)
            theta = theta + self.eta * y[k] * rows[k]
            count += 1
            wrong = mistakes(theta, rows, y)
        self.b, self.w = theta[0], theta[1:]

    def predict(self, X):
        return np.sign(np.dot(X, self.w) + self.b)
