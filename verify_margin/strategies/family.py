"""Regression, one-class and multiclass problems.

Options not named in a signature go to the problem's class; each may be a strategy.
"""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..arrays import Array, squared_norms
from ..family import MulticlassProblem, OneClassProblem, RegressionProblem
from ..problem import AnyProblem
from .rows import Size, direction, generator, integers, pick, span, table, value
from .separable import Number
from .soft import COSTS, FEATURES, ROWS, kernels

EPSILONS = st.sampled_from([0.1, 0.5, 0.0, 1.0, 0.25, 16.0])  # the widest often holds every row
NUS = st.sampled_from([0.5, 0.25, 0.1, 0.75, 0.01, 1.0])


@st.composite
def regression_problems(
    draw: st.DrawFn, /, *, rows: Size = ROWS, features: Size = FEATURES, C: Number = COSTS, **options: Any
) -> RegressionProblem:
    """Targets on a plane or a bend, exactly or with noise, or all the same. Pass `nu` for the ν form."""
    X = _rows(draw, rows, features)
    y = X @ direction(draw, X.shape[1])
    y = pick(draw, (y, y, y, np.abs(y), 0 * y)) + draw(integers(-2, 2))
    y += generator(draw, len(y)).integers(-16, 17, len(y)) * pick(draw, (1 / 16, 1 / 16, 0, 1 / 4))
    options = options if "nu" in options else {"epsilon": EPSILONS} | options
    return RegressionProblem(X, y, value(draw, C), **_drawn(draw, options))


@st.composite
def one_class_problems(
    draw: st.DrawFn, /, *, rows: Size = ROWS, features: Size = FEATURES, nu: Number = NUS, **options: Any
) -> OneClassProblem:
    """A cloud beside the origin, or around it, where a linear w is 0."""
    X = _rows(draw, rows, features)
    return OneClassProblem(X + pick(draw, (2, 1, 0, 4)), value(draw, nu), **_drawn(draw, options))


@st.composite
def multiclass_problems(
    draw: st.DrawFn,
    /,
    *,
    rows: Size = (3, 30),
    features: Size = FEATURES,
    classes: Size = (3, 5),
    C: Number = COSTS,
    **options: Any,
) -> MulticlassProblem:
    """A cloud for each class, from well apart to on top of each other."""
    (fewest, most), (shortest, longest) = span("classes", classes, 2), span("rows", rows, 2)
    X = _rows(draw, span("rows (at least one for each class)", (max(shortest, fewest), longest), 2), features)
    K, random = draw(integers(fewest, min(most, len(X)))), generator(draw, len(X))
    y = np.append(np.arange(K), random.integers(K, size=len(X) - K))
    X = X + random.integers(-2, 3, (K, X.shape[1]))[y] * pick(draw, (1, 0, 1, 0.5))
    return MulticlassProblem(X, y, value(draw, C), **_drawn(draw, options))


@st.composite
def family_problems(draw: st.DrawFn, *, rows: Size = (3, 30), features: Size = FEATURES) -> AnyProblem:
    """Every kind above, under every loss, intercept and kernel, and sometimes with weights."""
    common: dict[str, Any] = {"rows": rows, "features": features, "kernel": kernels()}
    intercepts = st.sampled_from(["free", "free", "penalised", "none"])
    losses = st.sampled_from(["epsilon_insensitive", "epsilon_insensitive", "squared_epsilon_insensitive"])
    kinds: tuple[st.SearchStrategy[AnyProblem], ...] = (
        regression_problems(loss=losses, intercept=intercepts, **common),
        regression_problems(nu=NUS, intercept=intercepts, **common),
        one_class_problems(**common),
        multiclass_problems(
            loss=st.sampled_from(["crammer_singer", "weston_watkins"]),
            intercept=st.sampled_from(["none", "penalised"]),
            **common,
        ),
    )
    problem = draw(pick(draw, kinds))
    if not pick(draw, (False, False, True)):
        return problem
    weight = generator(draw).choice([0, 0.5, 1, 2], problem.n_rows)
    weight[:5] = weight[:5].clip(0.5)  # the first rows hold one of each class
    return problem.replace(sample_weight=weight)


def _rows(draw: st.DrawFn, rows: Size, features: Size) -> Array:
    X = table(draw, rows, features)
    return X / 2 if squared_norms(X).max() > 40 else X


def _drawn(draw: st.DrawFn, options: dict[str, Any]) -> dict[str, Any]:
    return {name: value(draw, option) for name, option in options.items()}
