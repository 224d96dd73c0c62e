"""Tables of small numbers in the shapes that solvers get wrong.

Only integers below 100 are drawn. Hypothesis mixes larger constants from whatever modules are loaded into
its draws, so that the same seed would give different data in different programs.
"""

from functools import cache

import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from ..arrays import Array

Size = int | tuple[int, int]  # one value, or a range with both ends included
SPAN = 4  # entries lie within ±SPAN
SHAPES = ("plain", "plain", "plain", "duplicates", "collinear", "wide")
DRAWN_ENTRIES = 6  # the rest of a larger table comes from a drawn seed, which is many times quicker


@cache
def integers(low: int, high: int) -> st.SearchStrategy[int]:
    return st.integers(low, high)


def pick[T](draw: st.DrawFn, options: tuple[T, ...]) -> T:
    return options[draw(integers(0, len(options) - 1))]


def value[T](draw: st.DrawFn, option: T | st.SearchStrategy[T]) -> T:
    """An option may be a value or a strategy."""
    return draw(option) if isinstance(option, st.SearchStrategy) else option


def span(name: str, size: Size, least: int) -> tuple[int, int]:
    low, high = (size, size) if isinstance(size, int) else size
    if not least <= low <= high:
        raise InvalidArgument(f"{name}={size!r} is not valid; pass a number or (low, high), from {least} up")
    return low, high


def generator(draw: st.DrawFn, *mixed_in: int) -> np.random.Generator:
    """Hypothesis often varies one draw of an earlier example; with that `mixed_in`, the rest varies too."""
    return np.random.default_rng([draw(integers(0, 99)), *(number % 100 for number in mixed_in)])


def count(draw: st.DrawFn, low: int, high: int) -> int:
    """A number from low to high, often near the low end."""
    most = min(high - low, 99)
    steps = draw(integers(0, min(most, pick(draw, (2, 6, 99, 99, 99)))))
    return low + (steps * (high - low) // most if most else 0)


def table(draw: st.DrawFn, rows: Size, features: Size, *, whole: bool = False) -> Array:
    """Rows of numbers within ±SPAN: whole ones, or, unless `whole`, sometimes multiples of 1/64."""
    (fewest, most), (narrowest, widest) = span("rows", rows, 2), span("features", features, 1)
    shape = pick(draw, SHAPES)
    if shape == "wide" and fewest < widest:
        n = count(draw, fewest, min(most, widest - 1))
        d = count(draw, max(narrowest, n + 1), widest)
    else:
        n, d = count(draw, fewest, most), count(draw, narrowest, widest)
    entries = np.array([draw(integers(-SPAN, SPAN)) for _ in range(min(n * d, DRAWN_ENTRIES))], dtype=float)
    if n * d > DRAWN_ENTRIES:
        steps = 1 if whole else pick(draw, (1, 64, 64))
        rest = (
            generator(draw, n, d, *entries.astype(int).tolist()).integers(
                -SPAN * steps, SPAN * steps + 1, n * d - DRAWN_ENTRIES
            )
            / steps
        )
        entries = np.concatenate([entries, rest])
    X = entries.reshape(n, d)
    if shape == "duplicates":
        X[n - n // 2 :] = X[: n // 2]
    elif shape == "collinear":
        X = np.outer(X[:, 0], np.where(X[0] < 0, -1.0, 1.0))
    return X


def signs(draw: st.DrawFn, n: int) -> Array:
    """Labels with both classes: mixed, sorted, or one row against the rest."""
    kind, first = pick(draw, ("mixed", "mixed", "mixed", "sorted", "lone")), pick(draw, (1.0, -1.0))
    y = np.full(n, -first)
    if kind != "lone" and n > 2:
        y = generator(draw, n).choice([-1.0, 1.0], n)
    y[:2] = first, -first
    return first * np.sort(first * y) if kind == "sorted" else y


def direction(draw: st.DrawFn, d: int) -> Array:
    """A short vector of whole numbers that is not 0."""
    w = np.array([draw(integers(-2, 2)) for _ in range(min(d, 4))] + [0] * (d - 4), dtype=float)
    w[0] += not w.any()
    return w
