"""A case in two dimensions. In every view, a row lies on its true side of each boundary."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Indices, Matrix, dense
from ..kernels import Precomputed
from ..problem import Problem
from ..results import Boundary, Picture
from . import geometry, words
from .function import DrawnFunction
from .geometry import Window

GRID_POINTS = (900, 7500)  # fewer would make curves too coarse; more would not show
SLACK = 0.05  # how near a boundary, in units of functional margin, a row may be drawn across it
LANES = "class"  # the label of an axis that only keeps the two classes apart


@dataclass(frozen=True)
class _Drawn:
    function: DrawnFunction
    values: Array  # at the rows shown


@dataclass(frozen=True)
class _Plane:
    """A linear view of the features."""

    points: Array
    axes: Array  # one row for each coordinate, of length 1 or 0
    labels: tuple[str, str]
    caption: str


def draw(
    problem: Problem,
    rows: Indices,
    candidate: DrawnFunction | None,
    optimum: DrawnFunction | None,
    hull_weights: Array | None,
) -> Picture | None:
    """The most direct view that is true, or None if there is none."""
    drawn = {
        name: _Drawn(function, values)
        for name, function in (("optimum", optimum), ("candidate", candidate))
        if function and (values := function.at(rows)) is not None and np.isfinite(values).all()
    }
    picture = _in_features(problem, rows, drawn, hull_weights) or in_values(
        rows, {name: each.values for name, each in drawn.items()}
    )
    if picture is None:
        return None
    notes = [f"The {name}'s f is the same at every row." for name in drawn if not np.ptp(drawn[name].values)]
    if len(rows) < problem.n_rows:
        notes.append(f"{len(rows):,} of {problem.n_rows:,} rows are shown, favouring those that matter most.")
    picture.caption = " ".join([picture.caption, *notes])
    return picture


def _in_features(
    problem: Problem, rows: Indices, drawn: Mapping[str, _Drawn], hull_weights: Array | None
) -> Picture | None:
    if isinstance(problem.kernel, Precomputed) or (
        drawn and not problem.is_linear and problem.n_features > 2
    ):
        return None
    slopes = {name: each.function.w for name, each in drawn.items() if each.function.w is not None}
    if problem.is_linear and len(slopes) < len(drawn):
        return None
    plane = _plane(problem.X[rows], problem.y[rows], slopes)
    window = geometry.window_of(plane.points, isometric=problem.n_features > 1)
    if not is_finite(window):
        return None
    if problem.n_features == 1:
        window = (*window[:2], -2.5, 2.5)
    boundaries = {
        name: _straight(each, plane, window) if problem.is_linear else _curved(each, plane, window)
        for name, each in drawn.items()
    }
    if None in boundaries.values():
        return None
    picture = picture_of(plane.caption, plane.labels, window, plane.points, boundaries)
    if hull_weights is not None and problem.is_linear:
        _add_hulls(picture, problem, rows, plane, hull_weights)
    return picture


def _plane(X: Matrix, y: Array, slopes: Mapping[str, Array]) -> _Plane:
    """The features themselves, or else a plane that holds each w: there every f is drawn exactly."""
    if X.shape[1] == 1:
        points = np.column_stack([dense(X)[:, 0], y])
        return _Plane(points, np.eye(2, 1), ("x", LANES), "The one feature, with a lane for each class.")
    if X.shape[1] == 2:
        return _Plane(dense(X), np.eye(2), (words.feature(0), words.feature(1)), "The two features.")
    wanted = [(f"along the {name}'s w", w) for name, w in slopes.items()]
    wanted.append(
        ("from one class's mean to the other's", X.T @ (y / np.where(y > 0, (y > 0).sum(), (y < 0).sum())))
    )
    found: dict[str, Array] = {}
    for label, direction in wanted[: len(slopes) or 1]:
        if (axis := _orthogonal(direction, list(found.values()))).any():
            found["towards the candidate's w" if found else label] = axis
    for label in ["a direction of wide spread", "another direction of wide spread"][: 2 - len(found)]:
        found[label] = _spread(X, list(found.values()))
    axes, (across, up) = np.array(list(found.values())), found
    caption = f"{X.shape[1]:,} features projected on a plane"
    caption += " that holds w, so each row's distance from a boundary is true." if slopes else "."
    return _Plane(np.column_stack([X @ axis for axis in axes]), axes, (across, up), caption)


def _orthogonal(direction: Array, axes: list[Array]) -> Array:
    """The unit vector along what `axes` leave of `direction`, or 0 if they leave only rounding."""
    direction = direction / np.abs(direction).max()
    for axis in axes:
        direction -= (direction @ axis) * axis
    length = np.linalg.norm(direction)
    return np.asarray(direction / length) if length > 1e-7 else np.zeros(len(direction))


def _spread(X: Matrix, axes: list[Array]) -> Array:
    """Roughly the principal direction at right angles to `axes`, by the power method."""
    along = np.cos(np.arange(X.shape[0]) ** 2)
    for _ in range(3):
        direction = _orthogonal(X.T @ (along - along.mean()), axes)
        along = X @ direction
    return direction


def _straight(drawn: _Drawn, plane: _Plane, window: Window) -> Boundary | None:
    assert drawn.function.w is not None
    slope, b = plane.axes @ drawn.function.w, drawn.function.b
    if not _same_sides(plane.points @ slope + b, drawn.values):
        return None
    return geometry.straight((float(slope[0]), float(slope[1])), b, window)


def _curved(drawn: _Drawn, plane: _Plane, window: Window) -> Boundary | None:
    size, features = min(drawn.function.affordable, GRID_POINTS[1]), plane.axes.shape[1]
    if size < GRID_POINTS[0]:
        return None
    height = 2 if features == 1 else int(math.sqrt(size / geometry.ASPECT))
    xs, ys = np.linspace(*window[:2], min(int(size / height), 800)), np.linspace(*window[2:], height)
    grid = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)[:, :features]
    values = drawn.function.expansion(grid).reshape(len(ys), len(xs))
    if not (np.abs(values) < 1e300).all():
        return None
    if not _same_sides(geometry.interpolated(xs, ys, values, plane.points), drawn.values):
        return None  # f changes faster than the grid can follow
    return geometry.curved(xs, ys, values)


def _same_sides(shown: Array, true: Array) -> bool:
    clear = np.abs(true) > SLACK * min(1, np.abs(true).max())
    return bool(np.isfinite(shown).all() and (np.sign(shown) == np.sign(true))[clear].all())


def in_values(
    rows: Indices, drawn: Mapping[str, Array], what: str = "f(x)", margin: float = 1
) -> Picture | None:
    """Each row at its decision values, which any kernel has. The `margin` is 1, or 0 if there is none."""
    if not drawn:
        return None
    columns = {f"the {name}'s {what}": values for name, values in drawn.items()}
    if len(drawn) == 2:
        caption = "Each row at its two decision values. Where they agree, it lies on the diagonal."
    else:
        caption, columns["position among the rows"] = (
            "Each row at its decision value.",
            rows.astype(np.float64),
        )
    points = np.column_stack(list(columns.values()))
    band = margin * np.array([[-1, -1], [1, 1 if len(drawn) == 2 else 0]])
    window = geometry.window_of(np.vstack([points, band]), isometric=False)
    slopes = zip(drawn, [(1.0, 0.0), (0.0, 1.0)], strict=False)
    boundaries = {name: geometry.straight(slope, 0, window) for name, slope in slopes}
    if not margin:
        boundaries = {name: Boundary(zero=one.zero, margins=[]) for name, one in boundaries.items()}
    across, up = columns
    return picture_of(caption, (across, up), window, points, boundaries) if is_finite(window) else None


def _add_hulls(picture: Picture, problem: Problem, rows: Indices, plane: _Plane, weights: Array) -> None:
    used = np.flatnonzero(weights > 0)
    points = np.asarray(problem.X[used] @ plane.axes.T)
    common = weights[used] @ points / 2  # the mean of the two classes' points, which are the same
    points, y = np.vstack([plane.points, points]), np.concatenate([problem.y[rows], problem.y[used]])
    for sign in (1, -1):
        side = points[y == sign]
        if problem.n_features == 1:  # an interval, drawn as a band that reaches the middle
            side = np.array([(x, sign * reach) for x in side[:, 0] for reach in (-0.4, 1.4)])
        picture.hulls.append(geometry.hull(side))
    picture.common_point = (float(common[0]), float(common[1]))
    picture.caption += " The common point lies in both classes' convex hulls, so no boundary parts them."


def picture_of(
    caption: str,
    labels: tuple[str, str],
    window: Window,
    points: Array,
    boundaries: Mapping[str, Boundary | None],
) -> Picture:
    return Picture(
        caption=caption,
        x_label=labels[0],
        y_label=labels[1],
        window=window,
        points=[(x, y) for x, y in points.tolist()],
        candidate=boundaries.get("candidate"),
        optimum=boundaries.get("optimum"),
    )


def is_finite(window: Window) -> bool:
    return all(abs(edge) < 1e306 for edge in window)
