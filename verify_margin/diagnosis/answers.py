"""The order in which hypotheses are tried: every rival first, and stopping early last."""

from collections.abc import Callable, Iterator
from statistics import median

import numpy as np

from ..checks import Verdict
from ..problem import AnyProblem, Problem
from ..results import Cause
from ..solution import Solution
from . import conventions, convergence, data, family, kernel, objectives, separator
from .causes import Diagnosis, cause, sample
from .failure import Failure

LOOSE = 0.05  # a solver may be both inexact and aimed at another problem
CLUES = {
    "alpha-bounds": "α leaves its bounds. In SMO, look at L and H, and at the clipping.",
    "alpha-balance": "Σαy is not 0. In SMO, start from α = 0, and move α₁ by y₁y₂ times what α₂ loses.",
    "stationarity": "α is feasible, but w is not Σαᵢyᵢxᵢ. Look at how w is built from α.",
}


def diagnose_answer(problem: AnyProblem, solution: Solution, verdict: Verdict, tol: float) -> list[Cause]:
    if verdict.failed("finite"):
        return [cause("not-finite", "The answer holds NaN or infinity.")]
    own, causes = verdict.without("predict"), list[Cause]()
    if own.status == "fail" and isinstance(problem, Problem):
        failures = [Failure(problem, solution, own, tol)]
        causes += (diagnose(failures) or separator.other_separator(failures)).causes
    elif own.status == "fail":
        causes += family.causes_of(problem, solution, own, tol)
    if verdict.failed("predict"):
        causes.append(cause("predict-mismatch", "Its predictions do not follow from its own w or α, and b."))
    return causes


def diagnose(failures: list[Failure], improves: Callable[[], str] | None = None) -> Diagnosis:
    """Why these finite answers are not optimal; empty if no hypothesis holds.

    `improves` runs the solver for longer and says what that gained, or nothing.
    """
    # Without α, a stall on a small case suits some C. A solver that aimed at that would miss more often.
    is_rare = bool(improves) and len(failures) < 3 and all(one.solution.alpha is None for one in failures)
    with np.errstate(all="ignore"):
        found = (one for one in _attempts(failures, improves) if not (is_rare and "wrong-c" in one.ids))
        return next(filter(None, found), Diagnosis())


def clue(solution: Solution | None, verdict: Verdict | None) -> str:
    """Where to start on a failure that has no known cause."""
    if solution is None or solution.alpha is None or verdict is None:
        return ""
    return next((text for name, text in CLUES.items() if verdict.failed(name)), "")


def _attempts(every: list[Failure], improves: Callable[[], str] | None) -> Iterator[Diagnosis]:
    failures, count = sample(every), len(every)
    yield kernel.float32(failures)
    if improves and count < 3 and improves():  # aimed at another problem, it would miss more often
        yield convergence.stopped_short(every, improves)
    yield conventions.signed_alpha(failures)
    yield conventions.flipped(failures)
    yield conventions.rounded(failures)
    yield objectives.other_objective(failures, count, changes=(1,))
    yield kernel.other_kernel(failures)
    yield data.other_data(failures)
    yield objectives.other_objective(failures, count, changes=(2, 3))
    if len(failures) >= 5 and median(failure.verdict.residual for failure in failures) > 4 * LOOSE:
        yield objectives.other_objective(failures, count, changes=(1, 2, 3), tol=LOOSE)
    if count == 1 and not improves:
        yield objectives.other_class_costs(failures[0])
        yield data.unseen_rows(failures[0])
    yield convergence.stopped_short(every, improves)
