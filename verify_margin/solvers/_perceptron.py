"""Rosenblatt's perceptron.

A row is a mistake when y f(x) ≤ 0. Each batch of rows is judged with one f, and then, over its mistakes,

    primal form   w += ρ Σ yᵢxᵢ     b += ρ Σ yᵢ     f(x) = w·x + b
    dual form     αᵢ += ρ           b += ρ Σ yᵢ     f(x) = Σ αᵢyᵢ k(xᵢ, x) + b
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from .. import progress
from ..arrays import Array
from ..errors import InputError
from ..problem import Problem, require_binary
from ..solution import History, Solution, Trained
from ._forms import DualForm, PerceptronForm, PrimalForm, tally
from ._options import positive, whole

WORK = 2_000_000_000  # numbers read in a run of the default length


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
) -> Trained:
    """Pass over the rows until none is a mistake, or `max_epochs` times.

    `batch_size=None` takes all rows at once. `start` may be an earlier solution, to go on from it; in the
    primal form the rows may then be new. `seed` serves the random start and `shuffle`. A kernel that is not
    linear implies the dual form, which also returns α. Rows of weight 0 take no part; C, the loss and the
    size of other weights have no meaning here. `max_epochs` defaults to between 5 and 1,000,000, the more
    the smaller the data.
    """
    require_binary(problem, "the perceptron")
    rows = int(np.count_nonzero(problem.costs))
    batch_size = rows if batch_size is None else min(whole("batch_size", batch_size), rows)
    seed, dual = whole("seed", seed, lowest=0), dual or not problem.is_linear
    rate, first = positive("learning_rate", learning_rate), _start(problem, start, seed, dual)
    training = _Training(
        partial(DualForm if dual else PrimalForm, problem, batch_size, rate, *first),
        None if max_epochs is None else whole("max_epochs", max_epochs),
        seed if shuffle else None,
    )
    form, epochs, updates, message = training.run()
    w, alpha = form.weights()
    history = History(updates, novikoff=start == "zero" and batch_size == 1, replay=training.log)
    return Trained(
        w,
        form.state[-1],
        alpha,
        converged=not message,
        iterations=max(epochs, 1),
        message=message,
        history=history,
        problem=problem,
    )


@dataclass(frozen=True)
class _Training:
    """It runs the same way each time, so its log can wait until it is asked for."""

    start: Callable[[], PerceptronForm]
    max_epochs: int | None
    shuffle_seed: int | None

    def log(self) -> Array:
        """The loss and the mistakes after each pass."""
        parts: list[Array] = []
        epochs = self.run(parts)[1]
        return np.vstack(parts)[min(epochs, 1) :]  # each pass recorded the state before it

    @np.errstate(all="ignore")  # overflow is reported in the message
    def run(self, logs: list[Array] | None = None) -> tuple[PerceptronForm, int, int, str]:
        """The last state, the passes and updates made, and why it did not converge."""
        form, epochs, updates = self.start(), 0, 0
        y, rows = form.problem.y, np.flatnonzero(form.problem.costs)
        limit = self.max_epochs or min(max(WORK // form.work, 5), 10**6)
        shuffler = None if self.shuffle_seed is None else np.random.default_rng([self.shuffle_seed, 1])
        while True:
            count = max(1, min(limit - epochs, epochs + 16, WORK // 100 // form.work))
            orders = shuffler.permuted(np.tile(rows, (count, 1)), axis=1) if shuffler else rows[None]
            log = np.zeros((0 if logs is None else count, 2))
            made, changes = form.passes(orders, count, log)
            if logs is not None:
                logs.append(log[:made])
            epochs, updates = epochs + made, updates + changes
            progress.advance("Perceptron passes", epochs, limit)
            finite = np.isfinite(form.state).all()
            if made < count or epochs == limit or not finite:
                margins = (y * form.decisions())[rows]
                error = form.rounding()[rows] if made < count or margins.min() > 0 else np.zeros(1)
                loss, left = tally(margins, error)
                finite = finite and np.isfinite(margins).all() and np.isfinite(error).all()
                if left == 0 or epochs == limit or not finite:
                    break
                # A margin within rounding of 0 may really be negative. From now on it counts as a mistake.
                form.floor = max(2 * form.floor, 2 * error[margins <= error].max(), 1e-300)
        if logs is not None:
            logs.append(np.array([[loss, left]]))
        message = ""
        if not finite:
            message = "the numbers overflowed; scale the features or the learning rate down"
        elif left:
            message = (
                f"{left} of {len(rows)} rows are still mistakes after {epochs} passes; "
                "the data is not separable, or it needs a larger max_epochs"
            )
        return form, epochs, updates, message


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
    return vector * (problem.costs > 0) if dual else vector.copy(), 0.0 if problem.intercept == "none" else b
