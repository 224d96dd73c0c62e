"""Is the kernel positive semidefinite on the data? Without that, zero residuals prove nothing."""

from collections.abc import Iterator

import numpy as np

from .. import kernels
from ..arrays import Array, Indices, Matrix
from ..errors import UndecidedError
from .evaluator import Evaluator
from .rows import EPS, MAX_STORED_ROWS, SAFE, RowEvaluator

FLOAT32_EPS = 2.0**-23


def definite_by_form(kernel: kernels.Kernel) -> bool:
    polynomial = isinstance(kernel, kernels.Polynomial) and kernel.coef0 >= 0
    return polynomial or isinstance(kernel, kernels.Linear | kernels.RBF)


def definite_shift(evaluator: Evaluator) -> Array | float:
    """What makes Q positive semidefinite when it is added to the diagonal."""
    if definite_by_form(evaluator.kernel):
        return 0.0
    dual = evaluator.dual
    sharing = float(np.abs(dual.outputs).sum(axis=0).max())  # the norm of the outputs' own products
    return sharing * np.repeat(_row_shift(evaluator.by_row), dual.per_row)


def _row_shift(evaluator: RowEvaluator) -> Array:
    """What makes K positive semidefinite, on the rows that take part, when it is added to the diagonal.

    It is a multiple of the diagonal, of rounding size, so that no large row excuses a flaw among small ones.
    If Cholesky's method completes on A in floats, then A + E is positive semidefinite for some E with
    ‖E‖ ≤ (n + 1)·u·trace(A), to first order (Demmel's bound).
    """
    if evaluator.dual.n_rows > MAX_STORED_ROWS:
        raise UndecidedError(f"this kernel can be proved definite on at most {MAX_STORED_ROWS:,} rows")
    gram, used = evaluator.gram(), evaluator.dual.used_rows
    rows = np.flatnonzero(used & ((gram != 0) @ used))  # a row of zeros does no harm
    diagonal, n = gram.diagonal()[rows], len(rows)
    shift = np.zeros(len(used))
    if not n:
        return shift
    if diagonal.min() > SAFE**-2:
        unit = diagonal**-0.5
        scaled = _scaled(gram, rows, unit)
        computed = evaluator.eps * float((evaluator.size[rows] * unit).max()) ** 2 * (evaluator.given is None)
        rounding = computed + (2 * FLOAT32_EPS if _from_float32(evaluator) else 512 * EPS)
        given = scaled if evaluator.given is evaluator.stored else _scaled(evaluator.given, rows, unit)
        possible = np.abs(scaled).max() < 2 and (
            given is scaled or np.abs(given - given.T).max() <= 8 * rounding
        )
        error = n * (computed + 4 * EPS)
        for share in _shifts(scaled, error + n * EPS) if possible else ():
            if share <= min(n * rounding, 0.01) and _factors(scaled, share):
                shift[rows] = diagonal * (share + error + (n + 2) * EPS * n * (1 + share))
                return shift
    raise UndecidedError(
        f"the {evaluator.kernel} is not symmetric positive semidefinite on this data, so the problem is "
        "not convex and no optimum can be proved; use another kernel"
    )


def _scaled(gram: Matrix, rows: Indices, unit: Array) -> Array:
    scaled: Array = gram[np.ix_(rows, rows)]
    with np.errstate(over="ignore"):
        scaled *= unit
        scaled *= unit[:, None]
    return scaled


def _factors(gram: Array, shift: float) -> bool:
    shifted = gram.copy()
    shifted.flat[:: len(gram) + 1] += shift
    try:
        np.linalg.cholesky(shifted)
    except np.linalg.LinAlgError:
        return False
    return True


def _shifts(gram: Array, least: float) -> Iterator[float]:
    yield least
    yield 2 * least - 1.01 * min(float(np.linalg.eigvalsh(gram)[0]), 0)


def _from_float32(evaluator: RowEvaluator) -> bool:
    """Whether the values were given in float32."""
    given = evaluator.given
    with np.errstate(over="ignore"):
        return given is not None and np.array_equal(given, given.astype(np.float32))
