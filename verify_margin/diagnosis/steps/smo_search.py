"""Follow a wrong SMO step back to the statement at fault: the unsound one whose inputs were all sound."""

import re
from itertools import combinations

from .flow import Flow, among
from .pairs import PairStep
from .quantities import Quantities


def walk_back(truth: Quantities, roots: dict[PairStep, int]) -> list[int]:
    """From the wrong write back through unsound ones. `roots` has the like write of each step."""
    flow, path = truth.flow, [roots[truth.step]]
    tests = [test for test in truth.choosers(path[0], truth.step) if not truth.is_sound_choice(test, roots)]
    while True:
        write = flow.writes[path[-1]]
        is_alpha = truth.is_clip(path[-1]) or path[-1] in truth.step.times
        chosen = [each for each in write.passes if is_alpha and flow.values[each].size == 1]
        inputs = [(truth.source(each), each in chosen) for each in _inputs(flow, path[-1])]
        compared = [read for test in write.guards[-1:] for read in flow.writes[test].reads]
        if truth.is_clip(path[-1]) and flow.last(write.variable, path[-1]) in compared:
            inputs += [(truth.source(each), True) for each in compared]
        unsound = [each for each, clipped in inputs if not truth.is_sound(each, clipped)]
        if not unsound and write.passes:  # it passed on a sound value, but not the one due
            unsound = [test for test in tests if test < path[-1]]
        if not unsound:
            return path
        path.append(
            min(
                unsound,
                key=lambda each: (flow.writes[each].kind != "test" and bool(truth.matches(each)), each),
            )
        )


def _inputs(flow: Flow, time: int) -> list[int]:
    """What a write read. If it took one entry of an array, the write that set that entry."""
    source = flow.copied(time) if flow.values[time].size == 1 else None
    if source is None or flow.values[source].size == 1:
        before = flow.last(flow.writes[time].variable, time)
        apart = (
            before
            and 1 < flow.values[before].size == flow.values[time].size
            and not (flow.changes(before) & flow.changes(time)).any()
        )
        return [
            each for each in flow.inputs(time) if not (apart and each == before and flow.changes(time).any())
        ]
    entry = flow.values[source] == flow.values[time]
    edits = [each for each in flow.history[flow.writes[source].variable] if each <= source]
    return [
        each for each in edits if flow.values[each].size != len(entry) or flow.changes(each)[entry].any()
    ][-1:]


def suspects(truth: Quantities, time: int) -> list[int]:
    """The statement at the end of the path, unless what it was given or where it ran explains it."""
    flow, write = truth.flow, truth.flow.writes[time]
    if (cache := stale_cache(truth, time)) is not None:
        return [cache, time]
    stores = (
        time in truth.step.times
        and write.kind != "test"
        and not (truth.is_clip(time) or flow.is_choice(time))
    )
    unrelated = write.kind == "test" and not any(
        truth.matches(read) for read in write.reads if flow.values[read].size == 1
    )
    if (
        (not write.reads and not write.guards)
        or (unrelated and time in truth.step.times)
        or (stores and not truth.step.after.any() and len(write.passes) > 1)
    ):
        return []  # nothing on the way back was seen to be wrong
    if twins := _twins(truth, time):
        time, write = twins[0], flow.writes[twins[0]]
    branches = [key for key in truth.writes if key[1] == write.variable and write.kind != "test"]
    swapped = len(branches) > 1 and all(_is_for_other_labels(truth, key) for key in branches)
    not_due = not write.passes and write.variable == truth.b.variable and truth.usual(time)
    mistimed = (
        truth.is_clip(time) and len(write.reads) == 1 and flow.writes[truth.step.times[0]].kind == "test"
    )
    return [*(write.guards[-1:] if swapped or not_due or mistimed else ()), time, *twins]


def stale_cache(truth: Quantities, time: int) -> int | None:
    """The cache of errors that this write read, if it is out of date for the step's rows."""
    flow, pair = truth.flow, [truth.step.i, truth.step.j]
    errors = [
        each
        for each in flow.inputs(time)
        if "E" in truth.usual(each) and not among(flow.values[each], [0, 1]).all()
    ]
    caches = [each for each in errors if flow.values[each].size == len(truth.rows.y)]
    stale = [each for each in caches if not among(flow.values[each][pair], truth.at(time)["E"], 1e-5).all()]
    return stale[0] if stale and caches == errors else None


def _is_for_other_labels(truth: Quantities, key: tuple[int, str]) -> bool:
    found = [truth.matches(time) for time in truth.writes[key]]
    return any(
        all(f"{end} for the other labels" in each for each in found)
        and not all(end in each for each in found)
        for end in "LH"
    )


def _twins(truth: Quantities, time: int) -> list[int]:
    """Two inputs that are always equal, as when both are taken from one row."""
    flow = truth.flow
    numbers = [
        each for each in flow.inputs(time) if flow.values[each].size == 1 and not flow.is_setting(each)
    ]
    for pair in combinations(numbers, 2):
        first, second = ([flow.values[each][0] for each in truth.writes[flow.key(one)]] for one in pair)
        varied = len(set(first)) > 1 or all(truth.usual(each) & {"L", "H"} == {"L"} for each in pair)
        if (
            flow.key(pair[0]) != flow.key(pair[1])
            and first == second
            and varied
            and flow.copied(pair[1]) != pair[0]
        ):
            return sorted(pair, key=lambda each: (_is_named_like_index(flow, each), -each))
    return []


def _is_named_like_index(flow: Flow, time: int) -> bool:
    """As k12 = K[i1, i2] is. This only orders two suspects."""
    indices = re.findall(r"\bi?([ij12])\b", flow.code(time).partition("=")[2])
    return set(indices) == set(re.findall("[ij12]", flow.writes[time].name[-2:]))
