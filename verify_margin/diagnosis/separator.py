"""An answer that separates the classes, as a perceptron's does, and is still not the SVM's."""

import numpy as np

from ..results import Cause
from .causes import Diagnosis, cause, explained
from .failure import Failure

WIDER = 1.01  # the SVM's margin over its own; any nearer may be the same boundary, found loosely
FAR = 1.0  # an objective gap. Where the optimum has rows inside its margin, so has any answer near it


@np.errstate(all="ignore")
def other_separator(failures: list[Failure]) -> Diagnosis:
    """A last resort, and no rival: a right solver that stops short separates too."""
    for test, explain in ((_is_narrower, _narrower), (_is_rescaled, _rescaled)):
        if found := explained(failures, test):
            failure = found[0][0]
            where = f"on a case of {failure.problem.n_rows} rows, " * (len(failures) > 1)
            return Diagnosis([explain(failure, where)], test)
    return Diagnosis()


def _narrower(failure: Failure, where: str) -> Cause:
    own, widest = _margins(failure)
    summary = (
        f"It separates the classes, as a perceptron would, but it is not the SVM: {where}its margin, to the "
        f"nearest row, is {own:.4g}, and the SVM's is {widest:.4g}"
    )
    return cause("other-separator", summary + (", with rows inside it." if _is_soft(failure) else "."))


def _rescaled(failure: Failure, where: str) -> Cause:
    summary = (
        f"Its boundary is the SVM's, but f is on another scale: {where}the margin is "
        f"{_margins(failure)[1]:.4g}, and y f(x) at the nearest row is {_least(failure):.4g}, not 1."
    )
    return cause("other-scale", summary, "Divide w and b by that number.")


def _is_narrower(failure: Failure) -> bool:
    if not _separates(failure):
        return False
    own, widest = _margins(failure)
    return widest > WIDER * own and (not _is_soft(failure) or (failure.verdict.gap or 0) > FAR)


def _is_rescaled(failure: Failure) -> bool:
    return _separates(failure) and failure.optimal_for(
        failure.problem, failure.solution.times(1 / _least(failure))
    )


def _separates(failure: Failure) -> bool:
    """An answer with the α of a dual method is left to the conditions on α, which say more."""
    is_dual = failure.solution.alpha is not None and failure.solution.history is None
    return bool(failure.verdict.optimum and not is_dual and failure.function.norm and _least(failure) > 0)


def _is_soft(failure: Failure) -> bool:
    """Whether the optimum gives up rows for a wider margin."""
    problem, optimum = failure.problem, failure.verdict.optimum
    assert optimum
    at_bound = (optimum.alpha >= problem.costs)[problem.costs > 0].any()
    return problem.C is not None and bool(problem.loss != "hinge" or at_bound)


def _margins(failure: Failure) -> tuple[float, float]:
    """Its least y f(x)/‖w‖, and the optimum's 1/‖w‖."""
    assert failure.function.norm
    assert failure.verdict.optimum
    return _least(failure) / failure.function.norm, failure.verdict.optimum.margin


def _least(failure: Failure) -> float:
    return float(failure.margins[failure.problem.costs > 0].min())
