"""From a problem to its dual, and from what is proved of that back to the problem."""

from collections.abc import Iterator

from ..arrays import Array
from ..errors import InputError, NotSeparableError, UndecidedError
from ..problem import AnyProblem, require_problem
from ..proof.certificate import Certificate, NotSeparable
from ..proof.evaluator import Evaluator
from ..proof.exact import ZERO, ExactDual, ExactFunction
from . import guesses
from .optimum import Optimum
from .pivoting import Ray
from .search import search

MAX_KERNEL_ROWS = 20_000  # the kernel matrix is stored: 3.2 GB
MAX_ENTRIES = 500_000_000  # of a linear problem's data: 4 GB

Truth = Optimum | NotSeparableError | UndecidedError  # the optimum, or why there is none


def solve(problem: AnyProblem) -> Optimum:
    """The optimum of `problem`, exact where that is affordable and otherwise with a two-sided bound.

    Raises `NotSeparableError` if a hard margin is proved impossible, and `UndecidedError` if nothing can be
    proved, as for a kernel that is not positive semidefinite. No solver's status is trusted.
    """
    _require_solvable(problem)
    evaluator = Evaluator(problem.dual)
    return _proved(problem, evaluator, guesses.in_turn(evaluator))


def truth_of(problem: AnyProblem, near: Array | None = None) -> Truth:
    """As `solve`, but it returns its errors, and tries Newton's method from the α `near` before CVXPY."""

    def attempts(evaluator: Evaluator) -> Iterator[Array | None]:
        yield guesses.from_newton(evaluator, None if near is None else problem.dual.beta_of(near))
        yield from guesses.in_turn(evaluator)

    try:
        _require_solvable(problem)
        evaluator = Evaluator(problem.dual)
        return _proved(problem, evaluator, attempts(evaluator))
    except (NotSeparableError, UndecidedError) as error:
        return error.with_traceback(None)
    except InputError as error:
        return UndecidedError(str(error))


def optimum_of(problem: AnyProblem) -> Optimum | None:
    truth = truth_of(problem)
    return truth if isinstance(truth, Optimum) else None


def _require_solvable(problem: AnyProblem) -> None:
    require_problem(problem)
    if not problem.is_linear and problem.n_rows > MAX_KERNEL_ROWS:
        raise InputError(
            f"{problem.n_rows:,} rows are too many to solve with the {problem.kernel.name} kernel; "
            f"{MAX_KERNEL_ROWS:,} rows would fit, or use the linear kernel, or check a trained model instead"
        )
    if problem.X.size > MAX_ENTRIES:
        fit = MAX_ENTRIES * problem.n_rows // problem.X.size
        raise InputError(f"the data has over {MAX_ENTRIES:,} numbers; {fit:,} of these rows would fit")


def _proved(problem: AnyProblem, evaluator: Evaluator, attempts: Iterator[Array | None]) -> Optimum:
    found = search(evaluator, attempts)
    if not isinstance(found, Ray):
        return Optimum(**vars(found), problem=problem)
    mass = sum(map(abs, found.direction.values()), ZERO) / 2
    weights = {row: value / mass for row, value in found.direction.items()}
    point = None
    message = "the classes are not separable: a point lies in both convex hulls; pass a C for a soft margin"
    if not (problem.dual.balanced or problem.dual.lift):
        message = "the classes are not separable without an intercept; pass a C for a soft margin"
    elif problem.is_linear:
        point = ExactFunction(ExactDual(problem.dual), {row: v for row, v in weights.items() if v > 0}).w
    raise NotSeparableError(message, Certificate(problem, NotSeparable(), weights), point)
