"""Watch sub-gradient descent and perceptrons: try each reading of the run, and keep the one that fits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...arrays import Array, dense
from ...problem import Loss, Problem
from .cases import is_telling
from .descent_fault import explain, no_step, stray_step
from .descent_search import Search
from .flow import Flow, among
from .perceptron import variant, worse_pocket
from .prediction import prediction
from .pushes import first_stray, split
from .rules import Descent
from .walk import Walk, find_looks, walks
from .watched import Learner, Method, Watched, WrongStep


def watch_descent(problem: Problem, flow: Flow, kind: Learner) -> Watched | None:
    X, limit = dense(problem.X), float(kind == "svm")
    method: Method = "sub-gradient" if kind == "svm" else "perceptron"
    if len(np.unique(np.abs(X))) < X.size / 2 or X.shape[1] < 2 or not is_telling(problem):
        return None  # among repeated numbers, one sum of rows passes for another
    looks = find_looks(flow, X, dual=False) if problem.is_linear else {}
    primal = list(walks(problem, flow, looks, dual=False))
    found = [each for walk in primal for each in _descents(flow, walk, limit)]
    if not found and kind == "perceptron":
        dual = walks(problem, flow, find_looks(flow, X, dual=True), dual=True)
        found = [each for walk in dual for each in _descents(flow, walk, limit)]
    if all(each.pushes.alien[0] for each in found):
        wrong = _unlike_any_step(flow, X, primal, limit) if primal else None
        return Watched(method, wrong.number - 1, wrong) if wrong else None
    surest = sorted(found, key=lambda each: (each.pushes.certain.sum(), each.walk.agrees), reverse=True)
    if best := next((each for each in surest if not each.fault), None):
        return _watched(best, X) if best.is_explained() else None

    faulty = [(each, each.fault) for each in found if each.fault and each.walk.agrees and _has_kernel(each)]
    if not faulty:
        return None
    best, fault = max(faulty, key=lambda each: (each[0].pushes.certain.mean() > 0.9, each[1].step))
    if best.pushes.alien[: fault.step].any() or best.is_another_method():
        return None
    wrong = explain(Search(flow, best.walk, best.pushes, limit), fault, problem.C)
    return Watched(method, fault.step, wrong, dual_form=best.walk.dual) if wrong else None


def _descents(flow: Flow, walk: Walk, limit: float) -> Iterator[Descent]:
    """The walk under each loss for which nearly all its steps are shrinks and pushes."""
    below = (walk.margins < limit + 1e-9).astype(float)
    pulls: dict[Loss, Array] = {"hinge": below}
    if limit:
        pulls["squared_hinge"] = below * np.abs(1 - walk.margins)
    for loss, pull in pulls.items():
        pushes = split(walk, pull, shrinks=bool(limit)) if len(walk.w) > 1 else None
        if pushes and pushes.p[pushes.certain].any() and pushes.alien.mean() < 0.1:
            yield Descent(flow, walk, pushes, pull, loss, limit)


def _unlike_any_step(flow: Flow, X: Array, readings: list[Walk], limit: float) -> WrongStep | None:
    """The fault of a w that predicts and has never left 0, or that leaves the span of the rows."""
    walk = readings[0]
    if len(walk.w) == 1:
        predicts = any(
            np.array_equal(flow.values[time], flow.values[walk.stored[0]])
            for time in prediction(flow, X).model
        )
        return (
            no_step(flow, walk.looks, limit)
            if (predicts or flow.is_cut) and not walk.w.any() and len(walk.looks) > 1
            else None
        )
    strays = [(k, each) for each in readings if (k := first_stray(each)) is not None]
    if len(strays) < len(readings):
        return None
    k, walk = max(strays, key=lambda each: each[0])
    return stray_step(flow, walk, k)


def _has_kernel(descent: Descent) -> bool:
    """A solver in dual form is judged only if it scores with the problem's own kernel."""
    flow, walk = descent.flow, descent.walk
    if not walk.dual:
        return True
    used = flow.sources(walk.looks[-1:], walk.starts[-1] - 50, hops=3)
    return any(among(flow.values[time], walk.rows[np.triu_indices(len(walk.y), 1)]).any() for time in used)


def _watched(descent: Descent, X: Array) -> Watched:
    walk, limit, sure = descent.walk, descent.limit, descent.pushes.certain
    margins, pushed = walk.margins[sure], descent.pushes.p[sure] != 0
    intercept, _, scaling = descent.intercept
    without_b = walk.margins - walk.y * walk.b[:-1, None]
    tested = {
        "margin": not limit
        or ((margins > 1).sum() * descent.width >= 10 * len(X) and (margins[pushed] > 0.5).any()),
        "b": intercept == "none"
        or all(any(descent.margin_faults(each)) for each in (without_b, 2 * without_b - walk.margins)),
        "objective": not limit or descent.shrinking.C is not None,
    }
    untested = frozenset(rule for rule in tested if not tested[rule])
    seen = Watched("perceptron", int(sure.sum()), None, untested, intercept=intercept, mode=descent.mode)
    if limit:
        return replace(
            seen, method="sub-gradient", C=descent.shrinking.C, loss=descent.loss, intercept_scaling=scaling
        )
    name, right = variant(descent.flow, X, walk, descent.visits)
    wrong = worse_pocket(descent.flow, X) if (name, right) == ("pocket", False) else None
    return replace(seen, wrong=wrong, variant=name, returns_right=right, dual_form=walk.dual)
