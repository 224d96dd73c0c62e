"""Sequential minimal optimisation (J. Platt, 1998).

With K the kernel matrix plus the ridge on its diagonal, a balanced dual is

    max  target·β − ½ βᵀKβ    subject to  Σβᵢ = 0  and  lowᵢ ≤ βᵢ ≤ highᵢ

In classification βᵢ = yᵢαᵢ and the target is y. The gradient is score = target − Kβ,
which Fan, Chen and Lin write −yᵢ∇f(α)ᵢ: the b that would put row i on the margin. As there,

    I_up  = {i: βᵢ < highᵢ}     m = the highest score in I_up
    I_low = {i: βᵢ > lowᵢ}      M = the lowest score in I_low

and β is optimal when m ≤ M. The gap m − M bounds every KKT residual, in units of functional margin.
"""

import math

import numpy as np

from ..dual import Dual, total
from ..errors import InputError
from ..problem import Problem, require_problem
from ..solution import Solution
from ..threads import own_threads
from ._descent import OVERFLOWED, Effort, Subproblem
from ._gram import LinearGram, gram_of
from ._options import positive, whole

ATTEMPTS = 6  # descents, each followed by a fresh gradient, before rounding is blamed


def smo(problem: Problem, tol: float = 1e-3, max_iter: int = 10_000_000, cache_mb: float = 1024) -> Solution:
    """Solve a problem with a free intercept, until no KKT residual exceeds `tol`.

    `max_iter` limits the pair steps, and `cache_mb` the memory for kernel rows. `converged` is confirmed
    on a gradient computed afresh from α; if it is False, `message` says why. Under an indefinite kernel it
    means only that the point is stationary.
    """
    require_problem(problem)
    if not problem.dual.balanced:
        raise InputError(f"SMO needs a free intercept, not {problem.intercept!r}; use solve for this problem")
    return _maximise(
        problem.dual, positive("tol", tol), whole("max_iter", max_iter), positive("cache_mb", cache_mb)
    )


@np.errstate(all="ignore")  # overflow is reported in the message
def _maximise(dual: Dual, tol: float, max_iter: int, cache_mb: float) -> Solution:
    rows, effort = np.flatnonzero(dual.used), Effort(max_iter, hard_margin=dual.is_hard)
    gram, target = gram_of(dual, rows, cache_mb, centred=True), dual.target[rows]
    part = Subproblem(
        effort, gram, dual.ridge[rows], dual.low[rows], dual.high[rows], np.zeros(len(rows)), target.copy()
    )
    beta, values = np.zeros((2, dual.n_rows))

    with own_threads(len(rows)):
        for attempt in range(ATTEMPTS):
            part.descend(0.99 * tol / 2**attempt)
            _balance(part)
            beta[rows], values[rows] = part.beta, gram.times(part.beta)
            part.score = dual.scores(beta, values)[rows]
            up, down = part.candidates()
            m, M = float(up.max()), float(down.min())
            converged = m - M + 2 * effort.noise <= tol and not effort.failure
            if converged or effort.is_over:
                break

    w, b = None, dual.intercept(beta, values)
    if isinstance(gram, LinearGram):
        support, X = np.flatnonzero(part.beta), gram.X
        w = X.combine(support, part.beta[support])
        w, b = w[X.order], b - float(w[: len(X.centre)] @ X.centre)
    message = "" if converged else _why_not(effort, m - M, tol)
    return Solution(w, b, np.abs(beta), converged=converged, iterations=effort.steps, message=message)


def _balance(part: Subproblem) -> None:
    """Undo the drift of Σβ from 0, on the smallest multiplier that has ample room."""
    drift = total(part.beta)
    roomy = np.minimum(part.beta - part.low, part.high - part.beta) > 1000 * abs(drift)
    if roomy.any():
        part.beta[np.where(roomy, np.abs(part.beta), np.inf).argmin()] -= drift


def _why_not(effort: Effort, gap: float, tol: float) -> str:
    if effort.failure or not math.isfinite(gap):
        return effort.failure or OVERFLOWED
    if effort.is_over:
        return (
            f"the KKT gap is still {gap:.2g} after {effort.steps} steps; raise max_iter or scale the features"
        )
    return (
        f"rounding keeps the KKT gap at about {max(gap, 0) + 2 * effort.noise:.2g}, above tol={tol:g}; "
        "scale the features, lower C or raise tol"
    )
