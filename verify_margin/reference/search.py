"""Try one guess after another until a proof accepts one."""

import math
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from .. import kernels
from ..arrays import Array, row_key
from ..dual import Dual
from ..errors import UndecidedError
from ..proof.bound import prove_bound
from ..proof.certificate import Bounded, Exact, in_floats
from ..proof.definite import definite_by_form, definite_shift
from ..proof.evaluator import Evaluator
from ..proof.exact import (
    FAR,
    ExactDual,
    ExactFunction,
    TooCostlyError,
    nearest,
    prove_not_separable,
    prove_optimum,
    rational,
)
from ..threads import own_threads
from .guesses import SMALL_ROWS, from_hulls, from_newton, most_mixed
from .optimum import DualOptimum
from .pivoting import Ray, pivot

TIGHT = 1e-7  # a bound this narrow, relative to the objective, ends the search
WIDEST = 1e-4  # a wider bound says too little about w to be called a solution
EXACT_BUDGET, LAST_RESORT_BUDGET = 1.0, 400.0  # in the units of `pivoting.step_cost`


def search(evaluator: Evaluator, guesses: Iterable[Array | None]) -> DualOptimum | Ray:
    """The proven optimum, or a proven ray along which the dual rises for ever."""
    dual, shift = evaluator.dual, definite_shift(evaluator)
    if ray := _conflicting_rows(dual):
        return ray
    best: DualOptimum | None = None
    last = np.zeros(dual.n_variables)
    with own_threads(dual.n_rows), np.errstate(all="ignore"):  # the proofs guard against overflow
        guesses = () if _is_too_thin(evaluator) else guesses
        for last in (guess for guess in guesses if guess is not None):
            if exact := _exactly(evaluator, last, EXACT_BUDGET):
                return exact
            bounded = _bounded(evaluator, last, shift)
            if bounded is None or bounded.width > (TIGHT / 1000 if dual.n_variables <= SMALL_ROWS else TIGHT):
                bounded = _narrower(bounded, _bounded(evaluator, from_newton(evaluator, last), shift))
            if bounded and bounded.width > TIGHT and dual.tube:  # C magnifies the rounding on the tube's edge
                spare = 2 * float(evaluator.expand(bounded.beta).error.max())
                bounded = _narrower(
                    bounded, _bounded(evaluator, from_newton(evaluator, bounded.beta, spare), shift)
                )
            best = _narrower(best, bounded)
            if best and best.width <= TIGHT:
                return best
        last = best.beta if best else last
        best = best if best and best.width <= WIDEST else None
        if found := _exactly(evaluator, last, 10 * EXACT_BUDGET if best else LAST_RESORT_BUDGET) or best:
            return found
    raise UndecidedError(
        "the problem is too ill-conditioned for a proof within the limits; scale the features, or "
        + ("pass a C" if dual.is_hard else "lower C" if dual.target.any() else "raise nu")
    )


def _is_too_thin(evaluator: Evaluator) -> bool:
    """Whether a few rows show a hard RBF margin to be too thin for any bound. It has no exact proof.

    The optimum's Σα is at least (Σα)²/‖w‖² for any feasible α, and f is known only to eps times that.
    """
    dual = evaluator.dual
    if not (dual.is_hard and isinstance(dual.kernel, kernels.RBF) and evaluator.in_range):
        return False
    if dual.n_rows <= 2 * SMALL_ROWS or (beta := from_hulls(evaluator, most_mixed(evaluator))) is None:
        return False
    norm = evaluator.expand(beta).norm_high + max(1, dual.constant) * abs(beta.sum())
    return bool(evaluator.eps * np.abs(beta).sum() ** 2 > WIDEST * norm**2)


def _exactly(evaluator: Evaluator, beta: Array, budget: float) -> DualOptimum | Ray | None:
    dual, convex = evaluator.dual, definite_by_form(evaluator.kernel)
    rational_kernel = isinstance(dual.kernel, kernels.Linear | kernels.Polynomial | kernels.Precomputed)
    if convex and not (dual.is_margin or beta.any()):  # w = 0 has exact values under any kernel
        with suppress(UndecidedError):
            return _optimum(evaluator, ExactFunction(ExactDual(dual), {}))
    if not rational_kernel or not (convex or (dual.is_hard and budget == LAST_RESORT_BUDGET)):
        return None
    try:
        found = pivot(ExactDual(dual), evaluator, beta, budget if convex else EXACT_BUDGET)
        if not (isinstance(found, ExactFunction) and convex):
            return _if_proved(dual, found) if isinstance(found, Ray) else None
        return _optimum(evaluator, found)
    except TooCostlyError:
        return None


def _optimum(evaluator: Evaluator, found: ExactFunction) -> DualOptimum:
    dual, proven = evaluator.dual, prove_optimum(found)
    claim, beta = Exact.of(proven), in_floats(found.beta, dual.n_variables)
    low, high = (np.array(end) if dual.n_outputs > 1 else end for end in claim.b_interval)
    return DualOptimum(
        None if proven.w is None else proven.w.reshape(dual.n_outputs, -1),
        [nearest(high if low <= -FAR else (low + high) / 2) for low, high in proven.b_intervals],
        alpha=dual.alpha_of(beta),
        beta=beta,
        b_interval=(low, high),
        negligible=evaluator.negligible * dual.unit,
        margin=claim.margin,
        objective=nearest(proven.objective),
        claim=claim,
        exact_beta=found.beta,
    )


def _bounded(evaluator: Evaluator, beta: Array | None, shift: Array | float) -> DualOptimum | None:
    if beta is None:
        return None
    try:
        bound = prove_bound(evaluator, beta, shift)
    except UndecidedError:
        return None
    if not 0 < bound.width < math.inf:
        return None
    # Room for another machine's rounding, so that the certificate checks there too.
    spare = (bound.high - bound.low) * min(1, 1 / bound.width) / 2
    w, norm = bound.expansion.w, bound.expansion.norm
    offset = 0.0 if w is None or evaluator.centre is None else float(w @ evaluator.centre)
    return DualOptimum(
        None if w is None else w.reshape(evaluator.dual.n_outputs, -1),
        bound.b - offset,
        alpha=evaluator.dual.alpha_of(beta),
        beta=beta,
        negligible=bound.negligible,
        b_interval=(bound.b_interval[0] - offset, bound.b_interval[1] - offset),
        margin=1 / norm if norm else math.inf,
        objective=(bound.low + bound.high) / 2,
        claim=Bounded((bound.low - spare, bound.high + spare)),
    )


def _narrower(first: DualOptimum | None, second: DualOptimum | None) -> DualOptimum | None:
    return min(filter(None, (first, second)), key=lambda optimum: optimum.width, default=None)


def _conflicting_rows(dual: Dual) -> Ray | None:
    """One point in both classes is not separable under any kernel. With few features, a guess finds it."""
    if not dual.is_hard or (dual.is_linear and dual.n_features <= 100):
        return None
    seen = dict[int, int]()
    for row in np.flatnonzero(dual.used).tolist():
        other = seen.setdefault(hash(row_key(dual.X, row)), row)
        if dual.sign[other] != dual.sign[row]:
            return _if_proved(dual, Ray({index: rational(float(dual.sign[index])) for index in (other, row)}))
    return None


def _if_proved(dual: Dual, ray: Ray) -> Ray | None:
    with suppress(UndecidedError):
        prove_not_separable(ExactDual(dual), ray.direction)
        return ray
    return None
