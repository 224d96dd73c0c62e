"""From a problem's dual, what is known of its optimum, and an answer, to a verdict.

Any condition fails the answer if it misses its threshold by more than rounding explains. A pass needs more:
a witness that meets `optimality` with all rounding counted against it.
"""

import math
import numbers
from dataclasses import replace

import numpy as np
from msgspec import structs

from ..arrays import Array
from ..dual import Dual
from ..errors import InputError, NotSeparableError, UndecidedError
from ..problem import AnyProblem, require_problem
from ..proof.definite import definite_shift
from ..proof.evaluator import Evaluator
from ..reference import Optimum
from ..reference.solving import Truth, truth_of
from ..results import Check
from ..solution import Solution
from ..threads import own_threads
from . import consequences, kkt, witness
from .function import (
    DecisionFunction,
    function_of,
    implied,
    not_finite,
    optimal_function,
    require_shapes,
    with_b_of,
)
from .predictions import check_decisions
from .verdict import CONDITIONS, TOO_COARSE, Residual, Verdict, check
from .witness import Witness

DEFAULT_TOL = 5e-3
SMALL_ROWS, SMALL_ENTRIES = 1000, 200_000  # up to here, every answer is also compared with the optimum

Residuals = dict[str, Residual | str]  # text says why a condition has none


def require_tol(tol: float) -> float:
    if not (isinstance(tol, numbers.Real) and 0 < tol < 1):
        raise InputError(f"tol={tol!r} is not valid; pass a number between 0 and 1, such as {DEFAULT_TOL}")
    return float(tol)


def is_small(problem: AnyProblem) -> bool:
    return problem.n_rows <= SMALL_ROWS and problem.X.size * problem.dual.n_outputs <= SMALL_ENTRIES


def examine(problem: AnyProblem, answer: Solution, tol: float = DEFAULT_TOL) -> Verdict:
    """Judge an answer, and solve the problem for that if it is small or nothing else decides."""
    require_problem(problem)
    require_shapes(problem.dual, answer)
    if not is_small(problem):
        verdict = judge(problem.dual, None, answer, tol)
        if verdict.status != "inconclusive" or verdict.truth:
            return verdict
    return judge(problem.dual, truth_of(problem, None if not_finite(answer) else answer.alpha), answer, tol)


@np.errstate(all="ignore")  # an absurd answer overflows
def judge(dual: Dual, truth: Truth | None, answer: Solution, tol: float = DEFAULT_TOL) -> Verdict:
    require_shapes(dual, answer)
    finite = Check(name="finite", formula="no NaN or infinity", status="pass")
    if bad := not_finite(answer):
        return Verdict(
            [structs.replace(finite, status="fail", note=f"NaN or infinity in {' and '.join(bad)}")], truth
        )
    evaluator = Evaluator(dual)
    if not evaluator.in_range:
        note = "the data is too large or too small to evaluate safely; bring it within 1e±60"
        return Verdict(
            [finite, Check(name="range", formula="no overflow", status="inconclusive", note=note)], truth
        )
    try:
        shift, convexity = definite_shift(evaluator), []
    except UndecidedError as error:
        formula = "the kernel matrix is positive semidefinite"
        convexity = [Check(name="convexity", formula=formula, status="inconclusive", note=str(error))]
        shift, truth = None, error
    with own_threads(dual.n_rows):
        verdict = _verdict(evaluator, shift, truth, answer, require_tol(tol))
    return replace(verdict, checks=[finite, *verdict.checks, *convexity])


@np.errstate(all="ignore")
def is_optimal(problem: AnyProblem, answer: Solution, tol: float = DEFAULT_TOL) -> bool:
    """A quick test for the diagnosis, with no account of why. It never solves the problem."""
    evaluator = Evaluator(problem.dual)
    if not evaluator.in_range or not_finite(answer):
        return False
    with own_threads(problem.n_rows):
        function = function_of(evaluator, answer)
        if witness.ruled_out(function, tol):
            return False
        residuals, _, own = _of_own_alpha(function, answer, None)
        if _fails(residuals, tol):
            return False
        found = own if own and own.residual.value <= tol else witness.fitted(function, 0.99 * tol, tol)
        return found is not None and found.residual.value <= tol


