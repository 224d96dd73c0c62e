"""Sequential minimal optimisation (J. Platt, 1998).

With K the kernel matrix plus the ridge on its diagonal, a dual with one group is

    max  target·β − ½ βᵀKβ    subject to  Σβᵢ = total  and  lowᵢ ≤ βᵢ ≤ highᵢ

In classification βᵢ = yᵢαᵢ and the target is y. The gradient is score = target − Kβ,
which Fan, Chen and Lin write −yᵢ∇f(α)ᵢ: the b that would put row i on the margin. As there,

    I_up  = {i: βᵢ < highᵢ}     m = the highest score in I_up
    I_low = {i: βᵢ > lowᵢ}      M = the lowest score in I_low

and β is optimal when m ≤ M. The gap m − M bounds every KKT residual, in units of functional margin. With
several groups, a pair comes from one of them, and each has its own m and M.
"""

import math

import numpy as np

from ..arrays import Array
from ..dual import Dual
from ..errors import InputError
from ..jit import EPS
from ..problem import AnyProblem, require_problem
from ..solution import Solution, Trained
from ..threads import own_threads
from ._descent import OVERFLOWED, Effort, Subproblem
from ._gram import LinearGram, VariableGram, gram_of
from ._options import positive, whole

ATTEMPTS = 6  # descents, each followed by a fresh gradient, before rounding is blamed


def smo(
    problem: AnyProblem, tol: float = 1e-3, max_iter: int = 10_000_000, cache_mb: float = 1024
) -> Trained:
    """Solve a problem whose dual has sums to keep, until no KKT residual exceeds `tol` in the problem's unit.

    `max_iter` limits the pair steps, and `cache_mb` the memory for kernel rows. `converged` is confirmed
    on a gradient computed afresh from α; if it is False, `message` says why. Under an indefinite kernel it
    means only that the point is stationary.
    """
    require_problem(problem)
    if not len(problem.dual.groups):
        intercept = problem.arguments["intercept"]
        raise InputError(f"SMO needs a free intercept, not {intercept!r}; use solve for this problem")
    found = _maximise(
        problem.dual, positive("tol", tol), whole("max_iter", max_iter), positive("cache_mb", cache_mb)
    )
    return Trained(**vars(found), problem=problem)


@np.errstate(all="ignore")  # overflow is reported in the message
def _maximise(dual: Dual, tol: float, max_iter: int, cache_mb: float) -> Solution:
    variables, effort = np.flatnonzero(dual.used), Effort(max_iter, dual.is_hard, dual.unit)
    centred = dual.is_translatable
    by_row = gram_of(dual, variables[:: dual.per_row] // dual.per_row, cache_mb, centred)
    gram = by_row if dual.per_row == 1 else VariableGram(by_row, dual, np.arange(len(variables)))
    beta, values, goal = _start(dual), np.zeros(dual.n_variables), tol * dual.unit
    groups = dual.group_of[variables] if len(dual.groups) > 1 else None

    def scores() -> Array:
        values[variables] = gram.times(beta[variables])
        return dual.scores(beta, values + dual.level if dual.level else values)[variables]

    with own_threads(len(variables)):
        first = scores() if dual.share else dual.target[variables] - dual.level
        ridge, low, high = (vector[variables] for vector in (dual.ridge, dual.low, dual.high))
        part = Subproblem(effort, gram, groups, ridge, low, high, beta[variables], first)
        for attempt in range(ATTEMPTS):
            part.descend(0.99 * goal / 2**attempt)
            beta[variables] = part.beta
            _balance(dual, beta)
            part.beta, part.score = beta[variables], scores()
            up, down = part.candidates()
            m, M = float(up.max()), float(down.min())
            converged = m - M + 2 * effort.noise <= goal and not effort.failure
            if converged or effort.is_over:
                break

    w, b = None, dual.intercept(beta, values)
    if isinstance(by_row, LinearGram):
        X, coefficients = by_row.X, dual.fold(part.beta)
        w = np.array([X.combine(output.nonzero()[0], output[output != 0]) for output in coefficients.T])
        w, b = w[:, X.order], b - w[:, : len(X.centre)] @ X.centre
    message = "" if converged else _why_not(effort, (m - M) / dual.unit, tol)
    return Solution(w, b, dual.alpha_of(beta), converged=converged, iterations=effort.steps, message=message)


def _start(dual: Dual) -> Array:
    """As in LIBSVM, the first variables of each group go to their bounds until it has its total."""
    beta = np.zeros(dual.n_variables)
    for members, total in zip(dual.groups, dual.totals, strict=True) if dual.share else ():
        upper = dual.upper[members]
        left, slack = abs(total) - (np.cumsum(upper) - upper), 8 * EPS * abs(total)
        beta[members] = np.sign(total) * np.where(left >= upper - slack, upper, left * (left > slack))
    return beta


def _balance(dual: Dual, beta: Array) -> None:
    """Undo the drift of each group's sum, on its smallest multiplier that has ample room."""
    drifts = dual.excess(beta)
    for group in drifts.nonzero()[0]:
        members = dual.groups[group]
        part = beta[members]
        roomy = np.minimum(part - dual.low[members], dual.high[members] - part) > 1000 * abs(drifts[group])
        if roomy.any():
            beta[members[np.where(roomy, np.abs(part), np.inf).argmin()]] -= drifts[group]


def _why_not(effort: Effort, gap: float, tol: float) -> str:
    if effort.failure or not math.isfinite(gap):
        return effort.failure or OVERFLOWED
    if effort.is_over:
        return (
            f"the KKT gap is still {gap:.2g} after {effort.steps} steps; raise max_iter or scale the features"
        )
    reached = max(gap, 0) + 2 * effort.noise / effort.unit
    return (
        f"rounding keeps the KKT gap at about {reached:.2g}, above tol={tol:g}; "
        "scale the features, lower C or raise tol"
    )
