"""The primal and the dual, written in CVXPY as a textbook writes them. Neither answer is proved."""

import warnings
from typing import Any

import numpy as np

from ..arrays import Array, Matrix
from ..errors import UndecidedError
from ..problem import Problem
from ..proof.definite import definite_shift
from ..proof.evaluator import Evaluator
from ..solution import Solution


def primal(problem: Problem) -> Solution:
    """min ½‖w‖² + Σ Cᵢξᵢ^p  subject to  yᵢ(w·xᵢ + b) ≥ 1 − ξᵢ and ξᵢ ≥ 0. A hard margin has no ξ."""
    import cvxpy as cp

    used = problem.costs > 0
    X, y, C = features(problem)[used], problem.y[used], problem.costs[used]

    w = cp.Variable(X.shape[1])
    b = cp.Constant(0.0) if problem.intercept == "none" else cp.Variable()
    objective = cp.sum_squares(w) / 2
    if problem.intercept == "penalised":
        objective += cp.square(b / problem.intercept_scaling) / 2
    if problem.C is None:
        margins = cp.multiply(y, X @ w + b) >= 1
    else:
        xi = cp.Variable(len(y), nonneg=True)
        objective += C @ (xi if problem.loss == "hinge" else cp.square(xi))
        margins = cp.multiply(y, X @ w + b) >= 1 - xi

    run(cp.Problem(cp.Minimize(objective), [margins]))
    return Solution(w.value if problem.is_linear else None, b.value, _per_row(margins.dual_value, used))


def dual(problem: Problem) -> Solution:
    """max Σαᵢ − ½‖Σαᵢyᵢxᵢ‖²  subject to  0 ≤ αᵢ ≤ Cᵢ and Σαᵢyᵢ = 0.

    The squared hinge has no upper bound and subtracts Σαᵢ²/(4Cᵢ). Only a free intercept has the equality;
    a penalised one subtracts ½s²(Σαᵢyᵢ)².
    """
    import cvxpy as cp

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


def features(problem: Problem) -> Matrix:
    """Rows whose dot products are the kernel's values: X itself, or a factor of the kernel matrix."""
    if problem.is_linear:
        return problem.X
    evaluator = Evaluator(problem.dual)
    definite_shift(evaluator)  # refuses a kernel that has no such factor
    used = problem.dual.used
    return factor(evaluator.gram() * np.outer(used, used))


def factor(gram: Array) -> Array:
    """F with FFᵀ = gram, up to rounding."""
    values, vectors = np.linalg.eigh(gram)
    kept = values >= values[-1] * 1e-15
    kept[-1] = True
    return np.asarray(vectors[:, kept] * np.sqrt(np.maximum(values[kept], 0)))


def run(program: Any) -> None:
    import cvxpy as cp

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the status says the same
            program.solve(solver=cp.CLARABEL)
    except cp.SolverError as error:
        raise UndecidedError(f"CVXPY failed: {error}") from None
    if program.status not in cp.settings.SOLUTION_PRESENT:
        raise UndecidedError(
            f"CVXPY reports {program.status!r}, which proves nothing; use solve() for a proof"
        )


def _per_row(values: Any, used: np.ndarray) -> Array:
    alpha = np.zeros(len(used))
    alpha[used] = values
    return alpha
