"""Changes to a problem that leave its optimum as it is, up to the same change.

Many published relations are false at a fixed C. These are true, so a solver that is right on a problem
must be right on its image. Each returns None where it does not apply.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..checks.function import optimal_function
from ..kernels import RBF
from ..problem import Problem
from ..proof.evaluator import Evaluator
from ..reference.solving import optimum_of


def _random(problem: Problem) -> np.random.Generator:
    return np.random.default_rng(problem.X.shape)


def permute_rows(problem: Problem) -> Problem | None:
    return problem.subset(_random(problem).permutation(problem.n_rows))


def flip_labels(problem: Problem) -> Problem | None:
    return problem.replace(y=-problem.y)


def rotate_features(problem: Problem) -> Problem | None:
    rotation, _ = np.linalg.qr(_random(problem).normal(size=(problem.n_features,) * 2))
    return problem.replace(X=problem.X @ rotation) if problem.n_features > 1 else None


def translate(problem: Problem) -> Problem | None:
    if not (isinstance(problem.kernel, RBF) or (problem.is_linear and problem.intercept == "free")):
        return None
    step: Array = _random(problem).choice([-3.0, 3.0], problem.n_features) / np.sqrt(problem.n_features)
    return problem.replace(X=problem.X + np.round(step))


def rescale(problem: Problem, s: float = 2.0) -> Problem | None:
    if not problem.is_linear:
        return problem.replace(
            X=problem.X * s, kernel=problem.kernel.replace(gamma=vars(problem.kernel)["gamma"] / s**2)
        )
    if problem.intercept == "penalised":
        return None
    return problem.replace(X=problem.X * s, C=None if problem.C is None else problem.C / s**2)


def duplicate_rows(problem: Problem) -> Problem | None:
    doubled = problem.subset(np.tile(np.arange(problem.n_rows), 2))
    return doubled.replace(C=None if problem.C is None else problem.C / 2) if problem.n_rows <= 30 else None


def drop_row(problem: Problem) -> Problem | None:
    optimum = optimum_of(problem)
    if optimum is None:
        return None
    margins = np.where(problem.costs > 0, problem.y * optimal_function(Evaluator(problem.dual), optimum).f, 0)
    for sign in (1, -1):  # without an intercept, a class's only row may lie beyond the margin
        margins[problem.y == sign] *= np.count_nonzero(problem.costs[problem.y == sign]) > 1
    return (
        problem.subset(np.delete(np.arange(problem.n_rows), margins.argmax()))
        if margins.max() > 1.01
        else None
    )


RELATIONS: dict[str, tuple[Callable[[Problem], Problem | None], str]] = {
    "permute-rows": (permute_rows, "still right when the rows are in another order"),
    "flip-labels": (flip_labels, "still right when the labels are swapped"),
    "rotate-features": (rotate_features, "still right when the features are rotated"),
    "translate": (translate, "still right when the data is moved"),
    "rescale": (rescale, "still right for 2X with C/4, or with gamma/4"),
    "duplicate-rows": (duplicate_rows, "still right with every row twice and C halved"),
    "drop-row": (drop_row, "still right without a row that is beyond the margin"),
}
