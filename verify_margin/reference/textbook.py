"""The primal and the dual, written in CVXPY as a textbook writes them. Neither answer is proved."""

import warnings
from functools import singledispatch
from typing import Any

import numpy as np

from ..arrays import Array, Matrix
from ..errors import UndecidedError
from ..family import MulticlassProblem, OneClassProblem, RegressionProblem
from ..problem import AnyProblem, Problem, require_binary, require_problem
from ..proof.definite import definite_shift
from ..proof.evaluator import Evaluator
from ..solution import Solution

# Where the optimum is flat, as at w = 0, an interior point's w is off by the root of the gap.
PRECISE = {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12, "tol_feas": 1e-10}


@singledispatch
def primal(problem: AnyProblem) -> Solution:
    """Each problem from its own statement, with nothing taken from its compiled dual."""
    require_problem(problem)
    raise NotImplementedError


@primal.register
def _classification(problem: Problem) -> Solution:
    """min ½‖w‖² + Σ Cᵢξᵢ^p  subject to  yᵢ(w·xᵢ + b) ≥ 1 − ξᵢ and ξᵢ ≥ 0. A hard margin has no ξ."""
    import cvxpy as cp

    used = problem.costs > 0
    X, y, C = features(problem)[used], problem.y[used], problem.costs[used]

    w = cp.Variable(X.shape[1])
    b, penalty = _intercept(problem.intercept, problem.intercept_scaling)
    objective = cp.sum_squares(w) / 2 + penalty
    if problem.C is None:
        margins = cp.multiply(y, X @ w + b) >= 1
    else:
        xi = cp.Variable(len(y), nonneg=True)
        objective += C @ (xi if problem.loss == "hinge" else cp.square(xi))
        margins = cp.multiply(y, X @ w + b) >= 1 - xi

    run(cp.Problem(cp.Minimize(objective), [margins]))
    return Solution(w.value if problem.is_linear else None, b.value, _per_row(margins.dual_value, used))


@primal.register
def _regression(problem: RegressionProblem) -> Solution:
    """min ½‖w‖² + Σ Cᵢ(ξᵢ^p + ξ*ᵢ^p)  subject to  −ε − ξ*ᵢ ≤ yᵢ − w·xᵢ − b ≤ ε + ξᵢ and ξ, ξ* ≥ 0.

    The ν form adds ε·ν·ΣCᵢ, and minimises over ε ≥ 0 too.
    """
    import cvxpy as cp

    used = problem.costs > 0
    X, y, C = features(problem)[used], problem.y[used], problem.costs[used]

    w, xi = cp.Variable(X.shape[1]), cp.Variable((2, len(y)), nonneg=True)
    b, penalty = _intercept(problem.intercept, problem.intercept_scaling)
    objective = cp.sum_squares(w) / 2 + penalty + cp.sum((cp.square(xi) if problem.is_squared else xi) @ C)
    epsilon = problem.epsilon
    if problem.nu is not None:
        epsilon = cp.Variable(nonneg=True)
        objective += epsilon * problem.nu * C.sum()
    above, below = y - X @ w - b <= epsilon + xi[0], X @ w + b - y <= epsilon + xi[1]

    run(cp.Problem(cp.Minimize(objective), [above, below]), **PRECISE)
    alpha = _per_row(above.dual_value - below.dual_value, used)
    return Solution(w.value if problem.is_linear else None, b.value, alpha)


@primal.register
def _one_class(problem: OneClassProblem) -> Solution:
    """min ½‖w‖² + Σ cᵢξᵢ − ρ·ν·Σcᵢ  subject to  w·xᵢ ≥ ρ − ξᵢ and ξᵢ ≥ 0."""
    import cvxpy as cp

    used = problem.costs > 0
    X, c = features(problem)[used], problem.costs[used]

    w, rho, xi = cp.Variable(X.shape[1]), cp.Variable(), cp.Variable(len(c), nonneg=True)
    objective = cp.sum_squares(w) / 2 + c @ xi - rho * problem.nu * c.sum()
    inside = X @ w >= rho - xi

    run(cp.Problem(cp.Minimize(objective), [inside]), **PRECISE)
    return Solution(w.value if problem.is_linear else None, -rho.value, _per_row(inside.dual_value, used))


