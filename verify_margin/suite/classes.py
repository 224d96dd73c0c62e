"""More than two classes: how a target chooses among them, and the cases that try it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from ..arrays import Array, Mask
from ..checks.boundary import CLEAR
from ..checks.classes import NAME, Contest
from ..diagnosis.outcome import Exercise
from ..family import MulticlassProblem
from ..problem import Problem
from ..reference.solving import optimum_of
from ..targets.classes import IN_PARTS, JOINT, PAIRS, REST, REST_BY_DISTANCE, SCHEMES
from ..targets.driving import astride
from ..targets.probes import KERNELS, Prober, as_asked, clouds
from ..targets.reading import Probe
from ..targets.spec import Spec

CASES = ((9, 2, 3), (14, 3, 3), (13, 2, 4), (22, 4, 5), (17, 2, 3), (24, 3, 4))  # rows, features, classes
BALANCED = 0.1  # ‖Σw‖ over the classes, beside ‖W‖: every step on a joint objective keeps the sum at 0


def class_cases(spec: Spec) -> Iterator[Exercise]:
    """Classes that overlap, unless it has no soft margin to overlap them with."""
    overlap = spec.kind == "svm" and spec.cost.soft and (spec.cost.fixed_C(20) or 1) <= 10
    for index, (rows, features, classes) in enumerate(CASES):
        kernel = KERNELS[list(spec.kernels)[index % len(spec.kernels) * overlap]]
        spread = (0.5, 2.5)[overlap and index > 0]
        problem = clouds(rows + spec.least_rows * classes - 6, spec.n_features or features, classes, spread)
        X = problem.X / (1 + 3 * (kernel.name == "polynomial")) + 0.5 * (spec.intercept != "none")
        yield Exercise(NAME, f"{classes} classes", as_asked(spec, problem.replace(X=X, kernel=kernel)))


def contest_of(spec: Spec, scheme: str, problem: MulticlassProblem) -> Contest | None:
    """None if an optimum that it needs is not known."""
    K, value = len(problem.labels), spec.cost.value(problem)

    def part(rows: Mask, positive: int) -> Problem:
        C = value and spec.cost.soft and spec.cost.C(value, int(rows.sum()))
        two = Problem(problem.X[rows], problem.y[rows] == positive, C or None, problem.kernel)
        return two.replace(loss=spec.loss, intercept=spec.intercept, intercept_scaling=spec.intercept_scaling)

    if scheme in JOINT:
        intercept = "none" if spec.intercept == "none" else "penalised"
        optima = [optimum_of(problem.replace(loss=scheme, intercept=intercept))]
    elif scheme == PAIRS:
        optima = [optimum_of(part(np.isin(problem.y, pair), pair[1])) for pair in combinations(range(K), 2)]
    else:
        optima = [optimum_of(part(problem.y >= 0, k)) for k in range(K)]
    known = [one for one in optima if one]
    return (
        Contest(known, K, scheme == PAIRS, scheme == REST_BY_DISTANCE) if len(known) == len(optima) else None
    )


def where_it_turns(contest: Contest, X: Array, clear: float) -> Array:
    """Points between the rows at which a class leads by just over `clear`."""
    found, leads = [X[:0]], contest.leads(X) > clear

    def clearly(k: int, points: Array) -> Mask:
        return contest.leads(points)[:, k] > clear

    for k in range(contest.n_classes):
        if count := min(8, int(leads[:, k].sum() * (~leads[:, k]).sum())):
            inside, outside = (
                np.resize(X[side], (count, X.shape[1])) for side in (leads[:, k], ~leads[:, k])
            )
            found.append(astride(partial(clearly, k), inside, outside)[0])
    return np.vstack(found)


def with_joint_objective(spec: Spec, probe: Prober, tol: float) -> Spec:
    """If it has one objective for all classes, it is no two-class solver, and is of the kind "multiclass"."""
    if not (spec.classes and spec.kind == "svm" and spec.cost.soft):
        return spec
    if not (scheme := spec.classes.scheme):
        probes = _overlapping(spec, probe)
        scheme = _exact_scheme(spec, probes, tol, SCHEMES)
        scheme = scheme or (JOINT[0] if _is_balanced(spec, probes) else "")
    if scheme not in JOINT:
        return spec
    weights, stated = spec.classes.weights, spec.origins.get("intercept") in ("given", "named")
    has_b = weights.b if weights else spec.intercept != "none"
    intercept = spec.intercept if stated else "penalised" if has_b else "none"
    return replace(spec, kind="multiclass", loss=scheme, intercept=intercept, caveats=(), unsettled=())


def with_scheme(spec: Spec, probe: Prober, tol: float) -> Spec:
    """Of a two-class SVM that takes more classes too: the scheme whose labels are nearest to its own."""
    if not spec.classes or spec.kind != "svm" or spec.classes.scheme:
        return spec
    probes = _overlapping(spec, probe)
    scheme = _exact_scheme(spec, probes, tol, IN_PARTS) or min(
        (REST, PAIRS), key=lambda one: sum(_errors(spec, one, probes))
    )
    return replace(spec, classes=replace(spec.classes, scheme=scheme))


def _overlapping(spec: Spec, probe: Prober) -> list[Probe]:
    cases = class_cases(replace(spec, kernels=dict(list(spec.kernels.items())[:1])))
    return [found for one in list(cases)[1:4] if not (found := probe(spec, one.problem)).seen.error]


def _exact_scheme(spec: Spec, probes: list[Probe], tol: float, schemes: Sequence[str]) -> str:
    fitting = (one for one in schemes if all(error < CLEAR * tol for error in _errors(spec, one, probes)))
    return next(fitting, "") if probes else ""


def _errors(spec: Spec, scheme: str, probes: list[Probe]) -> Iterator[float]:
    assert spec.classes
    for call, seen in probes:
        assert isinstance(call.problem, MulticlassProblem)
        contest = contest_of(spec, scheme, call.problem)
        yield contest.error(call.points, spec.classes.said(call, seen)) if contest else np.inf


def _is_balanced(spec: Spec, probes: list[Probe]) -> bool:
    assert spec.classes
    if not (spec.classes.weights and probes):
        return False
    found = [np.asarray(spec.classes.weights.solution(*one).w) for one in probes]
    return all(np.linalg.norm(w.sum(axis=0)) < BALANCED * np.linalg.norm(w) for w in found)
