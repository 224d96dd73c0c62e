"""The perceptron's inner loop, for both forms and for dense and sparse rows.

The rows are as in `flat_rows`. `state` is (w, b). In the
dual form the rows are those of the kernel matrix and `state` is (f − b at each row, b), so that the update
is the same.
"""

import numpy as np

from ..arrays import Array, Indices
from ..flat_rows import AHEAD, add, dot, fetch
from ..jit import jit


@jit
def passes(
    values: Array,
    columns: Indices | None,
    starts: Indices,
    y: Array,
    orders: Indices,
    rule: tuple[int, float, float, float, bool],
    state: Array,
    counts: Array,
    epochs: int,
    log: Array,
) -> tuple[int, int]:
    """Make up to `epochs` passes, ending at one that changes nothing. Return the passes and updates made.

    Each mistake adds one to its row's entry in `counts`. Unless `log` is empty, it gets the loss and the
    number of mistakes at the start of each pass.
    """
    batch_size, rate, intercept_rate, floor, dual = rule
    mistakes, updates = np.empty(batch_size, np.intp), 0
    for epoch in range(epochs):
        order, before = orders[epoch % len(orders)], updates
        if len(log):
            for i in order:
                margin = y[i] * ((state[i] if dual else dot(values, columns, starts, i, state)) + state[-1])
                log[epoch, 0] -= min(margin, 0.0)
                log[epoch, 1] += not margin > floor

        for first in range(0, len(order), batch_size):
            found = 0
            for position in range(first, min(first + batch_size, len(order))):
                if not dual and position + AHEAD < len(order):
                    fetch(values, columns, starts, order[position + AHEAD])
                i = order[position]
                f = (state[i] if dual else dot(values, columns, starts, i, state)) + state[-1]
                if not y[i] * f > floor:
                    mistakes[found] = i
                    found += 1
            for k in range(found):
                i = mistakes[k]
                add(values, columns, starts, i, rate * y[i], state)  # w += ρyx
                state[-1] += intercept_rate * y[i]  # b += ρy
                counts[i] += 1
            updates += found > 0
        if updates == before:
            return epoch, updates
    return epochs, updates
