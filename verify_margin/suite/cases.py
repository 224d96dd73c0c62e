"""The well-conditioned cases that a solver is run on: a trivial one, fixed hard ones, generated ones."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from ..arrays import squared_norms
from ..checks import agreement, classes
from ..checks.perceptron import CONTRACT
from ..diagnosis.outcome import Exercise
from ..kernels import RBF, Polynomial
from ..problem import AnyProblem, Problem
from ..targets.probes import KERNELS
from ..targets.spec import Spec
from .callers import HABITS, whole_numbers
from .family_cases import family_strategies, well_conditioned
from .posing import posed, resized
from .relations import RELATIONS

OPTIMALITY = {
    "hard-margin": "optimal on separable data",
    "soft-margin": "optimal under a C, linear kernel",
    "rbf-kernel": "optimal under the RBF kernel",
    "polynomial-kernel": "optimal under the polynomial kernel",
    "sample-weights": "optimal with weights on the rows",
}
_OF_ANY_KIND = {
    "predict": "its predictions at new points are those of its own parameters",
    "many-rows": "right on some hundred rows",
    "many-features": "right on dozens of features",
    **{name: f"right {habit.words}" for name, habit in HABITS.items()},
}
_SEVERAL = {classes.NAME: "right with three or more classes"}
_OF_THE_FAMILY = {"linear-kernel": "optimal under the linear kernel"} | dict(list(OPTIMALITY.items())[2:])
PROPERTIES = {
    "svm": {
        **OPTIMALITY,
        agreement.NAME: agreement.STATEMENT,
        **{name: statement for name, (_, statement) in RELATIONS.items()},
        **_SEVERAL,
        **_OF_ANY_KIND,
    },
    "perceptron": CONTRACT | _SEVERAL | _OF_ANY_KIND,
    **dict.fromkeys(("regression", "one-class", "multiclass"), _OF_THE_FAMILY | _OF_ANY_KIND),
}
OWN_DATA = "your-data"
MAX_STIFFNESS = 100  # C‖x‖² of a linear soft-margin case
KEPT = 200  # the most problems of one family that are kept for the next run
LARGE_C = 100  # a solver fixed above this is well-conditioned only on separable data

# name: (positive rows, negative rows, C)
FIXED: dict[str, tuple[list[list[float]], list[list[float]], float | None]] = {
    "trivial": ([[2, 2], [3, 2]], [[0, 0], [-1, 0]], None),
    "two rows": ([[1, 1]], [[0, 0]], None),
    "textbook, 3 rows": ([[3, 3], [4, 3]], [[1, 1]], None),
    "textbook, 5 rows": ([[1, 2], [2, 3], [3, 3]], [[2, 1], [3, 2]], None),
    "one feature": ([[3], [5], [4]], [[1], [-2]], None),
    "more features than rows": ([[1, 0, 2, -1, 3]], [[0, 1, -1, 2, 1], [2, 2, 0, 1, -1]], None),
    "duplicates": ([[2, 1], [2, 1], [3, 3]], [[0, 0], [0, 0], [-1, 1]], None),
    "a lone row": ([[4, 3]], [[0, 0], [1, -1], [-2, 1], [0, 2], [-1, -2], [1, 1]], None),
    "many rows on the margin": ([[2, -1], [2, 0], [2, 1], [2, 3]], [[0, -2], [0, 0], [0, 1], [0, 2]], None),
    "a row at the origin, a constant feature": ([[0, 0], [1, 0]], [[3, 0], [5, 0]], None),
    "no free support vector": ([[4, 1], [5, 2], [7, 1]], [[1, 1], [2, 0], [3, 2]], 1 / 32),
    "two rows, both at C": ([[4]], [[3]], 0.5),
    "an outlier": ([[2, 2], [3, 1], [3, 3], [-1, 0]], [[0, 0], [-1, 1], [1, -1], [-2, -1]], 1.0),
    "conflicting duplicates": ([[1, 1], [2, 3], [3, 2]], [[1, 1], [-1, 0], [0, -2]], 1.0),
    "w = 0": ([[0, 1]], [[-1, 1], [1, 1], [0, 3]], 1.0),
    "exclusive or": ([[-1, 1], [1, -1]], [[-1, -1], [1, 1]], 2.0),
}
NOT_SEPARABLE = ("conflicting duplicates", "exclusive or")


def exercises_for(spec: Spec, examples: int, seed: int) -> list[Exercise]:
    """The fixed cases, and `examples` generated ones, as this target can be asked them."""
    # In a thread of its own, Hypothesis does not see a test of the user's that may be running around us.
    with ThreadPoolExecutor(1) as pool:
        generated = pool.submit(lambda: list(_generated(spec, examples, seed))).result()
    # Any first part of them is a fair sample, in case the run is cut short.
    return [
        *_adapted(spec, _fixed(spec)),
        *(generated[index] for index in np.random.default_rng(0).permutation(len(generated))),
    ]


def plain_cases(spec: Spec) -> list[Exercise]:
    """A few in whole numbers, to be put to it in each way that callers have."""
    kernel, C = (KERNELS[next(iter(spec.kernels))], 0.25 if _takes_overlap(spec) else None)
    shapes = ((spec.least_rows + 7, 2, None), (spec.least_rows + 14, 3, C))
    problems = (
        whole_numbers(rows, spec.n_features or features, C).replace(kernel=kernel)
        for rows, features, C in shapes
    )
    found = (posed(spec, resized(spec, problem)) for problem in problems)
    return [Exercise("", "whole numbers", problem) for problem in found if problem]


def larger(spec: Spec) -> Iterator[Exercise]:
    kernel, overlap = KERNELS[next(iter(spec.kernels))], _takes_overlap(spec)
    for name, rows, features in (("many-features", 60, 36), ("many-rows", 150, 3), ("many-rows", 300, 8)):
        features = spec.n_features if spec.n_features and name == "many-rows" else features
        random, y = np.random.default_rng(rows), np.resize([1.0, -1.0, -1.0], rows)
        X, direction = (
            random.normal(size=(rows, features)) * min(1, 2 / features**0.5),
            random.normal(size=features),
        )
        direction /= np.linalg.norm(direction)
        along = X @ direction
        X += np.outer(y / 2 if overlap else y * (np.abs(along) + 1) - along, direction) + 0.25
        if asked := _asked(spec, name, Problem(X, y, 0.5 if overlap else None, kernel)):
            yield Exercise(name, f"{rows} rows of {features} features", asked)


def _fixed(spec: Spec) -> Iterator[tuple[str, Problem]]:
    for name, (positive, negative, C) in FIXED.items():
        problem = Problem([*positive, *negative], [1] * len(positive) + [-1] * len(negative), C)
        if C is None or (name in NOT_SEPARABLE if spec.kind == "perceptron" else _takes_overlap(spec)):
            yield name, problem
            yield name, problem.replace(kernel=RBF(0.4))
    if _takes_overlap(spec):  # short numbers hide a loss of precision
        y = np.resize([1.0, -1.0], 24)
        X = np.random.default_rng(0).normal(size=(24, 3)) + y[:, None] / 3
        yield "numbers with all their digits", Problem(X, y, 6.0)
        yield "numbers with all their digits", Problem(X, y, 6.0, RBF(0.1))


def _takes_overlap(spec: Spec) -> bool:
    return spec.kind != "perceptron" and spec.cost.soft and (spec.cost.fixed_C(20) or 1) <= LARGE_C


def _adapted(spec: Spec, problems: Iterator[tuple[str, AnyProblem]]) -> Iterator[Exercise]:
    for family, problem in problems:
        if adapted := _asked(spec, family, problem):
            yield Exercise(_property(spec, problem), family, adapted)


def _asked(spec: Spec, family: str, problem: AnyProblem) -> AnyProblem | None:
    problem = resized(spec, problem) if isinstance(problem, Problem) else problem
    if isinstance(problem, Problem):
        return posed(spec, _tamed(spec, family, problem))
    asked = posed(spec, problem)
    return asked and well_conditioned(spec, asked)


def _tamed(spec: Spec, family: str, problem: Problem) -> Problem:
    """Well-conditioned means that C times the largest kernel value is modest."""
    if isinstance(problem.kernel, Polynomial):
        return problem.replace(X=problem.X / 4, C=problem.C and min(problem.C, 2.0))
    if problem.C is None and spec.loss == "squared_hinge" and not spec.cost.hard:
        problem = problem.replace(C=1.0)  # under this loss no C, however large, is a hard margin
    if problem.C is None or not problem.is_linear or spec.kind != "svm":
        return problem
    C = spec.cost.fixed_C(problem.n_rows) or problem.C
    room = MAX_STIFFNESS / (C * float(squared_norms(problem.X).max()) or 1)
    if family == "no free support vector":  # it stays so at the target's own C
        room = min(room, problem.C / C)
    return problem if room >= 1 else problem.replace(X=problem.X * 2.0 ** math.floor(math.log2(room) / 2))


def _property(spec: Spec, problem: AnyProblem) -> str:
    hard = vars(problem).get("C") is None
    if spec.kind == "perceptron":
        return "separates" if hard else "stops"
    if problem.sample_weight is not None:
        return "sample-weights"
    if not problem.is_linear or spec.kind != "svm":
        return f"{problem.kernel.name}-kernel"
    return "hard-margin" if hard else "soft-margin"


def _families(spec: Spec) -> dict[str, tuple[int, Any]]:
    """name: (share of the examples, strategy)"""
    from hypothesis import strategies as st

    from .. import strategies as of

    rbf = st.sampled_from([RBF(0.75), RBF(0.125), RBF(2.0)])
    polynomial = st.sampled_from([Polynomial(2, 1.0, 1.0), Polynomial(3, 0.5, 1.0), Polynomial(2, 0.5, 2.0)])
    width: dict[str, Any] = {"features": spec.n_features} if spec.n_features else {}
    if spec.kind not in ("svm", "perceptron"):
        return family_strategies(
            spec, {"linear": st.just("linear"), "rbf": rbf, "polynomial": polynomial}, width
        )
    separable = of.separable_problems(
        margin=st.sampled_from([1.0, 0.5]) if spec.kind == "svm" else 1.0, **width
    )
    kernel: Any = (
        st.just("linear") if "linear" in spec.kernels else rbf if "rbf" in spec.kernels else polynomial
    )
    families: dict[str, tuple[int, Any]] = {}
    if "linear" in spec.kernels:
        families |= {
            "separable": (4, separable),
            "planted": (1, of.planted_problems(**width).map(lambda pair: pair[0])),
        }
    if spec.kind == "perceptron":
        for name, curved in (("rbf", rbf), ("polynomial", polynomial)):
            if name in spec.kernels:
                families[f"separable, {name}"] = (
                    2,
                    st.builds(lambda p, k: p.replace(kernel=k), separable, curved),
                )
        return {name: (12 * share, strategy) for name, (share, strategy) in families.items()} | {
            "conflicting duplicates": (1, of.conflicting_problems(rows=(2, 12), kernel=kernel, **width))
        }
    overlap = _takes_overlap(spec)
    if overlap and "linear" in spec.kernels:
        families |= {
            "overlapping": (6, of.overlapping_problems(**width)),
            "conflicting duplicates": (1, of.conflicting_problems(**width)),
            "imbalanced": (2, of.imbalanced_problems(**width)),
            "no free support vector": (2, of.all_bounded_problems(**width)),
            "w = 0": (1, of.zero_w_problems(**width)),
        }
    for name, share, curved in (("rbf", 4, rbf), ("polynomial", 2, polynomial)):
        if name in spec.kernels and overlap:
            families[f"overlapping, {name}"] = (share, of.overlapping_problems(kernel=curved, **width))
        if name in spec.kernels and (not overlap or (name == "rbf" and spec.cost.hard)):
            wide = st.builds(
                lambda p, k: p.replace(kernel=k), of.separable_problems(margin=1.0, **width), curved
            )
            families[f"separable, {name}"] = (1 if overlap else share, wide)
    if spec.weighted and overlap:
        families["weighted"] = (2, of.weighted_problems(kernel=kernel, **width))
    return families


def _generated(spec: Spec, examples: int, seed: int) -> Iterator[Exercise]:
    families = _families(spec)
    shares = np.cumsum([0, *(share for share, _ in families.values())])
    counts = np.diff(np.round(shares / shares[-1] * examples).astype(int))
    for index, ((family, (_, strategy)), count) in enumerate(zip(families.items(), counts, strict=True)):
        draw = _draw_once if count <= KEPT else _draw
        problems = (
            draw(_Family(repr(strategy), strategy), int(count), seed * len(families) + index) if count else []
        )
        yield from _adapted(spec, ((family, problem) for problem in problems))


class _Enough(BaseException):
    """Not an Exception, so Hypothesis takes it for an interruption and not for a failure."""


@dataclass(frozen=True)
class _Family:
    description: str
    strategy: Any = field(compare=False)


def _draw(family: _Family, count: int, seed: int) -> list[AnyProblem]:
    """`count` different problems. Hypothesis repeats small ones, since many choices lead to each."""
    import hypothesis

    problems: dict[tuple[object, ...], AnyProblem] = {}

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=3 * count,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(family.strategy)
    def collect(problem: AnyProblem) -> None:
        problems[
            tuple(one.tobytes() if hasattr(one, "tobytes") else one for one in problem.arguments.values())
        ] = problem
        if len(problems) == count:
            raise _Enough

    with suppress(_Enough):
        collect()
    return list(problems.values())


_draw_once = lru_cache(64)(_draw)  # the submissions of a class all get the same cases
