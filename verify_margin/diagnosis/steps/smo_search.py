"""Follow a wrong SMO step back to the statement at fault: the unsound one whose inputs were all sound."""

import re
from itertools import combinations

from .flow import Flow, among
from .pairs import PairStep
from .quantities import SIGNED, B, Quantities


def walk_back(truth: Quantities, roots: dict[PairStep, int]) -> list[int]:
    """From the wrong write back through unsound ones. `roots` has the like write of each step."""
    flow, path = truth.flow, [roots[truth.step]]
    tests = truth.choosers(path[0], truth.step)
    misled = [test for test in tests if path[0] in truth.step.times and _unsound_inputs(truth, test)]
    tests = misled or [test for test in tests if not truth.is_sound_choice(test, roots)]
    while True:
        unsound = _unsound_inputs(truth, path[-1])
        if unsound:
            path.append(min(unsound, key=lambda each: (bool(truth.matches(each)), each)))
        elif flow.writes[path[-1]].passes and tests and min(tests) < path[-1]:
            path.append(min(tests))  # it passed on a sound value, but not the one that was due
        else:
            return path


def _unsound_inputs(truth: Quantities, time: int) -> list[int]:
    """What α is chosen from must be a bound or an α, and what b is chosen from a b."""
    flow, write = truth.flow, truth.flow.writes[time]
    compared = truth.compared(time)
    allowed: dict[int, set[str]] = {}
    if truth.is_clip(time) or time in truth.step.times:
        allowed = dict.fromkeys(flow.numbers(write.passes) + compared, SIGNED)
    elif write.variable == truth.b.variable:
        allowed = dict.fromkeys(flow.numbers(write.passes), B)
    elif write.kind == "test" and time in truth.choosers(truth.step.times[-1], truth.step):
        allowed = dict.fromkeys((each for each in write.reads if flow.is_choice(truth.source(each))), SIGNED)
    inputs = [(truth.source(each), allowed.get(each)) for each in _inputs(flow, time) + compared]
    return [each for each, quantities in inputs if not truth.is_sound(each, quantities)]


def _inputs(flow: Flow, time: int) -> list[int]:
    """What a write read, entry by entry: an edit of other entries of an array is no input."""
    value, changes = flow.values[time], flow.changes(time)
    source = flow.copied(time) if value.size == 1 else None
    if source is not None and flow.values[source].size > 1:
        entry = flow.values[source] == value
        edits = [each for each in flow.history[flow.writes[source].variable] if each <= source]
        return [
            each for each in edits if flow.values[each].size != len(entry) or flow.changes(each)[entry].any()
        ][-1:]
    before = flow.last(flow.writes[time].variable, time) or 0
    apart = (
        1 < flow.values[before].size == value.size
        and changes.any()
        and not flow.changes(before)[changes].any()
    )
    return [each for each in flow.inputs(time) if not (apart and each == before)]


def suspects(truth: Quantities, time: int) -> list[int]:
    """The statement at the end of the path, unless what it was given or where it ran explains it."""
    flow = truth.flow
    if (cache := stale_cache(truth, time)) is not None:
        return [cache, time]
    if _shows_nothing(truth, time):
        return []
    twins = _twins(truth, time)
    time = twins[0] if twins else time
    write = flow.writes[time]
    branches = [key for key in truth.writes if key[1] == write.variable and write.kind != "test"]
    swapped = len(branches) > 1 and all(_is_for_other_labels(truth, key) for key in branches)
    other_b = not write.passes and write.variable == truth.b.variable and truth.usual(time) & B
    undoes_step = truth.is_clip(time) and len(write.reads) == 1 and not truth.step.after.any()
    return [*(write.guards[-1:] if swapped or other_b or undoes_step else ()), time, *twins]


def _shows_nothing(truth: Quantities, time: int) -> bool:
    """Is this only a start, or where a try that moved nothing happened to end?"""
    flow, write = truth.flow, truth.flow.writes[time]
    if time not in truth.step.times or truth.step.after.any():
        return not write.reads and not write.guards
    if write.kind == "test":
        return not any(map(truth.matches, flow.numbers(write.reads)))
    return len(write.passes) > 1 and not (truth.is_clip(time) or flow.is_choice(time))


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
    numbers = [each for each in flow.numbers(flow.inputs(time)) if not flow.is_setting(each)]
    for pair in combinations(numbers, 2):
        first, second = ([flow.values[each][0] for each in truth.writes[flow.key(one)]] for one in pair)
        separate = flow.key(pair[0]) != flow.key(pair[1]) and flow.copied(pair[1]) != pair[0]
        if first == second and len(set(first)) > 1 and separate:
            return sorted(pair, key=lambda each: (_is_named_like_index(flow, each), -each))
    return []


def _is_named_like_index(flow: Flow, time: int) -> bool:
    """As k12 = K[i1, i2] is. This only orders two suspects."""
    indices = re.findall(r"\bi?([ij12])\b", flow.code(time).partition("=")[2])
    return set(indices) == set(re.findall("[ij12]", flow.writes[time].name[-2:]))