def _verdict(
    evaluator: Evaluator, shift: Array | float | None, truth: Truth | None, answer: Solution, tol: float
) -> Verdict:
    """`shift` is what makes the kernel definite, and None if nothing does."""
    dual, function = evaluator.dual, function_of(evaluator, answer)
    optimum = truth if isinstance(truth, Optimum) else None
    ideal = optimal_function(evaluator, optimum) if optimum else None
    residuals, from_alpha, own = _of_own_alpha(function, answer, optimum)
    refuted = _fails(residuals, tol)

    witnesses = [own] if own else []
    if optimum and ideal:
        witnesses.append(witness.witness(function, "the optimum's multipliers", optimum.beta, ideal))
    known = min((one.residual.most for one in witnesses), default=math.inf)
    if shift is not None and not refuted and not (own and known <= tol):
        witnesses += witness.searched(function, known, tol)
    best = min(witnesses, key=lambda one: (one.residual.most > tol, one.residual.value), default=None)
    sharp = bool(optimum and ideal and _is_sharp(optimum, ideal, tol))
    borrowed = best if best and (sharp or best.residual.most <= tol) else None
    if answer.alpha is None:
        residuals = _without_alpha(function, borrowed)
    residuals["optimality"], undecided = _optimality(function, best, shift, truth, sharp, tol)
    if refuted and (undecided or not optimum):  # no other witness was sought
        residuals["optimality"], undecided = "its own α already fails", ""

    beta = None if answer.alpha is None else dual.beta_of(answer.alpha)
    why = str(truth) if truth and not optimum else "the conditions above decide without solving the problem"
    why = "decision values do not show ‖w‖" if function.norm is None else why
    rest = [name for name in CONDITIONS if name not in residuals]
    residuals |= {name: why for name in rest if name != "reference-margin" or dual.is_hard}
    objective = gap = None
    if function.norm is not None:
        objective = dual.primal(function.norm, function.b, function.f)
    if objective is not None and shift is not None:
        primal = consequences.stretched_objective(function, min(best.residual.most, tol) if best else tol)
        if beta is not None and from_alpha:
            residuals["duality-gap"] = consequences.duality_gap(primal, beta, from_alpha, optimum)
        elif borrowed:
            residuals["duality-gap"] = consequences.duality_gap(
                primal, borrowed.beta, borrowed.function, optimum
            )
        if optimum and ideal:
            residuals |= consequences.of_objective(function, primal, optimum)
            residuals["reference-w"] = consequences.of_w(function, beta, ideal, optimum)
        lowest = (
            optimum.objective
            if optimum
            else dual.objective(best.beta, best.function.norm or 0)
            if best
            else 0
        )
        size = abs(lowest) if optimum or dual.share else lowest
        gap = max(objective - lowest, 0) / size if size > evaluator.negligible * dual.unit else None
    if ideal and sharp:
        residuals["reference-f"] = consequences.of_f(function, ideal)

    checks = {name: check(name, dual, tol, residuals[name]) for name in CONDITIONS if name in residuals}
    if undecided:
        checks["optimality"] = structs.replace(checks["optimality"], status="inconclusive", note=undecided)
    if answer.decision is not None and function.norm is not None:
        checks["predict"] = check_decisions(
            dual, function.f, dual.unfold(answer.decision), tol, function.error
        )
    in_margins = [
        one
        for name, one in residuals.items()
        if isinstance(one, Residual) and CONDITIONS[name][1] == 1 and checks[name].status != "skipped"
    ]
    residual = max((one.value for one in in_margins), default=math.inf)
    at_fault = _at_fault(in_margins, tol, dual.per_row)
    margins, decision = dual.sign * function.f, dual.at_rows(function.f)
    return Verdict(list(checks.values()), truth, residual, margins, objective, gap, at_fault, decision)


