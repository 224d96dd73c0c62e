"""Is the kernel positive semidefinite on the data? Without that, zero residuals prove nothing."""

from collections.abc import Iterator

import numpy as np

from .. import kernels
from ..arrays import Array
from ..errors import UndecidedError
from .evaluator import EPS, MAX_STORED_ROWS, Evaluator

FLOAT32_EPS = 2.0**-23


def definite_by_form(kernel: kernels.Kernel) -> bool:
    polynomial = isinstance(kernel, kernels.Polynomial) and kernel.coef0 >= 0
    return polynomial or isinstance(kernel, kernels.Linear | kernels.RBF)


def definite_shift(evaluator: Evaluator) -> float:
    """A δ of rounding size for which K + δI is positive semidefinite.

    If Cholesky's method completes on A in floats, then A + E is positive semidefinite for some E with
    ‖E‖ ≤ (n + 1)·u·trace(A), to first order (Demmel's bound).
    """
    if definite_by_form(evaluator.kernel):
        return 0.0
    n = evaluator.problem.n_rows
    if n > MAX_STORED_ROWS:
        raise UndecidedError(f"this kernel can be proved definite on at most {MAX_STORED_ROWS:,} rows")
    gram, largest = evaluator.gram(), float(evaluator.size.max()) ** 2 + 1e-300
    rounding = (evaluator.eps + (2 * FLOAT32_EPS if _from_float32(evaluator) else 512 * EPS)) * largest
    for shift in _shifts(gram, n * (evaluator.eps + 4 * EPS) * largest):
        if shift > n * rounding or evaluator.asymmetry > 8 * rounding:
            break
        shifted = gram.copy()
        shifted.flat[:: n + 1] += shift
        try:
            np.linalg.cholesky(shifted)
        except np.linalg.LinAlgError:
            continue
        return shift + n * evaluator.eps * largest + (n + 2) * EPS * float(shifted.trace())
    raise UndecidedError(
        f"the {evaluator.kernel} is not symmetric positive semidefinite on this data, so the problem is "
        "not convex and no optimum can be proved; use another kernel"
    )


def _shifts(gram: Array, least: float) -> Iterator[float]:
    yield least
    yield 2 * least - 1.01 * min(float(np.linalg.eigvalsh(gram)[0]), 0)


def _from_float32(evaluator: Evaluator) -> bool:
    """Whether the values were given in float32, going by the diagonal if the rest was averaged."""
    if evaluator.stored is None:
        return False
    with np.errstate(over="ignore"):
        given = evaluator.stored if not evaluator.asymmetry else evaluator.stored.diagonal()
        return np.array_equal(given, given.astype(np.float32))
