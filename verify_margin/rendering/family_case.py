"""A regression, one-class or multiclass problem and an answer, as a `Case` with its picture."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..arrays import Array, Indices, dense
from ..family import MulticlassProblem, RegressionProblem
from ..kernels import Precomputed
from ..problem import AnyProblem
from ..results import Answer, Boundary, Case, Line, Picture, finite
from ..solution import Solution
from . import geometry, words
from .case import MAX_ROWS, MAX_W, WORST_ROWS, among, choose_rows, finite_list, first_features, rows_of
from .picture import in_values, is_finite, picture_of

GRID = (80, 60)
BUDGET = 10_000_000  # kernel values for one curve

Drawn = dict[str, tuple[Solution, Array]]  # by name: an answer, and its f at the rows shown


@np.errstate(all="ignore")
def describe_family_case(
    problem: AnyProblem,
    optimum: Solution | None,
    optimum_answer: Answer | None,
    solution: Solution | None,
    decision: Array | None,
    objective: float | None,
    at_fault: Sequence[int],
) -> Case:
    """`decision` is f at each row under `solution`, or under `optimum` if there is no solution."""
    multiclass, shown, n = isinstance(problem, MulticlassProblem), solution or optimum, problem.n_rows
    y, alpha = (
        vars(problem).get("y", np.ones(n, dtype=int)),
        shown.alpha if shown and decision is not None else None,
    )
    best = optimum.alpha if optimum and solution else None
    # Of several classes, a row shows its own class's.
    alpha, best = (one[np.arange(n), y] if multiclass and one is not None else one for one in (alpha, best))
    faulty = list(at_fault[:MAX_ROWS])
    rows = choose_rows(y if multiclass else np.ones(n), faulty, None if alpha is None else np.abs(alpha))
    values = problem.margins(decision) if multiclass and decision is not None else decision
    columns: dict[str, list[Any]] = {
        "index": rows.tolist(),
        "x": first_features(problem, rows),
        "y": y[rows].tolist(),
        "cost": finite_list(problem.costs[rows], len(rows)),
        "alpha": finite_list(None if alpha is None else alpha[rows], len(rows)),
        "optimal_alpha": finite_list(None if best is None else best[rows], len(rows)),
        "margin" if multiclass else "value": finite_list(None if values is None else values[rows], len(rows)),
        "at_fault": among(rows, at_fault, n),
    }
    drawn: Drawn = {}
    if optimum and (solution or decision is None):
        drawn["optimum"] = optimum, problem.decision_function(optimum, problem.X[rows])
    if shown and decision is not None and np.isfinite(decision).all():
        drawn["candidate" if solution else "optimum"] = shown, decision[rows]
    return Case(
        problem=problem.describe(),
        kind=problem.kind,
        labels=[str(label) for label in vars(problem).get("labels", ())],
        n_rows=n,
        n_features=problem.n_features,
        rows=rows_of(columns),
        n_at_fault=len(at_fault),
        worst_rows=faulty[:WORST_ROWS],
        candidate=_answer(problem, solution, objective) if solution else None,
        optimum=optimum_answer,
        picture=_draw(problem, rows, drawn) if drawn else None,
    )


def _answer(problem: AnyProblem, solution: Solution, objective: float | None) -> Answer:
    w = solution.w if problem.is_linear and solution.w is not None and solution.w.size <= MAX_W else None
    shows_b = solution.w is not None or solution.alpha is not None
    b = np.asarray(solution.b).tolist() if shows_b and np.isfinite(solution.b).all() else None
    return Answer(
        w=w.tolist() if w is not None and np.isfinite(w).all() else None, b=b, objective=finite(objective)
    )


def _draw(problem: AnyProblem, rows: Indices, drawn: Drawn) -> Picture | None:
    picture = None
    with suppress(Exception):  # an answer, or a user's kernel, need not have values between the rows
        picture = _in_features(problem, rows, drawn)
    picture = picture or _in_values(problem, rows, drawn)
    if picture and len(rows) < problem.n_rows:
        picture.caption += (
            f" {len(rows):,} of {problem.n_rows:,} rows are shown, favouring those that matter most."
        )
    return picture if picture and is_finite(picture.window) else None


def _in_features(problem: AnyProblem, rows: Indices, drawn: Drawn) -> Picture | None:
    """A regression on one feature, or any other problem on two."""
    regression = isinstance(problem, RegressionProblem)
    affordable = problem.is_linear or problem.n_rows * math.prod(GRID) <= BUDGET
    if problem.n_features != 2 - regression or isinstance(problem.kernel, Precomputed) or not affordable:
        return None
    points, boundaries = dense(problem.X[rows]), {}
    points = np.column_stack([points, problem.y[rows]]) if isinstance(problem, RegressionProblem) else points
    window = geometry.window_of(points, isometric=not regression)
    xs, ys = np.linspace(*window[:2], GRID[0]), np.linspace(*window[2:], GRID[1])
    grid = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    for name, (solution, _) in drawn.items():
        f = problem.decision_function(solution, grid[:, : problem.n_features]).reshape(len(ys), len(xs), -1)
        if isinstance(problem, RegressionProblem):
            tube = problem.tube(problem.decision_function(solution, problem.X))
            curve, *edges = (_zeros(xs, ys, f[..., 0] - ys[:, None] + edge) for edge in (0, -tube, tube))
            boundaries[name] = Boundary(zero=curve, margins=edges[0] + edges[1])
        else:
            leads = (
                [f[..., k] - np.delete(f, k, -1).max(-1) for k in range(f.shape[-1])]
                if f.shape[-1] > 1
                else [f[..., 0]]
            )
            boundaries[name] = Boundary(
                zero=[line for lead in leads for line in _zeros(xs, ys, lead)], margins=[]
            )
    if regression:
        return picture_of("The targets, with f and its tube.", ("x", "y"), window, points, boundaries)
    return picture_of("The two features.", (words.feature(0), words.feature(1)), window, points, boundaries)


def _zeros(xs: Array, ys: Array, values: Array) -> list[Line]:
    return geometry.curved(xs, ys, values).zero


def _in_values(problem: AnyProblem, rows: Indices, drawn: Drawn) -> Picture | None:
    if isinstance(problem, RegressionProblem):
        name, (_, f) = list(drawn.items())[-1]
        points = np.column_stack([f, problem.y[rows]])
        window = geometry.window_of(np.vstack([points, points[:, ::-1]]), isometric=False)
        tube = problem.subset(rows).tube(f) if problem.costs[rows].any() else 0.0
        diagonal, *edges = (geometry.straight((1, -1), edge, window).zero for edge in (0, -tube, tube))
        boundary = Boundary(zero=diagonal, margins=edges[0] + edges[1])
        caption = "Each row's target against its prediction. A row inside the tube has no loss."
        return picture_of(caption, (f"the {name}'s f(x)", "y"), window, points, {name: boundary})
    if isinstance(problem, MulticlassProblem):
        leads = {name: problem.margins(f, rows) for name, (_, f) in drawn.items()}
        return in_values(rows, leads, "lead of the true class")
    return in_values(rows, {name: f for name, (_, f) in drawn.items()}, margin=0)