def _of_own_alpha(
    function: DecisionFunction, answer: Solution, optimum: Optimum | None
) -> tuple[Residuals, DecisionFunction | None, Witness | None]:
    """The KKT conditions on the answer's α, the function that it implies, and it as a witness."""
    evaluator, dual = function.evaluator, function.dual
    if answer.alpha is None:
        return {}, None, None
    beta = dual.beta_of(answer.alpha)
    inside = np.clip(beta, dual.low, dual.high)
    typical = optimum.beta if optimum else inside
    other = implied(evaluator, beta) if dual.is_linear else with_b_of(beta, function)
    residuals: Residuals = {
        **kkt.of_margins(function, beta, typical),
        **kkt.of_multipliers(evaluator, beta, typical),
    }
    defined = dual.balanced and (answer.w is None or not dual.is_linear)
    residuals["stationarity"] = (
        "no w was given, so α defines it" if defined else kkt.stationarity(function, other)
    )
    clipped = other.blurred(float(np.abs(beta - inside) @ evaluator.size))
    return residuals, other, witness.balanced(function, "its own multipliers", inside, clipped)


def _without_alpha(function: DecisionFunction, best: Witness | None) -> Residuals:
    """The conditions that do not hold by construction, on a witness in place of the answer's α."""
    names = list(CONDITIONS)[: list(CONDITIONS).index("optimality")]
    residuals: Residuals = dict.fromkeys(names, "no α was given")
    if best:
        found = kkt.of_margins(function, best.beta, best.beta)
        found["stationarity"] = kkt.stationarity(function, best.function)
        residuals |= {name: replace(one, note=f"with {best.source}") for name, one in found.items()}
    elif function.dual.is_hard:
        zero = np.zeros(function.dual.n_variables)
        residuals["primal-feasibility"] = kkt.of_margins(function, zero, zero)["primal-feasibility"]
    return residuals


def _optimality(
    function: DecisionFunction,
    best: Witness | None,
    shift: Array | float | None,
    truth: Truth | None,
    sharp: bool,
    tol: float,
) -> tuple[Residual, str]:
    """The best witness's residual, and why it does not decide, if it does not."""
    if isinstance(truth, NotSeparableError):
        return Residual.within(math.inf, note=str(truth)), ""
    residual = Residual.within(math.inf, note="no multipliers fit")
    if best:
        residual = replace(best.residual, rows=None, note=f"with {best.source}")
        if (
            residual.most
            + float(np.max((shift if shift is not None else 0) * np.abs(best.beta))) / function.dual.unit
            <= tol
        ):
            return residual, ""
    if witness.ruled_out(function, tol + function.error / function.dual.unit):
        return replace(residual, least=residual.value), ""
    if residual.least <= tol:
        return residual, TOO_COARSE
    return residual, "" if sharp else "the optimum is not known well enough to decide"


def _is_sharp(optimum: Optimum, ideal: DecisionFunction, tol: float) -> bool:
    """Whether the optimum is known well enough to fail an answer for differing from it."""
    return optimum.proof == "exact" or kkt.complementarity(ideal, optimum.beta).most <= tol / 10


def _fails(residuals: Residuals, tol: float) -> bool:
    return any(isinstance(one, Residual) and one.least > tol for one in residuals.values())


def _at_fault(residuals: list[Residual], tol: float, per_row: int) -> list[int]:
    """The rows past the tolerance, the worst first."""
    failing = [one for one in residuals if one.least > tol]
    by_row = [one.rows for one in failing if one.rows is not None]
    if not by_row:
        return sorted({one.row // per_row for one in failing if one.row is not None})
    worst = np.max(by_row, axis=0).reshape(-1, per_row).max(axis=1)
    rows = np.flatnonzero(worst > tol)
    return [int(row) for row in rows[np.argsort(-worst[rows], kind="stable")]]
