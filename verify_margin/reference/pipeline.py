"""`solve`: try one guess after another until a proof accepts one."""

import math
from collections.abc import Iterator

import numpy as np

from .. import kernels
from ..arrays import Array, dense, is_sparse
from ..errors import InputError, NotSeparableError, UndecidedError
from ..problem import Problem
from ..proof.bound import prove_bound
from ..proof.certificate import Bounded, Certificate, Exact, NotSeparable
from ..proof.definite import definite_by_form, definite_shift
from ..proof.evaluator import Evaluator
from ..proof.exact import ExactDual, Function, Multipliers, nearest, prove_optimum, rational
from ..threads import own_threads
from . import guesses
from .optimum import Optimum
from .pivoting import Ray, pivot

MAX_KERNEL_ROWS = 20_000  # the kernel matrix is stored: 3.2 GB
MAX_ENTRIES = 500_000_000  # of a linear problem's data: 4 GB
SMALL_ROWS = 300
TIGHT = 1e-7  # a bound this narrow, relative to the objective, ends the search
WIDEST = 1e-4  # a wider bound says too little about w to be called a solution
EXACT_BUDGET, LAST_RESORT_BUDGET = 1.0, 400.0  # in the units of `pivoting.step_cost`


def solve(problem: Problem) -> Optimum:
    """The optimum of `problem`, exact where that is affordable and otherwise with a two-sided bound.

    Raises `NotSeparableError` if a hard margin is proved impossible, and `UndecidedError` if nothing can be
    proved, as for a kernel that is not positive semidefinite. No solver's status is trusted.
    """
    require_solvable(problem)
    evaluator = Evaluator(problem)
    return prove(evaluator, definite_shift(evaluator), _guesses(evaluator))


def solve_near(evaluator: Evaluator, shift: float, start: Array | None) -> Optimum:
    """As `solve`, but quicker on many small problems: it tries Newton's method from `start` before CVXPY."""

    def attempts() -> Iterator[Array | None]:
        yield guesses.from_newton(evaluator, start)
        yield from _guesses(evaluator)

    return prove(evaluator, shift, attempts())


def require_solvable(problem: Problem) -> None:
    if not isinstance(problem, Problem):
        raise InputError(f"expected a Problem, not {type(problem).__name__}; pass vm.Problem(X, y)")
    if not problem.is_linear and problem.n_rows > MAX_KERNEL_ROWS:
        raise InputError(
            f"{problem.n_rows:,} rows are too many to solve with the {problem.kernel.name} kernel; "
            f"{MAX_KERNEL_ROWS:,} rows would fit, or use the linear kernel, or check a trained model instead"
        )
    if problem.X.size > MAX_ENTRIES:
        fit = MAX_ENTRIES * problem.n_rows // problem.X.size
        raise InputError(f"the data has over {MAX_ENTRIES:,} numbers; {fit:,} of these rows would fit")


def prove(evaluator: Evaluator, shift: float, attempts: Iterator[Array | None]) -> Optimum:
    problem = evaluator.problem
    if problem.C is None and not problem.is_linear:
        _refuse_conflicting_rows(problem)
    best: Optimum | None = None
    tried = []
    with own_threads(problem.n_rows), np.errstate(all="ignore"):  # the proofs guard against overflow
        for alpha in attempts:
            if alpha is None:
                continue
            tried.append(alpha)
            if exact := _exactly(evaluator, alpha, EXACT_BUDGET):
                return exact
            bounded = _bounded(evaluator, alpha, shift)
            if bounded is None or bounded.width > (TIGHT / 1000 if problem.n_rows <= SMALL_ROWS else TIGHT):
                refined = _bounded(evaluator, guesses.from_newton(evaluator, alpha), shift)
                bounded = _narrower(bounded, refined)
            best = _narrower(best, bounded)
            if best and best.width <= TIGHT:
                return best
        last = best.alpha if best else tried[-1] if tried else np.zeros(problem.n_rows)
        best = best if best and best.width <= WIDEST else None
        if found := _exactly(evaluator, last, 10 * EXACT_BUDGET if best else LAST_RESORT_BUDGET) or best:
            return found
    raise UndecidedError(
        "the problem is too ill-conditioned for a proof within the limits; scale the features, or "
        + ("pass a C" if problem.C is None else "lower C")
    )


