"""Other data for which an answer may be the optimum: fewer rows, or rescaled features."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import Array, Indices, is_sparse
from ..errors import InputError
from ..kernels import Precomputed
from ..solution import Solution
from .failure import Failure


def _on_rows(choose: Callable[[Array, Array], Indices]) -> Callable[[Failure], bool]:
    def test(failure: Failure) -> bool:
        problem, solution = failure.problem, failure.solution
        rows = choose(problem.X, problem.y)
        alpha, decision = (
            None if part is None else part[rows] for part in (solution.alpha, solution.decision)
        )
        return len(rows) < problem.n_rows and failure.optimal_for(
            problem.subset(rows), replace(solution, alpha=alpha, decision=decision)
        )

    return test


def _on_features(scale: Callable[[Array], Array]) -> Callable[[Failure], bool]:
    def test(failure: Failure) -> bool:
        """The answer may be in the new coordinates, or have been taken back to the old."""
        problem = failure.problem.replace(X=np.nan_to_num(scale(failure.problem.X), posinf=0, neginf=0))
        function = Solution(decision=failure.values)
        if failure.optimal_for(failure.problem, function):
            return False  # only its α is wrong
        return failure.optimal_for(problem) or failure.optimal_for(problem, function)

    return test


HYPOTHESES = {
    "the data without its last row": _on_rows(lambda X, y: np.arange(len(y) - 1)),
    "the data without its first row": _on_rows(lambda X, y: np.arange(1, len(y))),
    "the data without its repeated rows": _on_rows(
        lambda X, y: np.unique(np.column_stack([X, y]), axis=0, return_index=True)[1]
    ),
    "the data with one row for each point": _on_rows(lambda X, y: np.unique(X, axis=0, return_index=True)[1]),
    "standardised features": _on_features(lambda X: (X - X.mean(axis=0)) / X.std(axis=0)),
    "features scaled to 0..1": _on_features(lambda X: (X - X.min(axis=0)) / np.ptp(X, axis=0)),
    "rows scaled to length 1": _on_features(lambda X: X / np.linalg.norm(X, axis=1, keepdims=True)),
}


def explains(words: str, failure: Failure) -> bool:
    problem = failure.problem
    if is_sparse(problem.X) or isinstance(problem.kernel, Precomputed) or not failure.judge.small:
        return False
    try:
        return HYPOTHESES[words](failure)
    except InputError:  # a class lost its only row
        return False
