"""Perceptrons, right and wrong."""

import numpy as np

from tests.zoo.catalogue import Entry, wrong


class Perceptron:
    """From a zero start, updates on the first mistake until none is left."""

    _max_updates = 200_000

    def __init__(self, learning_rate=1.0):
        self.learning_rate = learning_rate

    def fit(self, X, y):
        self.w, self.b, self.n_updates = np.zeros(X.shape[1]), 0.0, 0
        while self.n_updates < self._max_updates:
            mistakes = self._mistakes(y * (X @ self.w + self.b))
            i = mistakes.argmax()
            if not mistakes[i]:
                break
            self._update(X[i], self.learning_rate * y[i])
            self.n_updates += 1
        return self

    def _mistakes(self, margins):
        return margins <= 0

    def _update(self, x, step):
        self.w += step * x
        self.b += step

    def predict(self, X):
        return np.where(X @ self.w + self.b > 0, 1, -1)


class DualPerceptron:
    """Counts each row's updates in α, and has no w. It updates on the worst row."""

    def fit(self, X, y):
        self.X, self.y, self.alpha = X, y, np.zeros(len(y))
        Q, margins = (X @ X.T + 1) * np.outer(y, y), np.zeros(len(y))
        for _ in range(200_000):
            i = margins.argmin()
            if margins[i] > 1e-9:  # the running sum may round a tie up
                break
            self.alpha[i] += 1
            margins += Q[i]
        self.b = self.alpha @ y

    def predict(self, X):
        return np.sign(X @ self.X.T @ (self.alpha * self.y) + self.b)


def batch_perceptron(X, y):
    """Each update sums over all mistakes."""
    rows = y[:, None] * np.column_stack([X, np.ones(len(y))])
    v = np.zeros(rows.shape[1])
    for _ in range(200_000):
        mistakes = rows @ v <= 1e-9
        if not mistakes.any():
            break
        v += mistakes @ rows
    return v[:-1], v[-1]


class StrictPerceptron(Perceptron):
    """A mistake is yf < 0 in place of yf ≤ 0, so the zero start is never left."""

    def _mistakes(self, margins):
        return margins < 0


class OriginPerceptron(Perceptron):
    """b is never updated."""

    _max_updates = 3000

    def _update(self, x, step):
        self.w += step * x


class ImpatientPerceptron(Perceptron):
    """It stops after ten updates."""

    _max_updates = 10


class BackwardsBiasPerceptron(Perceptron):
    """b is updated as for w·x − b, and used as in w·x + b."""

    _max_updates = 3000

    def _update(self, x, step):
        self.w += step * x
        self.b -= step


class MirroredPerceptron(Perceptron):
    """The smaller label is encoded as +1, and never decoded."""

    def fit(self, X, y):
        return super().fit(X, np.where(y == y.min(), 1, -1))


RIGHT = [Entry(t.__name__, t, kind="perceptron") for t in (Perceptron, DualPerceptron, batch_perceptron)]
WRONG = [
    *wrong(None, StrictPerceptron, BackwardsBiasPerceptron, kind="perceptron"),
    *wrong("no-intercept", OriginPerceptron, kind="perceptron"),
    *wrong("not-converged", ImpatientPerceptron, kind="perceptron"),
    *wrong("flipped-sign", MirroredPerceptron, kind="perceptron"),
]