def _guesses(evaluator: Evaluator) -> Iterator[Array | None]:
    """CVXPY first wherever it is quick. On a large soft margin Newton's method is many times quicker."""
    problem = evaluator.problem
    n, hard = problem.n_rows, problem.C is None
    width = min(n, problem.n_features) if problem.is_linear else n
    small = n * width <= 5000 and n <= SMALL_ROWS
    if small:
        yield guesses.from_cvxpy(evaluator)
    elif hard and problem.is_linear and problem.n_features <= 100:
        yield guesses.from_working_set(evaluator)
    elif (
        not hard
        and problem.is_linear
        and problem.loss == "hinge"
        and n > max(30_000, 500 * width)
        and evaluator.in_range
    ):
        yield guesses.from_sample(evaluator)
    if hard and small:
        yield guesses.from_hulls(evaluator)
    yield guesses.from_newton(evaluator)
    if not small and n * width <= 1_000_000:
        yield guesses.from_cvxpy(evaluator)
    if hard and not small and n * width <= 50_000_000:
        yield guesses.from_hulls(evaluator)


def _exactly(evaluator: Evaluator, alpha: Array, budget: float) -> Optimum | None:
    problem = evaluator.problem
    convex = definite_by_form(problem.kernel)
    rational_kernel = isinstance(problem.kernel, kernels.Linear | kernels.Polynomial | kernels.Precomputed)
    if not rational_kernel or not (convex or (problem.C is None and budget == LAST_RESORT_BUDGET)):
        return None
    outcome = pivot(ExactDual(problem), evaluator, alpha, budget if convex else EXACT_BUDGET)
    if isinstance(outcome, Ray):
        _raise_not_separable(problem, outcome.direction)
    if not (isinstance(outcome, Function) and convex):
        return None
    proven = prove_optimum(outcome)
    claim = Exact.of(proven)
    certificate = Certificate(problem, claim, outcome.beta)
    return Optimum(
        proven.w,
        nearest((proven.b_interval[0] + proven.b_interval[1]) / 2),
        alpha=certificate.alpha,
        b_interval=claim.b_interval,
        margin=claim.margin,
        objective=nearest(proven.objective),
        bounds=claim.bounds,
        certificate=certificate,
    )


def _bounded(evaluator: Evaluator, alpha: Array | None, shift: float) -> Optimum | None:
    if alpha is None:
        return None
    problem = evaluator.problem
    try:
        bound = prove_bound(evaluator, alpha, shift)
    except UndecidedError:
        return None
    if not math.isfinite(bound.width):
        return None
    # Room for another machine's rounding, so that the certificate checks there too.
    spare = min(bound.high - bound.low, bound.low) / 2
    bounds = (bound.low - spare, bound.high + spare)
    w, norm = bound.expansion.w, bound.expansion.norm
    offset = 0.0 if w is None or evaluator.centre is None else float(w @ evaluator.centre)
    support = np.flatnonzero(alpha)
    witness = dict(zip(support.tolist(), map(rational, (alpha * problem.y)[support].tolist()), strict=True))
    return Optimum(
        w,
        bound.b - offset,
        alpha=alpha,
        b_interval=(bound.b_interval[0] - offset, bound.b_interval[1] - offset),
        margin=1 / norm if norm else math.inf,
        objective=(bound.low + bound.high) / 2,
        bounds=bounds,
        certificate=Certificate(problem, Bounded(bounds), witness),
    )


def _narrower(first: Optimum | None, second: Optimum | None) -> Optimum | None:
    return min(filter(None, (first, second)), key=lambda optimum: optimum.width, default=None)


def _refuse_conflicting_rows(problem: Problem) -> None:
    """One point in both classes is not separable under any kernel."""
    X, seen = problem.X, dict[bytes, int]()
    for row in np.flatnonzero(problem.costs > 0).tolist():
        point = (dense(X[[row]]) if is_sparse(X) else X[row]) + 0.0  # −0.0 becomes 0.0
        other = seen.setdefault(np.flatnonzero(point).tobytes() + point[point != 0].tobytes(), row)
        if problem.y[other] != problem.y[row]:
            _raise_not_separable(
                problem, {index: rational(float(problem.y[index])) for index in (other, row)}
            )


def _raise_not_separable(problem: Problem, ray: Multipliers) -> None:
    """Raise if the ray proves it."""
    mass = sum((abs(value) for value in ray.values()), rational(0.0)) / 2
    certificate = Certificate(problem, NotSeparable(), {row: value / mass for row, value in ray.items()})
    try:
        certificate.verify()
    except UndecidedError:
        return
    point = None
    message = "the classes are not separable: a point lies in both convex hulls; pass a C for a soft margin"
    if problem.intercept == "none":
        message = "the classes are not separable without an intercept; pass a C for a soft margin"
    elif problem.is_linear:
        positive = {row: value for row, value in certificate.witness.items() if value > 0}
        point = Function(ExactDual(problem), positive).w
    raise NotSeparableError(message, certificate, point)
