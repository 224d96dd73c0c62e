"""Compiled work on row i: values[starts[i]:starts[i + 1]], in the given `columns` if it is sparse.

Unsigned indices need no test for wrapping around.
"""

import numpy as np

from .arrays import Array, Indices
from .jit import in_order, inlined, prefetch

AHEAD = 6  # rows that are on their way from memory; waiting for each would take most of the time


@inlined
def fetch(values: Array, columns: Indices | None, starts: Indices, i: int) -> None:
    for k in range(starts[i], starts[i + 1], 8):  # eight values fill a cache line
        prefetch(values, k)
        if columns is not None:
            prefetch(columns, k)


@inlined
def dot(values: Array, columns: Indices | None, starts: Indices, i: int, w: Array) -> float:
    """w·xᵢ"""
    start, end, total = np.uintp(starts[i]), np.uintp(starts[i + 1]), 0.0
    if columns is not None:
        return _sparse_dot(values, columns, start, end, w)
    for t in range(end - start):
        total += values[start + t] * w[t]
    return total


@in_order
def _sparse_dot(values: Array, columns: Indices, start: np.uintp, end: np.uintp, w: Array) -> float:
    total = 0.0
    for k in range(start, end):
        total += values[k] * w[np.uintp(columns[k])]
    return total


@inlined
def add(values: Array, columns: Indices | None, starts: Indices, i: int, step: float, w: Array) -> None:
    """w += step·xᵢ"""
    start = np.uintp(starts[i])
    for t in range(np.uintp(starts[i + 1] - starts[i])):
        w[np.uintp(t) if columns is None else np.uintp(columns[start + t])] += step * values[start + t]
