"""The line that computed b, w, the kernel or the prediction, or that ended training, in any solver."""

from typing import Any, Literal

import numpy as np

from ...arrays import Array, dense
from ...problem import Problem
from ...tracing import SourceLine, Trace
from .flow import Flow, among
from .prediction import prediction

Quantity = Literal["b", "w", "kernel", "prediction", "NaN", "end"]


def locate(problem: Problem, trace: Trace, what: Quantity, value: Any = None) -> list[SourceLine]:
    """`value` is the final b or w. A prediction shows only at points that are not rows of X."""
    flow, X = Flow(trace), dense(problem.X)
    with np.errstate(all="ignore"):
        if what == "kernel":
            return flow.locations(_kernel(flow, X))
        if what == "NaN":
            return flow.locations(_first_not_finite(flow))
        if what == "end":
            return _test_that_ended(flow)
        if what == "prediction":
            return flow.locations(_scoring(flow, X))
        return flow.locations([] if value is None else _computed(flow, X, np.ravel(value).astype(float)))


def _computed(flow: Flow, X: Array, value: Array) -> list[int]:
    """The origin of the last write that holds this value, with either sign, alone or in (w, b)."""
    sizes = value.size, X.shape[1] + 1
    predicting = prediction(flow, X)
    training = sorted(set(range(len(flow.writes))).difference(predicting.writes))
    times = predicting.model if among(value, [0, 1]).all() else training  # a 0 is anywhere
    holders = [
        time
        for time in times
        if flow.values[time].size in sizes and among(value, flow.values[time], 1e-9).all()
    ]
    # What we hand back to a function that predicts has lost its history.
    holders = [time for time in holders if flow.writes[flow.copies(time)[-1]].reads] or holders
    if not holders or (times is predicting.model and len(holders) > 1):
        return []
    time = min(holders, key=lambda time: (flow.values[time].size, -time))
    source = flow.origin(time, flow.values[time][among(flow.values[time], value, 1e-9)])
    before = flow.last(flow.writes[source].variable, source)
    if (
        value.size == 1
        and before is not None
        and before in flow.writes[source].reads
        and "/=" in flow.code(source)
    ):
        return [before, source]  # a sum, then its mean
    return [source]


def _test_that_ended(flow: Flow) -> list[SourceLine]:
    """Of the loop that did most. One that only ran out has none."""
    exits = [] if flow.is_cut else flow.history["exit"]
    work = dict(zip(exits, np.diff([0, *exits]), strict=True))
    lines = [flow.ending(max(work, key=work.__getitem__))] if work else []
    return [one for one in lines if one.code.startswith(("if", "elif", "while"))]


def _first_not_finite(flow: Flow) -> list[int]:
    """Back from the last NaN to the statement that made one, or an infinity, out of finite numbers."""
    path = [time for time, value in enumerate(flow.values) if np.isnan(value).any()][-1:]
    while path and (
        earlier := [read for read in flow.writes[path[-1]].reads if not np.isfinite(flow.values[read]).all()]
    ):
        path.append(max(earlier))
    computed = [time for time in path if flow.writes[time].reads]  # an infinite start is no fault
    inputs = [flow.values[read] for time in computed[-1:] for read in flow.writes[time].reads]
    if any(np.abs(each).max(initial=0) > 1e100 for each in inputs):
        return []  # where a run that diverges happens to overflow says nothing
    return [time for time in computed[-1:] if flow.writes[time].kind != "given"]


def _kernel(flow: Flow, X: Array) -> list[int]:
    """What a function of nothing but two rows, or sets of rows, returned; or else a symmetric matrix."""
    n = len(X)
    squares: list[int] = []
    for time, write in enumerate(flow.writes):
        if write.value is None or flow.is_whole(time):
            continue
        if write.kind == "return" and write.value.size in (1, n, n * n):
            given = [each for each in flow.sources([time], hops=6) if flow.writes[each].kind == "argument"]
            arrays = [flow.values[each] for each in given if flow.values[each].size >= X.shape[1]]
            if len(arrays) >= 2 and all(among(each, X, 0).all() for each in arrays):
                return [flow.origin(time)]
        if (
            write.kind == "assignment"
            and write.value.shape == (n, n)
            and np.allclose(write.value, write.value.T)
        ):
            labelled = any(
                flow.values[read].size >= n and among(flow.values[read], [1]).all() for read in write.reads
            )
            if len(np.unique(np.abs(write.value))) > n and not (labelled and squares):
                squares.append(time)
    return [flow.origin(time) for time in squares[-1:]]


def _scoring(flow: Flow, X: Array) -> list[int]:
    """The last statement that joins the new points to something learnt, then the one that answers."""
    predicting = prediction(flow, X)
    learnt = {time for time in predicting.model if flow.values[time].size and flow.writes[time].reads}
    learnt = {time for time in learnt if not flow.is_whole(time) and not among(flow.values[time], X, 0).all()}
    joins = [
        time
        for time in predicting.writes
        if flow.writes[time].kind != "argument"
        and not flow.is_loop_variable(time)
        and flow.copied(time) is None
        and learnt & set(flow.writes[time].reads)
    ]
    answers = [time for time in predicting.writes if flow.writes[time].kind == "return"]
    return [*joins[-1:], *map(flow.origin, answers[-1:])] if joins else []
