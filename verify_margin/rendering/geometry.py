"""Windows, level lines and hulls in the plane."""

import math
from collections.abc import Iterable

import numpy as np

from ..arrays import Array
from ..results import Boundary, Line, Point

Window = tuple[float, float, float, float]  # left, right, bottom, top

ASPECT = 4 / 3  # of the area in which a picture is drawn
PADDING = 0.14


def padded(low: float, high: float, share: float = PADDING) -> Point:
    """A range a little wider than the given one, and wide enough for floats to divide."""
    size = max(abs(low), abs(high))
    room = max((high - low) * share, size * 1e-14, 1e-300) if high > low else (size or 1) / 2
    return low - room, high + room


def window_of(points: Array, *, isometric: bool) -> Window:
    """A window round the points. If `isometric`, right angles stay right unless that flattens the data."""
    (left, bottom), (right, top) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    width, height = right - left, (top - bottom) * ASPECT
    longer, shorter = max(width, height), min(width, height)
    if isometric and not 0 < shorter < longer / 8:
        across, up = (longer - width) / 2, (longer - height) / ASPECT / 2
        left, right, bottom, top = left - across, right + across, bottom - up, top + up
    return (*padded(left, right), *padded(bottom, top))


def straight(slope: Point, offset: float, window: Window) -> Boundary:
    """Where slope·p + offset is 0 and ±1 within the window."""
    left, right, bottom, top = window
    corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
    values = [slope[0] * x + slope[1] * y + offset for x, y in corners]

    def level(value: float) -> list[Line]:
        line = []
        for i in range(4):
            (x0, y0), (x1, y1), before, after = corners[i - 1], corners[i], values[i - 1], values[i]
            if (before < value) != (after < value) and math.isfinite(after - before):
                share = (value - before) / (after - before)
                line.append((x0 + share * (x1 - x0), y0 + share * (y1 - y0)))
        return [line] if len(line) == 2 else []

    return Boundary(zero=level(0), margins=level(-1) + level(1))


def curved(xs: Array, ys: Array, values: Array) -> Boundary:
    """Where a function is 0 and ±1, from its values on a grid."""
    from contourpy import contour_generator

    contours = contour_generator(xs, ys, values, line_type="Separate")

    def level(value: float) -> list[Line]:
        return [[(x, y) for x, y in np.asarray(line).tolist()] for line in contours.lines(value)]

    return Boundary(zero=level(0), margins=level(-1) + level(1))


def interpolated(xs: Array, ys: Array, values: Array, points: Array) -> Array:
    """What a grid of values says at points inside it."""
    across, up = (np.interp(points[:, k], axis, np.arange(len(axis))) for k, axis in enumerate((xs, ys)))
    j, i = np.minimum(across.astype(int), len(xs) - 2), np.minimum(up.astype(int), len(ys) - 2)
    below, above = (values[k, j] + (across - j) * (values[k, j + 1] - values[k, j]) for k in (i, i + 1))
    return np.asarray(below + (up - i) * (above - below))


def hull(points: Array) -> Line:
    """The convex hull's corners by Andrew's monotone chain, which copes with points in one line."""

    def half(ordered: Iterable[Point]) -> Line:
        chain: Line = []
        for x, y in ordered:
            while len(chain) > 1:
                (x0, y0), (x1, y1) = chain[-2:]
                if (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0):
                    break
                chain.pop()
            chain.append((x, y))
        return chain[:-1]

    ordered = sorted({(x, y) for x, y in points.tolist()})
    return half(ordered) + half(reversed(ordered)) or ordered
