"""Rosenblatt's perceptron.

A row is a mistake when y f(x) ≤ 0. Each batch of rows is judged with one f, and then, over its mistakes,

    primal form   w += ρ Σ yᵢxᵢ     b += ρ Σ yᵢ     f(x) = w·x + b
    dual form     αᵢ += ρ           b += ρ Σ yᵢ     f(x) = Σ αᵢyᵢ k(xᵢ, x) + b
"""

from typing import Any, Literal

import numpy as np

from .. import progress
from ..arrays import Array, Indices, Matrix, blocks, is_sparse
from ..errors import InputError
from ..problem import Problem
from ..solution import History, Solution
from ._gram import Gram
from ._options import positive, require_problem, whole
from ._passes import passes

EPS = float(np.finfo(np.float64).eps)
WORK = 2_000_000_000  # numbers read in a run of the default length
WHOLE_GRAM_ROWS = 2048  # up to here the dual form holds the whole kernel matrix
CACHE_MB = 256  # and past it, this much of it


@np.errstate(all="ignore")  # overflow is reported in the message
def perceptron(
    problem: Problem,
    *,
    batch_size: int | None = 1,
    learning_rate: float = 1.0,
    start: Literal["zero", "random"] | Solution = "zero",
    seed: int = 0,
    shuffle: bool = False,
    max_epochs: int | None = None,
    dual: bool = False,
) -> Solution:
    """Pass over the rows until none is a mistake, or `max_epochs` times.

    `batch_size=None` takes all rows at once. `start` may be an earlier solution, to go on from it; in the
    primal form the rows may then be new. `seed` serves the random start and `shuffle`. A kernel that is not
    linear implies the dual form, which also returns α. Rows of weight 0 take no part; C, the loss and the
    size of other weights have no meaning here. `max_epochs` defaults to between 20 and 1,000,000, the more
    the smaller the data.
    """
    require_problem(problem)
    rows = np.flatnonzero(problem.costs)
    batch_size = len(rows) if batch_size is None else min(whole("batch_size", batch_size), len(rows))
    seed = whole("seed", seed, lowest=0)
    form = _Dual if dual or not problem.is_linear else _Primal
    run = form(problem, batch_size, positive("learning_rate", learning_rate))
    run.begin(*_start(problem, start, seed, form is _Dual))
    limit = min(max(WORK // run.work, 20), 10**6) if max_epochs is None else whole("max_epochs", max_epochs)
    shuffler = np.random.default_rng([seed, 1]) if shuffle else None

    losses, mistakes, epochs, updates = [], [], 0, 0
    while True:
        count = max(1, min(limit - epochs, epochs + 16, WORK // 100 // run.work))
        orders = shuffler.permuted(np.tile(rows, (count, 1)), axis=1) if shuffler else rows[None]
        loss, wrong = np.empty(count), np.empty(count, np.int64)
        made, changes = run.passes(orders, loss, wrong)
        losses.append(loss[:made])
        mistakes.append(wrong[:made])
        epochs, updates = epochs + made, updates + changes
        progress.advance("Perceptron passes", epochs, limit)
        finite = np.isfinite(run.state).all()
        if made < count or epochs == limit or not finite:
            margins = (problem.y * run.decisions())[rows]
            doubt = run.rounding()[rows] if margins.min() > 0 else np.zeros(len(rows))
            unsure = ~(margins > doubt)
            finite = finite and np.isfinite(margins).all() and np.isfinite(doubt).all()
            if not unsure.any() or epochs == limit or not finite:
                break
            # A margin within rounding of 0 may really be negative. From now on it counts as a mistake.
            run.floor = max(2 * run.floor, 2 * doubt[unsure].max(), 1e-300)

    message = ""
    if not finite:
        message = "the numbers overflowed; scale the features or the learning rate down"
    elif unsure.any():
        message = (
            f"{unsure.sum()} of {len(rows)} rows are still mistakes after {epochs} passes; "
            "the data is not separable, or it needs a larger max_epochs"
        )
    first = min(epochs, 1)  # each pass recorded the state before it
    history = History(
        loss=np.concatenate([*losses, [np.maximum(-margins, 0).sum()]])[first:],
        mistakes=np.concatenate([*mistakes, [unsure.sum()]])[first:],
        updates=updates,
        novikoff=start == "zero" and batch_size == 1,
    )
    w, alpha = run.weights()
    return Solution(
        w,
        run.state[-1],
        alpha,
        converged=not message,
        iterations=len(history.loss),
        message=message,
        history=history,
    )


def _start(problem: Problem, start: Any, seed: int, dual: bool) -> tuple[Array, float]:
    """The first α or w, and the first b."""
    name, size = ("alpha", problem.n_rows) if dual else ("w", problem.n_features)
    if isinstance(start, Solution):
        vector, b = getattr(start, name), start.b
        if vector is None or len(vector) != size:
            raise InputError(
                f"start has no {name} of length {size}; pass a solution of the same form and shape"
            )
        if not (np.isfinite(vector).all() and np.isfinite(b)):
            raise InputError("start holds NaN or infinity; pass a finite solution")
    elif not isinstance(start, str) or start not in ("zero", "random"):
        raise InputError(f"start={start!r} is not valid; pass 'zero', 'random' or an earlier Solution")
    elif start == "random":
        drawn = np.random.default_rng(seed).normal(size=size + 1)
        vector, b = np.abs(drawn[:-1]) if dual else drawn[:-1], drawn[-1]
    else:
        vector, b = np.zeros(size), 0.0
    return vector * (problem.costs > 0) if dual else vector, 0.0 if problem.intercept == "none" else b


class _Primal:
    """The state is (w, b)."""

    def __init__(self, problem: Problem, batch_size: int, rate: float) -> None:
        self.problem, self.batch_size, self.rate = problem, batch_size, rate
        self.intercept_rate = 0.0 if problem.intercept == "none" else rate
        self.counts = np.zeros(problem.n_rows)  # updates by each row
        self.floor = 0.0

    def begin(self, vector: Array, b: float) -> None:
        self.state = np.append(vector, b)
        self.matrix = _flat(self.problem.X)
        self.work = int(self.problem.X.size + 20 * self.problem.n_rows + len(vector))

    def passes(self, orders: Indices, loss: Array, mistakes: Any) -> tuple[int, int]:
        rule = (self.batch_size, self.rate, self.intercept_rate, self.floor, isinstance(self, _Dual))
        return passes(*self.matrix, self.problem.y, orders, *rule, self.state, self.counts, loss, mistakes)

    def decisions(self) -> Array:
        """f at each row."""
        return np.asarray(self.problem.X @ self.state[:-1] + self.state[-1])

    def rounding(self) -> Array:
        """A bound on the rounding error in `decisions`."""
        X, size = self.problem.X, np.abs(self.state)
        terms = [abs(X[part]) @ size[:-1] for part in blocks(X.shape[0], X.size // X.shape[0])]
        return np.asarray(EPS * len(size) * (np.concatenate(terms) + size[-1]))

    def weights(self) -> tuple[Array | None, Array | None]:
        """w and α."""
        return self.state[:-1], None


class _Dual(_Primal):
    """The state is (f − b at each row, b); α follows from the counts."""

    def begin(self, vector: Array, b: float) -> None:
        n = self.problem.n_rows
        self.first, self.gram = vector, Gram(self.problem, centre=False)
        self.state = np.append(self.gram.times(vector * self.problem.y), b)
        self.matrix = _flat(self.gram.block(np.arange(n)))
        self.work = n * (n // 4 + 20)

    @property
    def alpha(self) -> Array:
        return self.first + self.rate * self.counts

    def decisions(self) -> Array:
        self.state[:-1] = self.gram.times(self.alpha * self.problem.y)  # clears the drift of the updates
        return np.asarray(self.state[:-1] + self.state[-1])

    def rounding(self) -> Array:
        alpha, n = self.alpha, self.problem.n_rows
        used = np.flatnonzero(alpha)
        terms = sum(
            alpha[used[part]] @ np.abs(self.problem.gram(used[part])) for part in blocks(len(used), n)
        )
        return np.full(n, EPS * (len(used) + self.problem.n_features)) * (terms + abs(self.state[-1]))

    def weights(self) -> tuple[Array | None, Array | None]:
        return (self.alpha * self.problem.y) @ self.problem.X if self.problem.is_linear else None, self.alpha


def _flat(X: Matrix) -> tuple[Array, Indices | None, Indices]:
    """The values, columns and row starts of X, always of the same types so that they compile once."""
    if is_sparse(X):
        return X.data, X.indices.astype(np.intp), X.indptr.astype(np.intp)
    values = X.ravel()
    values.flags.writeable = False
    return values, None, np.arange(0, X.size + 1, X.shape[1])
