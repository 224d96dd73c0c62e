"""Why a perceptron did not separate separable data."""

from collections.abc import Callable

from ..checks import Judge
from ..results import Cause
from .causes import SHARE, cause
from .failure import Failure


def diagnose_perceptron(failures: list[Failure], improves: Callable[[], str]) -> list[Cause]:
    failures = [failure for failure in failures if failure.verdict.failed("separates")]
    if not failures:
        return []
    if sum((failure.candidate.margins < 0).all() for failure in failures) >= SHARE * len(failures):
        return [cause("flipped-sign", "−f separates the data: the two classes are swapped.")]
    if all(failure.solution.b == 0 for failure in failures):
        need_b = sum(Judge(failure.problem.replace(intercept="none")).solve() is None for failure in failures)
        if need_b >= len(failures) / 2:
            summary = "b is always 0, and the failing cases cannot be separated through the origin."
            return [cause("no-intercept", summary, "Update b too: b += ρy at each mistake.")]
    if gain := improves():
        return [cause("not-converged", gain, "Go on until a whole pass makes no mistake.")]
    return []
