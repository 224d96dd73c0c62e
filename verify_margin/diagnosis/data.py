"""Other data for which an answer may be the optimum: fewer rows, or rescaled features."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Array, Indices, is_sparse
from ..checks.judge import is_small
from ..errors import InputError
from ..kernels import Precomputed
from ..scalings import SCALINGS
from ..solution import Solution
from .causes import Diagnosis, cause, likeliest
from .failure import STRUCTURAL, Failure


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


def _on_features(name: str) -> Callable[[Failure], bool]:
    def test(failure: Failure) -> bool:
        """Its w and b may be in the new units, or have been taken back to the old; so may b beside α."""
        problem, solution = failure.problem, failure.solution
        scaled, function = (
            problem.replace(X=SCALINGS[name].of(problem.X)(problem.X)),
            Solution(decision=failure.f),
        )
        if failure.optimal_for(problem, function):
            return False  # only its α is wrong
        if failure.optimal_for(scaled) or failure.optimal_for(scaled, function):
            return True
        views = [function, *[Solution(None, solution.b, solution.alpha)] * (solution.alpha is not None)]
        others = (replace(failure, problem=scaled, solution=view) for view in views)
        return any(other.optimal_for(scaled, other.with_best_b(scaled)) for other in others)

    return test


HYPOTHESES = {
    "the data without its last row": _on_rows(lambda X, y: np.arange(len(y) - 1)),
    "the data without its first row": _on_rows(lambda X, y: np.arange(1, len(y))),
    "the data without its repeated rows": _on_rows(
        lambda X, y: np.unique(np.column_stack([X, y]), axis=0, return_index=True)[1]
    ),
    "the data with one row for each point": _on_rows(lambda X, y: np.unique(X, axis=0, return_index=True)[1]),
    **{scaling.words: _on_features(name) for name, scaling in SCALINGS.items()},
}


def other_data(failures: list[Failure]) -> Diagnosis:
    tests = {words: partial(_explains, test) for words, test in HYPOTHESES.items()}
    enough = len(failures) >= 3 or failures[0].problem.n_rows >= 10  # to tell a fit from chance
    if not (enough and (words := likeliest(failures, dict(tests)))):
        return Diagnosis()
    fix = "Train on every row as it is given, or check against the data that training really used."
    declared = {scaling.words: name for name, scaling in SCALINGS.items()}
    fix += (
        f" If it is meant, pass --map features={declared[words]}."
        if words in declared and len(failures) > 1
        else ""
    )
    return Diagnosis([cause("wrong-data", f"It is the optimum for {words}.", fix)], tests[words])


def unseen_rows(failure: Failure) -> Diagnosis:
    """A few rows have α = 0 inside the margin, and it is optimal for the rest."""
    problem, alpha = failure.problem, failure.solution.alpha
    if alpha is None or problem.C is None or problem.n_rows < 20 or failure.fault in STRUCTURAL:
        return Diagnosis()
    unseen = (alpha == 0) & (problem.costs > 0) & (failure.margins < 1 - failure.tol)
    few = 0 < unseen.sum() <= np.count_nonzero(alpha) / 2
    # An SMO that is stopped has also left rows at 0, but only its last two free rows lie on the margin.
    settled = np.count_nonzero((alpha > 0) & (alpha < 0.999 * problem.costs)) > 2
    if not (
        few
        and settled
        and failure.optimal_for(problem.replace(sample_weight=problem.costs / problem.C * ~unseen))
    ):
        return Diagnosis()
    rows = "1 row that has" if unseen.sum() == 1 else f"{unseen.sum()} rows that have"
    summary = f"It is the optimum without {rows} α = 0 inside the margin: added, relabelled or skipped."
    return Diagnosis([cause("wrong-data", summary)])


def _explains(test: Callable[[Failure], bool], failure: Failure) -> bool:
    problem = failure.problem
    affordable = is_small(problem) or (problem.is_linear and problem.X.size <= 2_000_000)
    if is_sparse(problem.X) or isinstance(problem.kernel, Precomputed) or not affordable:
        return False
    try:
        return test(failure)
    except InputError:  # a class lost its only row
        return False
