"""Problems that are separable by construction."""

import math
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from ..arrays import Array
from ..problem import Problem
from ..solution import Solution
from .rows import Size, direction, integers, pick, signs, table, value

Number = float | st.SearchStrategy[float]


class Planted(NamedTuple):
    problem: Problem
    optimum: Solution


@st.composite
def separable_problems(
    draw: st.DrawFn,
    *,
    rows: Size = (2, 40),
    features: Size = (1, 8),
    margin: Number = 0.5,
    scale: Number = 1.0,
    offset: Number = 0.0,
) -> Problem:
    """Hard-margin problems whose margin is at least `margin` × `scale`.

    The entries are a few units in size before they are multiplied by `scale` and moved by `offset`. They
    include two rows, one feature, more features than rows, duplicates, collinear rows, many rows on the
    margin, and one row against many.
    """
    least = _positive("margin", value(draw, margin))
    X = table(draw, rows, features)
    w, y = direction(draw, X.shape[1]), signs(draw, len(X))
    axis, gap = int(np.abs(w).argmax()), least * math.sqrt(w @ w)
    grid = min(1.0, 2.0 ** math.floor(math.log2(least)) * 2)
    if pick(draw, (False, False, False, False, False, True)):  # all on one line
        X = np.outer(y * (np.abs(X[:, 0]) / 2 + math.ceil(least / grid) * grid), np.sign(w))
    else:  # mirror each row onto its own side, then push those too near along one axis, to a round number
        X *= np.where(y * (X @ w) < 0, -1.0, 1.0)[:, None]
        X[:, axis] += y * (math.ceil(gap / grid) * grid - y * (X @ w)).clip(0) / w[axis]
    X[:, axis] += draw(integers(-2, 2))
    return Problem(_placed(X, _positive("scale", value(draw, scale)), value(draw, offset), least), y)


@st.composite
def planted_problems(
    draw: st.DrawFn,
    *,
    rows: Size = (2, 40),
    features: Size = (1, 8),
    margin: Number = 1.0,
    scale: Number = 1.0,
    offset: Number = 0.0,
) -> Planted:
    """Hard-margin problems with an optimum that is known without solving: `(problem, optimum)`.

    `margin` and `scale` are rounded to powers of two, and `offset` to a whole multiple of the scale, so that
    every entry is exact. The margin is then between 1 and 2 times `margin` × `scale`.
    """
    gap, unit = (
        2.0 ** round(math.log2(_positive(name, value(draw, option))))
        for name, option in (("margin", margin), ("scale", scale))
    )
    X = table(draw, rows, features, whole=True)
    normal, y = np.sign(direction(draw, X.shape[1])), signs(draw, len(X))
    squared, axis = normal @ normal, int(np.abs(normal).argmax())
    # Each row is moved along one axis until normal·x is ±(squared × gap), its margin, or beyond.
    beyond = np.abs(X[:, axis]) * pick(draw, (1, 1, 0))
    X[:, axis] += (y * (squared * gap + beyond) - X @ normal) / normal[axis]
    # Two rows face each other across the plane, so that no wider margin exists.
    pair = [int(y.argmax()), int(y.argmin())]
    X[pair] = np.outer(y[pair], normal * gap)
    shift = draw(integers(-2, 2)) + round(value(draw, offset) / unit)
    if np.abs(X).max() + abs(shift) >= 2.0**52 * min(gap, 1):
        raise InvalidArgument("the offset is too large for this margin and scale to be exact; lower it")
    alpha = np.zeros(len(y))
    alpha[pair] = 0.5 / (squared * (gap * unit) ** 2)
    optimum = Solution(normal / (squared * gap * unit), -shift * normal.sum() / (squared * gap) + 0.0, alpha)
    return Planted(Problem((X + shift) * unit, y), optimum)


def _placed(X: Array, scale: float, offset: float, margin: float) -> Array:
    if not (abs(offset) + 20 * scale) * X.shape[1] < 2.0**50 * margin * scale:
        raise InvalidArgument("rounding would close the margin; lower the offset or widen the margin")
    return X * scale + offset + 0.0


def _positive(name: str, number: float) -> float:
    if not 0 < number < math.inf:
        raise InvalidArgument(f"{name}={number!r} is not valid; pass a positive number")
    return number
