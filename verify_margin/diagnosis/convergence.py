"""Evidence that a solver was on its way to the optimum, and stopped."""

from collections.abc import Callable
from dataclasses import replace
from statistics import median

import numpy as np

from ..arrays import Array, dense
from ..checks.function import implied
from ..checks.judge import is_small
from .causes import Diagnosis, cause, explained, sample
from .failure import STRUCTURAL, Failure

NEAR = 0.9  # of the optimum, that the dual objective has reached
DUAL_TOL, PRIMAL_TOL = 0.1, 0.01  # LIBLINEAR's default stopping rules, for its dual and its primal solvers
FEWEST_ROWS = 20  # on fewer, those fit by chance


def stopped_short(every: list[Failure], improves: Callable[[], str] | None) -> Diagnosis:
    failures, reached = sample(every), accuracy_reached(every)

    def found(evidence: str, fits: Callable[[Failure], object], fix: str = "") -> Diagnosis:
        return Diagnosis([cause("not-converged", f"{evidence} {reached}", fix)], fits)

    if improves and (gain := improves()):
        return found(gain, _is_feasible)
    if len(failures) >= 3 and explained(failures, _left_equal_rows):
        fix = "For equal rows η = 0. Do not skip such a pair: move it to the better end of its segment."
        return found(
            "It stalls where a point is in both classes: both rows' α could still rise.",
            _left_equal_rows,
            fix,
        )
    if explained(failures, _admits_it):
        return found("It says that it stopped before it converged.", _admits_it)
    if explained(failures, _nearly_there):
        return found(
            f"α is feasible, and its dual objective is over {NEAR:.0%} of the optimum.", _nearly_there
        )
    if not improves and explained(failures, _liblinear_would_stop):
        return found("It is as near as LIBLINEAR's default tolerance asks.", _liblinear_would_stop)
    return Diagnosis()


def accuracy_reached(failures: list[Failure]) -> str:
    residuals = [failure.verdict.residual for failure in failures]
    words = f"The KKT residual reached is {median(residuals):.2g}"
    words += f" in the median failure and {max(residuals):.2g} at worst" if len(failures) > 1 else ""
    gaps = [
        gap for failure in failures if failure.verdict.optimum and (gap := failure.verdict.gap) is not None
    ]
    finite = bool(gaps) and median(gaps) < np.inf
    return words + (f"; the objective is {median(gaps):.2%} above the optimum." if finite else ".")


def _is_feasible(failure: Failure) -> bool:
    return failure.solution.alpha is None or not any(map(failure.verdict.failed, STRUCTURAL))


def _admits_it(failure: Failure) -> bool:
    return failure.solution.converged is False and _is_feasible(failure)


def _left_equal_rows(failure: Failure) -> bool:
    alpha, problem = failure.solution.alpha, failure.problem
    if alpha is None or problem.loss != "hinge" or not _is_feasible(failure) or not is_small(problem):
        return False
    X, could_rise = dense(problem.X), alpha < 0.99 * problem.costs
    positive, negative = (set(map(tuple, X[could_rise & (problem.y == sign)])) for sign in (1, -1))
    return bool(positive & negative)


def _nearly_there(failure: Failure) -> bool:
    """Any feasible α is a point of the dual. An ascent leaves one that is high on it, with a b to match."""
    alpha, dual, optimum = failure.solution.alpha, failure.problem.dual, failure.verdict.optimum
    if alpha is None or not _is_feasible(failure):
        return False
    refitted = replace(failure.with_best_b(failure.problem), w=None)
    function = (
        failure.function
        if failure.solution.w is None
        else implied(failure.function.evaluator, alpha * dual.sign)
    )
    assert function.norm is not None
    best_f = failure.f + refitted.b - failure.solution.b
    highest = optimum.objective if optimum else dual.primal(function.norm, refitted.b, best_f)
    high = dual.objective(alpha * dual.sign, function.norm) >= NEAR * highest
    return high and not failure.optimal_for(failure.problem, refitted)


def _liblinear_would_stop(failure: Failure) -> bool:
    problem, solution, dual = failure.problem, failure.solution, failure.problem.dual
    covered = problem.is_linear and not dual.balanced and not dual.is_hard and problem.n_rows >= FEWEST_ROWS
    if not covered or solution.w is None or solution.alpha is not None:
        return False

    def gradient(w: Array | float, b: float, f: Array) -> float:
        pull = dual.pull(f)
        in_b = b / dual.constant - dual.constant * pull.sum() if dual.constant else 0.0
        return float(np.hypot(np.linalg.norm(w - problem.X.T @ pull), in_b))

    if problem.loss == "squared_hinge":
        smaller_class = min(np.mean(problem.y > 0), np.mean(problem.y < 0))
        if gradient(solution.w, solution.b, failure.f) <= PRIMAL_TOL * smaller_class * gradient(
            0.0, 0.0, 0 * failure.f
        ):
            return True
    return failure.optimal_for(problem, tol=DUAL_TOL)
