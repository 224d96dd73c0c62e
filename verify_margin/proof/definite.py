"""Is the kernel positive semidefinite on the data? Without that, zero residuals prove nothing."""

import numpy as np

from .. import kernels
from ..errors import UndecidedError
from .evaluator import EPS, MAX_STORED_ROWS, Evaluator

FLOAT32_EPS = 2.0**-23


def definite_by_form(kernel: kernels.Kernel) -> bool:
    polynomial = isinstance(kernel, kernels.Polynomial) and kernel.coef0 >= 0
    return polynomial or isinstance(kernel, kernels.Linear | kernels.RBF)


def definite_shift(evaluator: Evaluator) -> float:
    """A δ of rounding size such that a positive semidefinite matrix lies within δ of K, in the 2-norm.

    If Cholesky's method completes on A in floats, then A + E is positive semidefinite for some E with
    ‖E‖ ≤ (n + 1)·u·trace(A), to first order (Demmel's bound).
    """
    if definite_by_form(evaluator.kernel):
        return 0.0
    n = evaluator.problem.n_rows
    if n > MAX_STORED_ROWS:
        raise UndecidedError(f"this kernel can be proved definite on at most {MAX_STORED_ROWS:,} rows")
    gram = evaluator.gram()
    scale = n * float(evaluator.size.max()) ** 2 + 1e-300
    asymmetry = float(np.linalg.norm(gram - gram.T))
    with np.errstate(over="ignore"):
        from_float32 = evaluator.stored is not None and np.array_equal(gram, gram.astype(np.float32))
    coarse = [FLOAT32_EPS / 512, FLOAT32_EPS / 16, 2 * FLOAT32_EPS] if from_float32 else []
    for rounding in (evaluator.eps + 4 * EPS, evaluator.eps + 512 * EPS, *coarse):
        shift = rounding * scale
        if asymmetry > shift:
            continue
        shifted = gram.copy()
        shifted.flat[:: n + 1] += shift
        try:
            np.linalg.cholesky(shifted)
        except np.linalg.LinAlgError:
            continue
        return shift + asymmetry + evaluator.eps * scale + (n + 2) * EPS * float(shifted.trace())
    raise UndecidedError(
        f"the {evaluator.kernel} is not symmetric positive semidefinite on this data, so the problem is "
        "not convex and no optimum can be proved; use another kernel"
    )
