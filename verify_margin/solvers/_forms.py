"""The perceptron's state in its primal and its dual form."""

from abc import ABC, abstractmethod

import numpy as np

from ..arrays import Array, Indices, Matrix, blocks, is_sparse
from ..jit import EPS
from ..problem import Problem
from ..threads import own_threads
from ._features import compressed
from ._gram import gram_of
from ._passes import passes

WHOLE = 2048  # up to this many rows, the dual form holds the whole kernel matrix
CHUNK = 256  # past that, it takes this many rows at a time
CACHE_MB = 512


class PerceptronForm(ABC):
    state: Array  # ends with b
    work: int  # about how many numbers one pass reads

    def __init__(self, problem: Problem, batch_size: int, rate: float) -> None:
        self.problem, self.batch_size, self.rate = problem, batch_size, rate
        self.counts = np.zeros(problem.n_rows)  # the updates that each row has made
        self.floor = 0.0  # a row with y f(x) ≤ floor is a mistake

    @abstractmethod
    def passes(self, orders: Indices, epochs: int, log: Array) -> tuple[int, int]:
        """As `_passes.passes`."""

    @abstractmethod
    def decisions(self) -> Array:
        """f at each row, computed afresh."""

    @abstractmethod
    def rounding(self) -> Array:
        """A bound on the rounding error in `decisions`."""

    @abstractmethod
    def weights(self) -> tuple[Array | None, Array | None]:
        """w and α."""

    def _rule(self, dual: bool) -> tuple[int, float, float, float, bool]:
        intercept_rate = 0.0 if self.problem.intercept == "none" else self.rate
        return self.batch_size, self.rate, intercept_rate, self.floor, dual


class PrimalForm(PerceptronForm):
    """The state is (w, b)."""

    def __init__(self, problem: Problem, batch_size: int, rate: float, w: Array, b: float) -> None:
        super().__init__(problem, batch_size, rate)
        self.state, self.rows = np.append(w, b), _flat(problem.X)
        self.work = int(problem.X.size) + 20 * problem.n_rows + len(w)

    def passes(self, orders: Indices, epochs: int, log: Array) -> tuple[int, int]:
        rule = self._rule(dual=False)
        return passes(*self.rows, self.problem.y, orders, rule, self.state, self.counts, epochs, log)

    def decisions(self) -> Array:
        return np.asarray(self.problem.X @ self.state[:-1] + self.state[-1])

    def rounding(self) -> Array:
        X, size = self.problem.X, np.abs(self.state)
        terms = [abs(X[part]) @ size[:-1] for part in blocks(X.shape[0], X.size // X.shape[0])]
        return np.asarray(EPS * len(size) * (np.concatenate(terms) + size[-1]))

    def weights(self) -> tuple[Array | None, Array | None]:
        return self.state[:-1], None


class DualForm(PerceptronForm):
    """The state is (f − b at each row, b), and α follows from the counts."""

    def __init__(self, problem: Problem, batch_size: int, rate: float, alpha: Array, b: float) -> None:
        super().__init__(problem, batch_size, rate)
        n = problem.n_rows
        self.first, self.gram = alpha, gram_of(problem.dual, np.arange(n), CACHE_MB, centred=False)
        self.state = np.append(self.gram.times(alpha * problem.y), b)
        self.rows = _flat(self.gram.whole()) if n <= WHOLE else None
        self.work = n * (n // 4 + 20)

    @property
    def alpha(self) -> Array:
        return self.first + self.rate * self.counts

    def passes(self, orders: Indices, epochs: int, log: Array) -> tuple[int, int]:
        y, updates = self.problem.y, 0
        if self.rows is not None:
            return passes(*self.rows, y, orders, self._rule(dual=True), self.state, self.counts, epochs, log)
        step = self.batch_size * max(1, CHUNK // self.batch_size)
        for epoch in range(epochs):
            order = orders[epoch % len(orders)]
            loss, mistakes = tally((y * (self.state[:-1] + self.state[-1]))[order], self.floor)
            log[epoch : epoch + 1] = loss, mistakes
            if mistakes == 0:
                return epoch, updates
            with own_threads(len(order)):
                updates += sum(self._visit(order[at : at + step]) for at in range(0, len(order), step))
        return epochs, updates

    def _visit(self, chunk: Indices) -> int:
        """Pass over these rows alone, then bring f up to date at all rows. Return the updates made."""
        y, state, counts = self.problem.y[chunk], self.state[np.append(chunk, -1)], np.zeros(len(chunk))
        y.flags.writeable = False
        if tally(y * (state[:-1] + state[-1]), self.floor)[1] == 0:
            return 0
        # The rows of one batch do not see each other's updates, so they need no kernel values.
        K = self.gram.subset(chunk).whole() if len(chunk) > self.batch_size else np.empty((len(chunk), 0))
        order = np.arange(len(chunk))[None]
        _, updates = passes(*_flat(K), y, order, self._rule(dual=True), state, counts, 1, np.empty((0, 2)))
        wrong = counts > 0
        self.counts[chunk] += counts
        self.state[:-1] += self.gram.combine(chunk[wrong], self.rate * y[wrong])
        self.state[-1] = state[-1]
        return updates

    def decisions(self) -> Array:
        self.state[:-1] = self.gram.times(self.alpha * self.problem.y)  # clears the drift of the updates
        return np.asarray(self.state[:-1] + self.state[-1])

    def rounding(self) -> Array:
        alpha, terms = self.alpha, np.full(self.problem.n_rows, abs(self.state[-1]))
        used = np.flatnonzero(alpha)
        for part in blocks(len(used), len(terms), 2**21):
            terms += alpha[used[part]] @ np.abs(self.problem.gram(used[part]))
        return np.asarray(EPS * (len(used) + self.problem.n_features) * terms)

    def weights(self) -> tuple[Array | None, Array | None]:
        return (self.alpha * self.problem.y) @ self.problem.X if self.problem.is_linear else None, self.alpha


def tally(margins: Array, floor: Array | float) -> tuple[float, int]:
    """The loss and the number of mistakes."""
    return float(np.maximum(-margins, 0).sum()), len(margins) - int(np.count_nonzero(margins > floor))


def _flat(X: Matrix) -> tuple[Array, Indices | None, Indices]:
    """The values, columns and row starts of X, always of the same types so that they compile once."""
    if is_sparse(X):
        return compressed(X)
    values = X.ravel()
    values.flags.writeable = False
    return values, None, np.arange(len(X) + 1) * X.shape[1]