@primal.register
def _multiclass(problem: MulticlassProblem) -> Solution:
    """min ½ Σ‖wₖ‖² + Σ Cᵢξᵢₖ  subject to  f_yᵢ(xᵢ) − fₖ(xᵢ) ≥ 1 − ξᵢₖ and ξᵢₖ ≥ 0, for every k but yᵢ.

    That is Weston–Watkins. Crammer–Singer has one ξᵢ for all k.
    """
    import cvxpy as cp

    used, K = problem.costs > 0, len(problem.labels)
    X, y, C = features(problem)[used], problem.y[used], problem.costs[used]
    i, k = np.nonzero(y[:, None] != np.arange(K))

    W, shared = cp.Variable((K, X.shape[1])), problem.loss == "crammer_singer"
    b, penalty = _intercept(problem.intercept, problem.intercept_scaling, (K,))
    xi, scores = cp.Variable(len(y) if shared else len(i), nonneg=True), X @ W.T
    objective = cp.sum_squares(W) / 2 + penalty + (C if shared else C[i]) @ xi
    margins = scores[i, y[i]] + b[y[i]] - scores[i, k] - b[k] >= 1 - (xi[i] if shared else xi)

    run(cp.Problem(cp.Minimize(objective), [margins]), **PRECISE)
    alpha = np.zeros((len(y), K))
    alpha[i, k] = -margins.dual_value
    alpha[np.arange(len(y)), y] = -alpha.sum(axis=1)
    return Solution(W.value if problem.is_linear else None, b.value, _per_row(alpha, used))


def _intercept(kind: str, scaling: float, shape: tuple[int, ...] = ()) -> tuple[Any, Any]:
    """b, and what it adds to the objective."""
    import cvxpy as cp

    b = cp.Constant(np.zeros(shape)) if kind == "none" else cp.Variable(shape)
    return b, cp.sum(cp.square(b / scaling)) / 2 if kind == "penalised" else 0


def dual(problem: Problem) -> Solution:
    """max Σαᵢ − ½‖Σαᵢyᵢxᵢ‖²  subject to  0 ≤ αᵢ ≤ Cᵢ and Σαᵢyᵢ = 0.

    The squared hinge has no upper bound and subtracts Σαᵢ²/(4Cᵢ). Only a free intercept has the equality;
    a penalised one subtracts ½s²(Σαᵢyᵢ)².
    """
    import cvxpy as cp

    require_binary(problem, "the textbook dual")
    used = problem.costs > 0
    X, y, C = features(problem)[used], problem.y[used], problem.costs[used]

    alpha = cp.Variable(len(y))
    w = X.T @ cp.multiply(y, alpha)
    objective = cp.sum(alpha) - cp.sum_squares(w) / 2
    constraints = [alpha >= 0]
    if problem.C is not None and problem.loss == "hinge":
        constraints.append(alpha <= C)
    elif problem.C is not None:
        objective -= (1 / (4 * C)) @ cp.square(alpha)
    if problem.intercept == "free":
        constraints.append(y @ alpha == 0)
    elif problem.intercept == "penalised":
        objective -= cp.square(problem.intercept_scaling * (y @ alpha)) / 2

    run(cp.Problem(cp.Maximize(objective), constraints))
    b = constraints[-1].dual_value if problem.intercept == "free" else problem.dual.lift * (y @ alpha.value)
    return Solution(w.value if problem.is_linear else None, b, _per_row(alpha.value, used))


def features(problem: AnyProblem) -> Matrix:
    """Rows whose dot products are the kernel's values: X itself, or a factor of the kernel matrix."""
    if problem.is_linear:
        return problem.X
    evaluator = Evaluator(problem.dual)
    definite_shift(evaluator)  # refuses a kernel that has no such factor
    used = problem.costs > 0
    return factor(evaluator.by_row.gram() * np.outer(used, used))


def factor(gram: Array) -> Array:
    """F with FFᵀ = gram, up to rounding."""
    values, vectors = np.linalg.eigh(gram)
    kept = values >= values[-1] * 1e-15
    kept[-1] = True
    return np.asarray(vectors[:, kept] * np.sqrt(np.maximum(values[kept], 0)))


def run(program: Any, **settings: float) -> None:
    import cvxpy as cp

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the status says the same
            program.solve(solver=cp.CLARABEL, **settings)
    except cp.SolverError as error:
        raise UndecidedError(f"CVXPY failed: {error}") from None
    if program.status not in cp.settings.SOLUTION_PRESENT:
        raise UndecidedError(
            f"CVXPY reports {program.status!r}, which proves nothing; use solve() for a proof"
        )


def _per_row(values: Any, used: np.ndarray) -> Array:
    alpha = np.zeros((len(used), *np.shape(values)[1:]))
    alpha[used] = values
    return alpha
