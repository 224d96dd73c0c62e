"""What the failing cases have in common, where that is nearly enough to make a case fail."""

from collections.abc import Callable, Iterator

import numpy as np

from ..arrays import dense
from ..problem import AnyProblem
from .outcome import Outcome


def pattern(outcomes: list[Outcome]) -> str:
    failing = [outcome.problem for outcome in outcomes if outcome.status == "fail"]
    passing = [outcome.problem for outcome in outcomes if outcome.status == "pass"]
    if len(failing) < 2 or len(passing) < 10:
        return ""
    for words, has in _traits(failing):
        if all(map(has, failing)) and sum(map(has, passing)) <= min(len(failing) / 3, len(passing) / 4):
            return f"all have {words}"
    return ""


def _traits(failing: list[AnyProblem]) -> Iterator[tuple[str, Callable[[AnyProblem], bool]]]:
    kernel, kind = failing[0].kernel.name, failing[0].kind
    yield "more than two classes", lambda problem: problem.kind == kind == "multiclass"
    yield f"the {kernel} kernel", lambda problem: problem.kernel.name == kernel
    yield "weights", lambda problem: problem.sample_weight is not None
    for axis, unit in enumerate(("row", "feature")):
        yield from _sizes(axis, unit, [problem.X.shape[axis] for problem in failing])
    yield "more features than rows", lambda problem: problem.n_features > problem.n_rows
    if failing[0].kind == "classification":
        yield "a class of one row", lambda problem: abs(vars(problem)["y"].sum()) == problem.n_rows - 2
        yield "a point in both classes", lambda one: _distinct(one, vars(one)["y"]) > _distinct(one)
    yield "a repeated row", lambda problem: _distinct(problem) < problem.n_rows


def _sizes(axis: int, unit: str, sizes: list[int]) -> Iterator[tuple[str, Callable[[AnyProblem], bool]]]:
    least, most = min(sizes), max(sizes)
    yield f"exactly {most} {unit}{'s' * (most > 1)}", lambda problem: problem.X.shape[axis] == most
    yield f"at most {most} {unit}s", lambda problem: problem.X.shape[axis] <= most
    yield f"at least {least} {unit}s", lambda problem: problem.X.shape[axis] >= least


def _distinct(problem: AnyProblem, *columns: np.ndarray) -> int:
    return len(np.unique(np.column_stack([dense(problem.X), *columns]), axis=0))
