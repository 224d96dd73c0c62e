"""From failures to causes: the simplest hypothesis that explains nearly all of them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from statistics import median
from typing import TypeVar

import numpy as np

from .. import progress
from ..arrays import dense
from ..problem import Problem
from ..results import Cause
from ..solution import Solution
from . import data, kernel, training
from .failure import STRUCTURAL, Failure, excess_objective
from .intercept import NEGATED, describe_b
from .objectives import Objective, alternatives, describe_C

T = TypeVar("T")
EXAMINED = 16  # failures that each hypothesis is tried on
SHARE = 0.75  # of them that it must explain
LOOSE = 0.05  # a solver may be both inexact and aimed at another problem

FIXES = {
    "wrong-intercept": "Compute b from the support vectors with 0 < alpha < C.",
    "wrong-c": "Make C the upper bound of each α.",
    "wrong-loss": "Use the loss that is claimed: the hinge bounds α by C, the squared hinge does not.",
    "wrong-kernel": "Use exp(−gamma‖x − z‖²) or (gamma x·z + coef0)^degree, with the parameters passed in.",
    "penalised-intercept": (
        "Keep b out of the penalty: no constant feature, and Σαy = 0 in the dual. If it is meant, pass "
        "--map intercept=penalised."
    ),
    "no-intercept": (
        "Fit a b: in the dual that is the constraint Σαy = 0. If it is meant, pass --map intercept=none."
    ),
    "flipped-sign": "Make f(x) = w·x + b positive for the larger label, in training and in prediction.",
    "weights-ignored": "Give row i the cost C × its weight.",
    "wrong-data": "Check the model against the very rows, scaling and labels that it was trained on.",
    "not-converged": (
        "Stop on the largest KKT violation over all rows, not on a count of steps or a lack of progress; "
        "allow more iterations or a tighter tolerance."
    ),
    "float32-precision": "Centre and scale the features (a StandardScaler), or keep the kernel in float64.",
    "predict-mismatch": "Predict with the same w or α, b and kernel that training produced.",
    "crash": "Make it handle the case shown. If it was called wrongly, set the call with --map or --param.",
    "timeout": (
        "Give its loops a limit, and check that each step makes progress; if it is only slow, raise "
        "--timeout."
    ),
    "not-finite": (
        "Guard the divisions: by η = 0 for equal rows, and by the number of free support vectors, which "
        "can be 0."
    ),
}
_SUMMARIES = {
    "wrong-loss": "It is the optimum under the {loss} loss.",
    "penalised-intercept": "It is the optimum when ½b² is added to the objective.",
    "no-intercept": "It is the optimum of the problem without an intercept.",
    "weights-ignored": "It is the optimum when the rows that it uses all have weight 1.",
}


def cause(id: str, summary: str, fix: str = "") -> Cause:
    return Cause(id=id, summary=summary, fix=fix or FIXES[id])


def diagnose(failures: list[Failure], improves: Callable[[], str] | None = None) -> list[Cause]:
    """Why these finite answers are not optimal, likeliest first; empty if no hypothesis holds.

    `improves` runs the solver for longer and says what that gained, or nothing.
    """
    with np.errstate(all="ignore"):
        attempts = _attempts(sample(failures), len(failures), improves and cache(improves))
        return next(filter(None, attempts), [])


def sample(failures: list[Failure]) -> list[Failure]:
    """Almost any hypothesis fits a case of two rows, so take the cases from the large end, of every size."""
    by_size = sorted(failures, key=lambda failure: -failure.problem.n_rows)
    return by_size[:: max(1, len(by_size) // (2 * EXAMINED))][:EXAMINED]


def _attempts(
    failures: list[Failure], count: int, improves: Callable[[], str] | None
) -> Iterator[list[Cause]]:
    yield _float32(failures)
    if improves and count < 3 and improves():  # aimed at another problem, it would miss more often
        yield _not_converged(failures, improves)
    yield _flipped(failures)
    yield _other_objective(failures, count, None)
    yield other_kernel(failures)
    yield _other_data(failures)
    if len(failures) >= 5 and median(failure.verdict.residual for failure in failures) > 4 * LOOSE:
        yield _other_objective(failures, count, LOOSE)
    if count == 1 and not improves:
        yield _other_class_costs(failures[0])
        yield _unseen_rows(failures[0])
    yield _not_converged(failures, improves)


def _explained(failures: list[Failure], test: Callable[[Failure], T | None]) -> list[tuple[Failure, T]]:
    """The failures that pass the test, with its results; none unless nearly all do."""
    found, misses = [], 0
    for failure in failures:
        if result := test(failure):
            found.append((failure, result))
        elif (misses := misses + 1) > (1 - SHARE) * len(failures):
            return []
    return found


def _float32(failures: list[Failure]) -> list[Cause]:
    def test(failure: Failure) -> float | None:
        residual = kernel.float32_residual(failure)
        feasible = not failure.verdict.failed("alpha-bounds") and not failure.verdict.failed("alpha-balance")
        return (
            residual + 1e-300 if residual is not None and feasible and residual <= failure.judge.tol else None
        )

    if not (found := _explained(failures, test)):
        return []
    failure, residual = found[0]
    summary = (
        f"Against the kernel rounded to float32 the KKT residual is {residual:.2g}; "
        f"against the true kernel it is {failure.verdict.residual:.2g}."
    )
    return [cause("float32-precision", summary)]


def _flipped(failures: list[Failure]) -> list[Cause]:
    def negated(failure: Failure, b: float) -> Solution:
        w, alpha, decision = failure.solution.w, failure.solution.alpha, failure.solution.decision
        if w is not None:
            return Solution(-w, b, None if alpha is None else np.abs(alpha))
        return Solution(
            None, b, None if alpha is None else -alpha, decision=None if decision is None else -decision
        )

    def w_alone(failure: Failure) -> bool:
        flipped = replace(failure, solution=negated(failure, failure.solution.b))
        return flipped.optimal_for(failure.problem, flipped.with_best_b(failure.problem))

    def whole(failure: Failure) -> bool:
        return failure.optimal_for(failure.problem, negated(failure, -failure.solution.b))

    # A constant f has only two likely values, so its negation fits by chance.
    if any(np.ptp(failure.values) > LOOSE for failure, _ in _explained(failures, whole)):
        return [cause("flipped-sign", "−f is the optimum: the two classes are swapped.")]
    if _explained(failures, lambda failure: np.ptp(failure.values) > LOOSE and w_alone(failure)):
        return [cause("flipped-sign", "−w is the optimum's w: it points towards the wrong class.")]
    return []


def _other_objective(failures: list[Failure], count: int, tol: float | None) -> list[Cause]:
    """Of the simplest hypotheses that explain enough, the one that explains most."""
    weighted = any(failure.problem.sample_weight is not None for failure in failures)
    options = alternatives(failures[0].problem, weighted)
    if not failures[0].judge.small or len(failures) < 3:  # on few cases, many changes at once fit by chance
        options = [
            one for one in options if len(one.causes) <= 2 - (one.other_C and not failures[0].judge.small)
        ]
        options = [one for one in options if len(one.causes) == 1 or failures[0].problem.n_rows >= 10]
    best: tuple[Objective, list[tuple[Failure, Problem]]] | None = None
    for done, objective in enumerate(options):
        progress.advance("Looking for the cause", done, len(options))
        if best and (len(best[1]) == len(failures) or len(objective.causes) > len(best[0].causes)):
            break
        found = _explained(failures, lambda failure: objective.explains(failure, tol))  # noqa: B023
        if found and (best is None or len(found) > len(best[1])):
            best = objective, found
    return [] if best is None else list(_describe(*best, count, tol))


def _describe(
    objective: Objective, found: list[tuple[Failure, Problem]], count: int, tol: float | None
) -> Iterator[Cause]:
    loosely = f" (To within {tol:g} only: it is also inexact.)" if tol else ""
    for name in objective.causes:
        if name == "wrong-c":
            summary, fix = describe_C(found, objective)
        elif name == "wrong-intercept" and objective.causes == [name] and objective.refit_b:
            summary, fix = describe_b([failure for failure, _ in found], count)
        elif name == "wrong-intercept" and objective.refit_b:
            summary, fix = "Its b does not belong to that optimum either.", ""
        elif name == "wrong-intercept":
            summary, fix = "It is the optimum with a free intercept.", "Claim a free intercept."
        else:
            summary, fix = _SUMMARIES[name].format(loss=str(objective.loss).replace("_", " ")), ""
        yield cause(name, summary + loosely, fix)
        if NEGATED in summary:
            yield cause("flipped-sign", "With −b in place of b the answers pass.")


def _likeliest(failures: list[Failure], tests: dict[str, Callable[[Failure], bool]]) -> str | None:
    """The hypothesis that explains most, if any explains enough; of equals, the first."""
    counts = {words: len(_explained(failures, test)) for words, test in tests.items()}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def other_kernel(failures: list[Failure]) -> list[Cause]:
    for name, changes in kernel.CHANGES.items():
        group = [failure for failure in failures if failure.problem.kernel.name == name]
        if 3 * len(group) < len(failures):
            continue
        words = _likeliest(
            group, {words: partial(kernel.explains, change) for words, change in changes.items()}
        )
        if not words and (found := _explained(group, kernel.fitted_gamma)):
            words = (
                f"gamma = {found[0][1]:.4g} where {vars(found[0][0].problem.kernel)['gamma']:.4g} was asked"
            )
        if words:
            return [cause("wrong-kernel", f"Under the {name} kernel it is the optimum for {words}.")]
    return []


def _other_class_costs(failure: Failure) -> list[Cause]:
    if not (costs := training.class_costs(failure)):
        return []
    summary = "It is the optimum for C = {:.4g} in the negative class and {:.4g} in the positive."
    return [cause("wrong-c", summary.format(*costs), "Claim the class weights that training used.")]


def _unseen_rows(failure: Failure) -> list[Cause]:
    if not (count := training.unseen_rows(failure)):
        return []
    rows = "1 row that has" if count == 1 else f"{count} rows that have"
    summary = f"It is the optimum without {rows} α = 0 inside the margin: added, relabelled or skipped."
    return [cause("wrong-data", summary)]


def _other_data(failures: list[Failure]) -> list[Cause]:
    if len(failures) < 3 and failures[0].problem.n_rows < 10:
        return []  # too little to tell from chance
    words = _likeliest(failures, {words: partial(data.explains, words) for words in data.HYPOTHESES})
    fix = "Train on every row as it is given, or check against the data that training really used."
    return [cause("wrong-data", f"It is the optimum for {words}.", fix)] if words else []


def _not_converged(failures: list[Failure], improves: Callable[[], str] | None) -> list[Cause]:
    """It gets better when given longer; or its α is a feasible point that the dual can still improve on."""
    residuals = [failure.verdict.residual for failure in failures]
    reached = f"The KKT residual reached is {median(residuals):.2g}"
    reached += f" in the median failure and {max(residuals):.2g} at worst" if len(failures) > 1 else ""
    if excess := [
        value
        for failure in failures
        if (value := excess_objective(failure.judge, failure.verdict)) is not None
    ]:
        reached += f"; the objective is {median(excess):.2%} above the optimum"
    if improves and (gain := improves()):
        return [cause("not-converged", f"{gain} {reached}.")]
    if len(failures) >= 3 and _explained(failures, _left_equal_rows):
        summary = "It stalls where a point is in both classes: both rows' α could still rise."
        fix = "For equal rows η = 0. Do not skip such a pair: move it to the better end of its segment."
        return [cause("not-converged", f"{summary} {reached}.", fix)]
    if _explained(failures, _stopped_on_the_way):
        return [cause("not-converged", f"α is feasible, but it stopped short of the optimum. {reached}.")]
    if not improves and _explained(failures, training.liblinear_would_stop):
        return [cause("not-converged", f"It is as near as LIBLINEAR's default tolerance asks. {reached}.")]
    return []


def _left_equal_rows(failure: Failure) -> bool:
    alpha, problem = failure.solution.alpha, failure.problem
    if alpha is None or problem.loss != "hinge" or failure.fault in STRUCTURAL or not failure.judge.small:
        return False
    X, could_rise = dense(problem.X), alpha < 0.99 * problem.upper
    positive, negative = (set(map(tuple, X[could_rise & (problem.y == sign)])) for sign in (1, -1))
    return bool(positive & negative)


def _stopped_on_the_way(failure: Failure) -> bool:
    alpha, problem = failure.solution.alpha, failure.problem
    if alpha is None or any(map(failure.verdict.failed, STRUCTURAL)):
        return False
    norm = failure.candidate.norm or 0.0
    rising = alpha.sum() - (norm * norm + (problem.ridge * alpha) @ alpha) / 2 > 0  # better than α = 0
    return bool(rising) and not failure.optimal_for(problem, replace(failure.with_best_b(problem), w=None))
