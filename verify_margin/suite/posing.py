"""From a problem to the nearest one that a target can be asked, and to the call that asks it."""

import math
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np

from ..arrays import Array, Mask, dense
from ..checks.boundary import CLEAR, clearance
from ..checks.judge import is_small
from ..family import MulticlassProblem
from ..problem import AnyProblem, Problem
from ..reference import Optimum
from ..reference.solving import Truth, optimum_of
from ..targets.driving import Call, astride
from ..targets.probes import as_asked, of_kind, scattered
from ..targets.spec import Spec
from .classes import where_it_turns
from .family import contest_for

PAIRS = 12  # of points astride the proven boundary
SCATTERED = 17


def posed[P: AnyProblem](spec: Spec, problem: P) -> P | None:
    """It is the problem itself if that needs no change, and None if there is nothing near it."""
    if problem.kernel.name not in spec.kernels or (problem.sample_weight is not None and not spec.weighted):
        return None
    if problem.n_rows < spec.least_rows or spec.n_features not in (None, problem.n_features):
        return None
    if isinstance(problem, Problem):
        return cast(P | None, _two_classes(spec, problem)) if spec.kind in ("svm", "perceptron") else None
    fits = (
        len(problem.labels) > 2 and spec.classes
        if isinstance(problem, MulticlassProblem)
        else problem.kind == spec.kind
    )
    return as_asked(spec, problem) if fits else None


def _two_classes(spec: Spec, problem: Problem) -> Problem | None:
    problem, cost = as_asked(spec, problem), spec.cost
    if problem.C is None and spec.kind == "svm" and (not cost.hard or problem.intercept == "none"):
        if (optimum := optimum_of(problem)) is None:
            return None
        if not cost.hard:  # no fixed C, however large, is a hard margin at every scale
            problem = problem.replace(C=10.0 ** math.ceil(math.log10(2 * optimum.alpha.max())))
    return problem if cost.rule != "nu" or _nu(spec, problem) else None


def resized(spec: Spec, problem: Problem) -> Any:
    """Of the target's kind, and of a size that it takes. New rows lie between two of their class."""
    X, y, weight = dense(problem.X), problem.y, problem.sample_weight
    if spec.intercept == "none" and problem.C is None and problem.is_linear and not spec.n_features:
        X = np.column_stack([X, np.ones(len(y))])  # as its callers must, for the classes to stay separable
    if (d := spec.n_features) and d > X.shape[1]:
        X = np.column_stack([X, np.random.default_rng(0).integers(-2, 3, (len(y), d - X.shape[1])) / 2])
    if len(y) < spec.least_rows > 10:
        random = np.random.default_rng(0)
        first = np.resize(np.arange(len(y)), spec.least_rows)
        second = [
            row if index < len(y) else random.choice(np.flatnonzero(y == y[row]))
            for index, row in enumerate(first)
        ]
        X, y, weight = (X[first] + X[second]) / 2, y[first], None if weight is None else weight[first]
    return of_kind(
        spec, problem if X.shape == problem.X.shape else problem.replace(X=X, y=y, sample_weight=weight)
    )


def call_for(spec: Spec, problem: AnyProblem, truth: Truth | None, seed: int, tol: float) -> tuple[Call, int]:
    """The call, and how many of its points are judged by their labels. Those come first, after the rows."""
    X, reading = dense(problem.X), spec.kernels[problem.kernel.name].reading
    rows = X if spec.kind == "perceptron" or not reading.shown or is_small(problem) else X[:0]
    near = X[:0]
    if isinstance(problem, MulticlassProblem):
        contest, rows = contest_for(spec, problem, truth), X
        near = where_it_turns(contest, X, CLEAR * tol) if contest else near
    elif isinstance(truth, Optimum) and spec.kind in ("svm", "one-class") and reading.methods:
        near = _astride(truth, X, CLEAR * tol)
    around = scattered(spec, problem, SCATTERED + problem.n_features * bool(len(rows)))
    near = near[:0] if spec.features == "unit-rows" else near  # it would move them
    call = spec.call(problem, np.vstack([rows, near, around]), seed)
    if spec.cost.rule == "nu" and not spec.cost.fixed and isinstance(problem, Problem):
        call = replace(call, arguments=call.arguments | {str(spec.cost.parameter): _nu(spec, problem)})
    return call, len(rows) + len(near)


def _astride(optimum: Optimum, X: Array, clear: float) -> Array:
    """Points between the rows at which every optimal f is just over `clear` from 0."""
    found, at_rows = [X[:0]], clearance(optimum, X)
    for side in (1, -1):
        inside, outside = X[side * at_rows > clear], X[side * at_rows <= clear]
        if count := min(PAIRS, len(inside) * len(outside)):
            first, second = np.divmod(
                np.linspace(0, len(inside) * len(outside) - 1, count).astype(int), len(outside)
            )
            found.append(
                astride(partial(_is_clear, optimum, side * clear), inside[first], outside[second])[0]
            )
    return np.vstack(found)


def _is_clear(optimum: Optimum, level: float, points: Array) -> Mask:
    return clearance(optimum, points) / level > 1


def _nu(spec: Spec, problem: Problem) -> float | None:
    """The ν with this problem's optimum, where ν is well-conditioned: a ν-solver's error grows with C."""
    if problem.C is None or problem.C > 2:
        return None
    if nu := spec.cost.fixed:  # its equivalent C must be at most 2, and Σα/ΣC falls as C grows
        weights = problem.costs / problem.costs.sum()
        optimum = optimum_of(widest := problem.replace(C=2.0))
        feasible = nu < 1.9 * min(weights[problem.y > 0].sum(), weights[problem.y < 0].sum())
        return nu if optimum and feasible and optimum.alpha.sum() / widest.costs.sum() < 0.95 * nu else None
    optimum = optimum_of(problem)
    if optimum is None or optimum.margin > 10:
        return None
    free = (optimum.alpha > 1e-3 * problem.costs) & (optimum.alpha < 0.999 * problem.costs)
    return float(optimum.alpha.sum() / problem.costs.sum()) if len(set(problem.y[free])) == 2 else None
