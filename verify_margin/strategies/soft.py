"""Soft-margin problems, kernels and weights.

Options not named in a signature go to `Problem` (`kernel`, `loss`, `intercept`); each may be a strategy.
"""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..arrays import Array, squared_norms
from ..kernels import RBF, Kernel, Linear, Polynomial
from ..problem import Problem
from .rows import Size, direction, generator, integers, pick, signs, span, table, value
from .separable import Number, separable_problems

COSTS = st.sampled_from([1.0, 0.5, 2.0, 0.1, 10.0, 0.05, 5.0])
ROWS, FEATURES = (2, 40), (1, 8)


def kernels() -> st.SearchStrategy[Kernel]:
    """Positive semidefinite kernels that are well-conditioned on entries of a few units."""
    gammas = st.sampled_from([0.125, 0.05, 0.25])
    return st.one_of(
        st.just(Linear()),
        st.builds(RBF, st.sampled_from([0.5, 0.125, 2.0, 0.05])),
        st.builds(
            Polynomial,
            st.sampled_from([2, 3]),
            gammas.map(lambda gamma: gamma / 2),
            st.sampled_from([1.0, 0.0]),
        ),
    )


@st.composite
def overlapping_problems(
    draw: st.DrawFn, /, *, rows: Size = ROWS, features: Size = FEATURES, C: Number = COSTS, **options: Any
) -> Problem:
    """Two clouds, from well apart to on top of each other."""
    return _problem(draw, *_clouds(draw, rows, features), C, options)


@st.composite
def conflicting_problems(
    draw: st.DrawFn, /, *, rows: Size = ROWS, features: Size = FEATURES, C: Number = COSTS, **options: Any
) -> Problem:
    """At least one point is in both classes."""
    X, y = _clouds(draw, rows, features)
    positive, negative = np.flatnonzero(y > 0), np.flatnonzero(y < 0)
    pairs = draw(integers(1, min(len(positive), len(negative), 3)))
    X[positive[:pairs]] = X[negative[:pairs]]
    return _problem(draw, X, y, C, options)


@st.composite
def imbalanced_problems(
    draw: st.DrawFn, /, *, rows: Size = ROWS, features: Size = FEATURES, C: Number = COSTS, **options: Any
) -> Problem:
    """One class has a single row, or about a tenth of them."""
    X = table(draw, rows, features)
    y = np.full(len(X), pick(draw, (-1.0, 1.0)))
    y[:: pick(draw, (len(X), 10))] *= -1
    return _problem(draw, _apart(draw, X, y), y, C, options)


@st.composite
def weighted_problems(
    draw: st.DrawFn, /, *, rows: Size = ROWS, features: Size = FEATURES, C: Number = COSTS, **options: Any
) -> Problem:
    """Weights by class or by row, some of them 0."""
    X, y = _clouds(draw, rows, features)
    weights = pick(draw, ((1, 2), (0.25, 0.5, 1, 3), (0, 0.5, 1, 2), None))
    weight = np.where(y > 0, 3.0, 0.5) if weights is None else generator(draw).choice(weights, len(y))
    weight[[y.argmax(), y.argmin()]] = weight[[y.argmax(), y.argmin()]].clip(0.5)
    return _problem(draw, X, y, C, options | {"sample_weight": weight})


@st.composite
def all_bounded_problems(draw: st.DrawFn, *, rows: Size = ROWS, features: Size = FEATURES) -> Problem:
    """Every α is at C, so no support vector is free and a whole interval of b is optimal."""
    X = table(draw, _even(draw, rows), features)
    y = np.resize([1.0, -1.0], len(X))
    X = _apart(draw, X, y)
    # With α = C on balanced classes, all rows stay inside the margin if w·x spans less than 2.
    spread = float(np.ptp(X @ (y @ X)))
    C = min(1.0, 2.0 ** np.floor(np.log2(1.9 / spread))) if spread else 1.0
    return Problem(X + draw(integers(-2, 2)), y, C / pick(draw, (1, 2, 4)))


@st.composite
def zero_w_problems(
    draw: st.DrawFn, *, rows: Size = (3, 40), features: Size = FEATURES, C: Number = COSTS
) -> Problem:
    """The optimal w is exactly 0: each row of the smaller class lies midway between two of the larger."""
    X = table(draw, span("rows", rows, 3), features)
    few = draw(integers(1, min(len(X) // 3, 5)))
    X[:few] = (X[few : 2 * few] + X[2 * few : 3 * few]) / 2
    y = np.where(np.arange(len(X)) < few, 1.0, -1.0) * pick(draw, (1, -1))
    return Problem(X, y, value(draw, C))


def problems(*, rows: Size = ROWS, features: Size = FEATURES) -> st.SearchStrategy[Problem]:
    """Every kind above, hard and soft, under every loss, intercept and kernel. Each has an optimum."""
    size: dict[str, Any] = {"rows": rows, "features": features}
    variant: dict[str, Any] = {
        "kernel": kernels(),
        "loss": st.sampled_from(["hinge", "hinge", "squared_hinge"]),
        "intercept": st.sampled_from(["free", "free", "penalised", "none"]),
    }
    fewest, most = span("rows", rows, 2)
    soft = (overlapping_problems, conflicting_problems, imbalanced_problems, weighted_problems)
    return st.one_of(
        separable_problems(**size),
        st.builds(
            lambda problem, kernel, intercept: problem.replace(kernel=kernel, intercept=intercept),
            separable_problems(**size),
            st.sampled_from([Linear(), RBF(0.5), Polynomial(2, 0.125, 1.0)]),
            st.sampled_from(["free", "penalised"]),
        ),
        *(strategy(**size, **variant) for strategy in soft),
        all_bounded_problems(**size) if fewest < most or most % 2 == 0 else st.nothing(),
        zero_w_problems(rows=(max(fewest, 3), most), features=features) if most > 2 else st.nothing(),
    )


def _clouds(draw: st.DrawFn, rows: Size, features: Size) -> tuple[Array, Array]:
    X = table(draw, rows, features)
    y = signs(draw, len(X))
    return _apart(draw, X, y), y


def _apart(draw: st.DrawFn, X: Array, y: Array) -> Array:
    """Shrink many features' worth of rows to a length of a few units, and move one class."""
    X = X / 2 if squared_norms(X).max() > 40 else X
    return X + np.outer(y > 0, direction(draw, X.shape[1])) * pick(draw, (0, 1, 1, 2))


def _even(draw: st.DrawFn, rows: Size) -> int:
    fewest, most = span("rows", rows, 2)
    return 2 * draw(integers(*span("rows (an even number)", ((fewest + 1) // 2, most // 2), 1)))


def _problem(draw: st.DrawFn, X: Array, y: Array, C: Number, options: dict[str, Any]) -> Problem:
    return Problem(X, y, value(draw, C), **{name: value(draw, option) for name, option in options.items()})
