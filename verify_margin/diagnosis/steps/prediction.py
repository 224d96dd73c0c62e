"""The part of a run that predicts: all that is computed from points which are not training rows."""

from typing import NamedTuple

from ...arrays import Array
from .flow import Flow, among


class Prediction(NamedTuple):
    writes: list[int]  # computed from the new points
    model: list[int]  # what else they read


def prediction(flow: Flow, X: Array) -> Prediction:
    start = next((time for time in reversed(range(len(flow.writes))) if _is_new(flow, time, X)), None)
    if start is None:
        return Prediction([], [])
    writes = flow.consequences([start], range(start, len(flow.writes)))
    reads = {read for time in writes[1:] for read in flow.writes[time].reads}
    return Prediction(writes[1:], sorted(reads.difference(writes)))


def _is_new(flow: Flow, time: int, X: Array) -> bool:
    """Was this handed in from outside, with as many features as X and none of its numbers?"""
    write = flow.writes[time]
    outside = (write.kind == "given" and not write.reads) or write.kind == "argument"
    if not outside or write.value is None or X.shape[1] not in write.value.shape or flow.is_whole(time):
        return False
    return (
        flow.copied(time) is None and not among(write.value, X, 0).all() and not among(write.value, [1]).all()
    )
