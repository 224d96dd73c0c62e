"""The well-conditioned cases that a solver is run on: a trivial one, fixed hard ones, generated ones."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..adapters.code.mapping import Mapping
from ..arrays import squared_norms
from ..checks import agreement
from ..checks.perceptron import CONTRACT
from ..kernels import RBF, Polynomial
from ..problem import Problem
from .relations import RELATIONS

OPTIMALITY = {
    "hard-margin": "optimal on separable data",
    "soft-margin": "optimal under a C, linear kernel",
    "rbf-kernel": "optimal under the RBF kernel",
    "polynomial-kernel": "optimal under the polynomial kernel",
    "sample-weights": "optimal with weights on the rows",
}
PROPERTIES = {
    "svm": {
        **OPTIMALITY,
        agreement.NAME: agreement.STATEMENT,
        "predict": "its predictions at new points are those of its own parameters",
        **{name: statement for name, (_, statement) in RELATIONS.items()},
    },
    "perceptron": {**CONTRACT, "predict": "its predictions at new points are those of its own parameters"},
}
OWN_DATA = "your-data"
MAX_STIFFNESS = 100  # C‖x‖² of a linear soft-margin case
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


@dataclass(frozen=True)
class Exercise:
    property: str
    family: str
    problem: Problem


def cases_for(mapping: Mapping, examples: int, seed: int) -> list[Exercise]:
    """The fixed cases, and `examples` generated ones, as this target can be asked them."""
    # In a thread of its own, Hypothesis does not see a test of the user's that may be running around us.
    with ThreadPoolExecutor(1) as pool:
        generated = pool.submit(lambda: list(_generated(mapping, examples, seed))).result()
    return [*_adapted(mapping, _fixed(mapping)), *generated]


def _fixed(mapping: Mapping) -> Iterator[tuple[str, Problem]]:
    for name, (positive, negative, C) in FIXED.items():
        problem = Problem([*positive, *negative], [1] * len(positive) + [-1] * len(negative), C)
        if C is None or (name in NOT_SEPARABLE if mapping.kind == "perceptron" else _takes_overlap(mapping)):
            yield name, problem
            yield name, problem.replace(kernel=RBF(0.4))
    if mapping.kind == "svm" and _takes_overlap(mapping):  # short numbers hide a loss of precision
        y = np.resize([1.0, -1.0], 24)
        X = np.random.default_rng(0).normal(size=(24, 3)) + y[:, None] / 3
        yield "numbers with all their digits", Problem(X, y, 6.0)
        yield "numbers with all their digits", Problem(X, y, 6.0, RBF(0.1))


def _takes_overlap(mapping: Mapping) -> bool:
    return mapping.cost.soft and (mapping.cost.fixed_C(20) or 1) <= LARGE_C


def _adapted(mapping: Mapping, problems: Iterator[tuple[str, Problem]]) -> Iterator[Exercise]:
    for family, problem in problems:
        if adapted := mapping.adapt(_tamed(mapping, family, problem)):
            yield Exercise(_property(mapping, problem), family, adapted)


def _tamed(mapping: Mapping, family: str, problem: Problem) -> Problem:
    """Well-conditioned means that C times the largest kernel value is modest."""
    if isinstance(problem.kernel, Polynomial):
        return problem.replace(X=problem.X / 4, C=problem.C and min(problem.C, 2.0))
    if problem.C is None and mapping.loss == "squared_hinge" and not mapping.cost.hard:
        problem = problem.replace(C=1.0)  # under this loss no C, however large, is a hard margin
    if problem.C is None or not problem.is_linear or mapping.kind != "svm":
        return problem
    C = mapping.cost.fixed_C(problem.n_rows) or problem.C
    room = MAX_STIFFNESS / (C * float(squared_norms(problem.X).max()) or 1)
    if family == "no free support vector":  # it stays so at the target's own C
        room = min(room, problem.C / C)
    return problem if room >= 1 else problem.replace(X=problem.X * 2.0 ** math.floor(math.log2(room) / 2))


def _property(mapping: Mapping, problem: Problem) -> str:
    if mapping.kind == "perceptron":
        return "separates" if problem.C is None else "stops"
    if problem.sample_weight is not None:
        return "sample-weights"
    if not problem.is_linear:
        return f"{problem.kernel.name}-kernel"
    return "hard-margin" if problem.C is None else "soft-margin"


def _families(mapping: Mapping) -> dict[str, tuple[int, Any]]:
    """name: (share of the examples, strategy)"""
    from hypothesis import strategies as st

    from .. import strategies as of

    rbf = st.sampled_from([RBF(0.75), RBF(0.125), RBF(2.0)])
    polynomial = st.sampled_from([Polynomial(2, 1.0, 1.0), Polynomial(3, 0.5, 1.0), Polynomial(2, 0.5, 2.0)])
    separable = of.separable_problems(margin=st.sampled_from([1.0, 0.5]) if mapping.kind == "svm" else 1.0)
    kernel: Any = st.just("linear") if "linear" in mapping.kernels else rbf
    families: dict[str, tuple[int, Any]] = {}
    if "linear" in mapping.kernels:
        families |= {
            "separable": (4, separable),
            "planted": (1, of.planted_problems().map(lambda pair: pair[0])),
        }
    if mapping.kind == "perceptron":
        families = families or {
            "separable": (5, st.builds(lambda p, k: p.replace(kernel=k), separable, kernel))
        }
        return {name: (12 * share, strategy) for name, (share, strategy) in families.items()} | {
            "conflicting duplicates": (1, of.conflicting_problems(rows=(2, 12), kernel=kernel))
        }
    overlap = _takes_overlap(mapping)
    if overlap and "linear" in mapping.kernels:
        families |= {
            "overlapping": (6, of.overlapping_problems()),
            "conflicting duplicates": (1, of.conflicting_problems()),
            "imbalanced": (2, of.imbalanced_problems()),
            "no free support vector": (2, of.all_bounded_problems()),
            "w = 0": (1, of.zero_w_problems()),
        }
    for name, share, curved in (("rbf", 4, rbf), ("polynomial", 2, polynomial)):
        if name in mapping.kernels and overlap:
            families[f"overlapping, {name}"] = (share, of.overlapping_problems(kernel=curved))
        if name in mapping.kernels and (not overlap or (name == "rbf" and mapping.cost.hard)):
            wide = st.builds(lambda p, k: p.replace(kernel=k), of.separable_problems(margin=1.0), curved)
            families[f"separable, {name}"] = (1 if overlap else share, wide)
    if mapping.weighted and overlap:
        families["weighted"] = (2, of.weighted_problems(kernel=kernel))
    return families


def _generated(mapping: Mapping, examples: int, seed: int) -> Iterator[Exercise]:
    families = _families(mapping)
    shares = np.cumsum([0, *(share for share, _ in families.values())])
    counts = np.diff(np.round(shares / shares[-1] * examples).astype(int))
    for index, ((family, (_, strategy)), count) in enumerate(zip(families.items(), counts, strict=True)):
        problems = _draw(strategy, int(count), seed * len(families) + index) if count else []
        yield from _adapted(mapping, ((family, problem) for problem in problems))


class _Enough(BaseException):
    """Not an Exception, so Hypothesis takes it for an interruption and not for a failure."""


def _draw(strategy: Any, count: int, seed: int) -> list[Problem]:
    """`count` different problems. Hypothesis repeats small ones, since many choices lead to each."""
    import hypothesis

    problems: dict[tuple[object, ...], Problem] = {}

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=3 * count,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def collect(problem: Problem) -> None:
        problems[problem.X.tobytes(), problem.y.tobytes(), problem.costs.tobytes(), problem.kernel] = problem
        if len(problems) == count:
            raise _Enough

    with suppress(_Enough):
        collect()
    return list(problems.values())
