"""From a problem and an answer to a `Case` that can be shown."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Array, Indices, dense
from ..kernels import Precomputed
from ..problem import AnyProblem, Problem
from ..results import Answer, Case, Row
from ..solution import Solution
from .function import DrawnFunction
from .picture import draw

MAX_ROWS = 1000
MAX_AT_FAULT = 200  # of those rows, so that healthy ones are left to compare with
MAX_SUPPORT = 300
MAX_FEATURES = 6  # in a row
MAX_W = 1000  # a longer w is left out
WORST_ROWS = 20


def describe_case(
    problem: Problem,
    *,
    solution: Solution | None = None,
    margins: Array | None = None,
    optimum: Solution | None = None,
    optimum_answer: Answer | None = None,
    objective: float | None = None,
    at_fault: Sequence[int] = (),
    hull_weights: Array | None = None,
    error: str = "",
    output: str = "",
) -> Case:
    """The rows, answers and picture of one problem.

    `margins` is y f(x) at each row under `solution`, or under `optimum` if there is no solution.
    `at_fault` lists the worst row first. `hull_weights` sum to 1 within each class, and give the point
    common to both hulls. Parts of an answer that have the wrong size or are not finite are left out.
    """
    with np.errstate(all="ignore"):
        candidate = DrawnFunction(problem, solution, margins) if solution else None
        ideal = DrawnFunction(problem, optimum, None if solution else margins) if optimum else None
        shown = candidate or (None if error else ideal)
        alpha = shown.alpha if shown else None
        best = ideal.alpha if ideal and ideal is not shown else None
        hull_weights = None if hull_weights is None else np.asarray(hull_weights, dtype=np.float64)
        faulty = [int(row) for row in at_fault[:MAX_ROWS]]
        rows = choose_rows(problem.y, faulty, alpha if hull_weights is None else hull_weights)
        values = shown.at(rows) if shown else None
        columns: dict[str, list[Any]] = {
            "index": rows.tolist(),
            "x": first_features(problem, rows),
            "y": problem.y[rows].astype(int).tolist(),
            "cost": finite_list(problem.costs[rows], len(rows)),
            "alpha": finite_list(None if alpha is None else alpha[rows], len(rows)),
            "optimal_alpha": finite_list(None if best is None else best[rows], len(rows)),
            "margin": finite_list(None if values is None else values * problem.y[rows], len(rows)),
            "at_fault": among(rows, at_fault, problem.n_rows),
            "hull_weight": finite_list(None if hull_weights is None else hull_weights[rows], len(rows)),
        }
        return Case(
            problem=problem.describe(),
            n_rows=problem.n_rows,
            n_features=problem.n_features,
            rows=rows_of(columns),
            n_at_fault=len(at_fault),
            worst_rows=faulty[:WORST_ROWS],
            loss=problem.loss,
            candidate=_answer(candidate, objective) if candidate else None,
            optimum=optimum_answer,
            picture=draw(problem, rows, candidate, ideal, hull_weights),
            error=error,
            output=output,
        )


def rows_of(columns: dict[str, list[Any]]) -> list[Row]:
    return [Row(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]


def choose_rows(classes: Array | Indices, at_fault: list[int], weights: Array | None) -> Indices:
    """All rows, or else the worst at fault and a seeded sample of the support and of each class."""
    if len(classes) <= MAX_ROWS:
        return np.arange(len(classes))
    generator = np.random.default_rng(0)

    def sample(rows: Indices, size: int) -> Indices:
        return rows if len(rows) <= size else generator.choice(rows, size, replace=False)

    chosen = [np.array(at_fault[:MAX_AT_FAULT], dtype=np.intp)]
    if weights is not None:
        chosen.append(sample(np.flatnonzero(weights > 0), MAX_SUPPORT))
    labels = np.unique(classes)[::-1]
    each = (MAX_ROWS - sum(map(len, chosen))) // len(labels)
    chosen += [sample(np.flatnonzero(classes == label), each) for label in labels]
    return np.unique(np.concatenate(chosen))


def among(rows: Indices, members: Sequence[int], n_rows: int) -> list[bool]:
    mask = np.zeros(n_rows, dtype=bool)
    mask[np.asarray(members, dtype=np.intp)] = True
    return list(mask[rows].tolist())


def first_features(problem: AnyProblem, rows: Indices) -> list[list[float]]:
    width = 0 if isinstance(problem.kernel, Precomputed) else MAX_FEATURES
    return list(dense(problem.X[rows, :width]).tolist())


def finite_list(values: Array | None, size: int) -> list[float | None]:
    if values is None:
        return [None] * size
    return [value if math.isfinite(value) else None for value in values.tolist()]


def _answer(function: DrawnFunction, objective: float | None) -> Answer:
    w, norm = function.w, function.norm
    # Decision values alone do not show b.
    b = math.nan if w is None and function.alpha is None else function.b
    scalars = np.array([b, 1 / norm if norm else math.nan, objective], dtype=np.float64)
    intercept, margin, value = finite_list(scalars, 3)
    shown: list[Any] | None = None if w is None or len(w) > MAX_W else finite_list(w, len(w))
    return Answer(w=shown, b=intercept, margin=margin, objective=value)
