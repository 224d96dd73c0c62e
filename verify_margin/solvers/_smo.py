"""Sequential minimal optimisation (J. Platt, 1998).

In terms of βᵢ = yᵢαᵢ, with K the kernel matrix plus the squared hinge's ridge on its diagonal, the dual is

    max  y·β − ½ βᵀKβ    subject to  Σβᵢ = 0  and  lowᵢ ≤ βᵢ ≤ highᵢ

where [low, high] is [0, upper] for a positive row and [−upper, 0] for a negative one. Its gradient is
score = y − Kβ, which Fan, Chen and Lin write −yᵢ∇f(α)ᵢ: the b that would put row i on the margin. As there,

    I_up  = {i: βᵢ < highᵢ}     m = the highest score in I_up
    I_low = {i: βᵢ > lowᵢ}      M = the lowest score in I_low

and β is optimal when m ≤ M. The gap m − M bounds every KKT residual, in units of functional margin.
"""

import math

import numpy as np

from ..errors import InputError
from ..problem import Problem
from ..solution import Solution
from ..threads import own_threads
from ._dual import OVERFLOWED, Dual, Run
from ._gram import LinearGram, gram_of
from ._options import positive, require_problem, whole

ATTEMPTS = 6  # descents, each followed by a fresh gradient, before rounding is blamed


@np.errstate(all="ignore")  # overflow is reported in the message
def smo(problem: Problem, tol: float = 1e-3, max_iter: int = 10_000_000, cache_mb: float = 1024) -> Solution:
    """Solve a problem with a free intercept, until no KKT residual exceeds `tol`.

    `max_iter` limits the pair steps, and `cache_mb` the memory for kernel rows. `converged` is confirmed
    on a gradient computed afresh from α; if it is False, `message` says why. Under an indefinite kernel it
    means only that the point is stationary.
    """
    require_problem(problem)
    tol, cache_mb = positive("tol", tol), positive("cache_mb", cache_mb)
    if problem.intercept != "free":
        raise InputError(f"SMO needs a free intercept, not {problem.intercept!r}; use solve for this problem")
    run = Run(whole("max_iter", max_iter), hard_margin=problem.C is None)
    rows = np.flatnonzero(problem.upper)
    y, upper = problem.y[rows], problem.upper[rows]
    gram = gram_of(problem, rows, cache_mb, centred=True)
    low, high = np.where(y > 0, 0, -upper), np.where(y > 0, upper, 0)
    dual = Dual(run, gram, problem.ridge[rows], low, high, beta=np.zeros(len(y)), score=y.copy())

    with own_threads(len(rows)):
        for attempt in range(ATTEMPTS):
            dual.descend(0.99 * tol / 2**attempt)
            _balance(dual)
            dual.score = y - gram.times(dual.beta) - dual.ridge * dual.beta
            up, down = dual.candidates()
            m, M = float(up.max()), float(down.min())
            converged = m - M + 2 * run.noise <= tol and not run.failure
            if converged or run.is_over:
                break

    b = dual.score[dual.free].mean() if dual.free.any() else (m + M) / 2  # or any b between m and M
    alpha, w = np.zeros(problem.n_rows), None
    alpha[rows] = np.abs(dual.beta)
    if isinstance(gram, LinearGram):
        support, X = np.flatnonzero(dual.beta), gram.X
        w = X.combine(support, dual.beta[support])
        w, b = w[X.order], b - w[: len(X.centre)] @ X.centre
    message = "" if converged else _why_not(run, m - M, tol)
    return Solution(w, b, alpha, converged=converged, iterations=run.steps, message=message)


def _balance(dual: Dual) -> None:
    """Undo the drift of Σβ from 0, on the smallest multiplier that has ample room."""
    drift = math.fsum(dual.beta[dual.beta != 0].tolist())
    roomy = np.minimum(dual.beta - dual.low, dual.high - dual.beta) > 1000 * abs(drift)
    if roomy.any():
        dual.beta[np.where(roomy, np.abs(dual.beta), np.inf).argmin()] -= drift


def _why_not(run: Run, gap: float, tol: float) -> str:
    if run.failure or not math.isfinite(gap):
        return run.failure or OVERFLOWED
    if run.is_over:
        return f"the KKT gap is still {gap:.2g} after {run.steps} steps; raise max_iter or scale the features"
    return (
        f"rounding keeps the KKT gap at about {max(gap, 0) + 2 * run.noise:.2g}, above tol={tol:g}; "
        "scale the features, lower C or raise tol"
    )
