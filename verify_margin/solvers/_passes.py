"""The perceptron's inner loop, for both forms and for dense and sparse rows."""

import numpy as np

from ..arrays import Array, Indices
from ._jit import jit, prefetch

AHEAD = 16  # rows; a pass over large data is limited by memory, so it asks for them early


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
    loss: Array,
    mistakes: Indices,
) -> tuple[int, int]:
    """Make up to len(loss) passes, ending at one that changes nothing. Return the passes and updates made.

    Row i is values[starts[i]:starts[i + 1]], in the given `columns` if it is sparse. `state` is (w, b).
    In the dual form the rows are those of the kernel matrix and `state` is (f − b at each row, b), so that
    the update is the same. A row with y f(x) ≤ floor is a mistake, and adds one to its entry in `counts`.

    `loss` and `mistakes` describe the state at the *start* of each pass, so the data is read only once.
    """
    batch_size, rate, intercept_rate, floor, dual = rule
    before, wrong = np.empty(len(state)), np.empty(batch_size, np.intp)
    updates = 0
    for epoch in range(len(loss)):
        order = orders[epoch % len(orders)]
        for k in range(len(state)):
            before[k] = state[k]
        total, missed, found, left, updates_before = 0.0, 0, 0, batch_size, updates
        for position in range(len(order)):
            i = order[position]
            now, then = 0.0, 0.0
            if dual:
                now, then = state[i], before[i]
            else:
                soon = order[min(position + AHEAD, len(order) - 1)]
                for entry in range(
                    starts[soon], min(starts[soon + 1], starts[soon] + 128), 8
                ):  # by cache line
                    prefetch(np.intp(values.ctypes.data) + 8 * entry)
                start = np.uintp(starts[i])  # unsigned indices need no test for wrapping around
                for t in range(np.uintp(starts[i + 1] - starts[i])):
                    c = np.uintp(t) if columns is None else np.uintp(columns[start + t])
                    now += values[start + t] * state[c]
                    then += values[start + t] * before[c]
            margin = y[i] * (then + before[-1])
            total -= min(margin, 0.0)
            missed += not margin > floor
            if not y[i] * (now + state[-1]) > floor:
                wrong[found] = i
                found += 1

            left -= 1
            if left == 0 or position == len(order) - 1:
                for k in range(found):
                    i = wrong[k]
                    start, step = np.uintp(starts[i]), rate * y[i]
                    for t in range(np.uintp(starts[i + 1] - starts[i])):
                        c = np.uintp(t) if columns is None else np.uintp(columns[start + t])
                        state[c] += step * values[start + t]
                    state[-1] += intercept_rate * y[i]
                    counts[i] += 1
                updates += found > 0
                found, left = 0, batch_size
        loss[epoch], mistakes[epoch] = total, missed
        if updates == updates_before:
            return epoch, updates
    return len(loss), updates
