"""Follow a wrong SMO step back to the statement at fault: the unsound one whose inputs were all sound."""

import re
from itertools import combinations

import numpy as np

from ...arrays import Array
from .flow import Flow, among
from .pairs import PairStep
from .quantities import BEFORE_THE_KERNEL, OTHER, SIGNED, B, Quantities


def walk_back(truth: Quantities, roots: dict[PairStep, int]) -> list[int]:
    """From the wrong write back through unsound ones. `roots` has the like write of each step."""
    flow, path = truth.flow, [roots[truth.step]]
    tests = truth.choosers(path[0], truth.step)
    misled = [test for test in tests if path[0] in truth.step.times and _unsound_inputs(truth, test)]
    tests = misled or [test for test in tests if not truth.is_sound_choice(test, roots)]
    while not _left_over(truth, path[-1]):
        unsound = _unsound_inputs(truth, path[-1])
        if unsound:
            path.append(
                min(unsound, key=lambda each: (not truth.is_stale(each), bool(truth.matches(each)), each))
            )
        elif flow.writes[path[-1]].passes and tests and min(tests) < path[-1]:
            path.append(min(tests))  # it passed on a sound value, but not the one that was due
        else:
            break
    return path


def _left_over(truth: Quantities, time: int) -> PairStep | None:
    """If this is a stale error from a cache: the step that should have renewed it, and did not."""
    flow, step = truth.flow, truth.step
    if not truth.is_stale(time) or (cache := flow.copied(time)) is None:
        return None
    edits = [each for each in flow.history[flow.writes[cache].variable] if each <= cache]
    edits = [each for each in edits if flow.values[each].size == len(step.before)]
    earlier = truth.steps[: truth.steps.index(step) + 1]
    held = [flow.values[max(edits[:1] + [k for k in edits if k < each.times[0]])] for each in earlier]
    for row in (row for row in (step.i, step.j) if flow.values[cache][row] == flow.values[time][0]):
        for k in reversed(range(len(earlier) - 1)):
            true = truth.b.at(flow, earlier[k].times[0]) - truth.rows.residuals(earlier[k].before)[row]
            if held[k][row] == held[k + 1][row]:
                return earlier[k]
            if abs(held[k][row] - true) < 1e-6:
                break  # it was right until this step renewed it wrongly
    return None


def _renewal(truth: Quantities, cache: int, last: PairStep) -> list[int]:
    """Where a step renewed too little of a cache: a test that left rows out, or its last write."""
    flow = truth.flow
    edits, shared = flow.history[flow.writes[cache].variable], flow.writes[last.times[0]].guards
    gates = {flow.key(test) for each in edits for test in flow.writes[each].guards[-1:]}
    tests = [
        test
        for test in flow.history["test"]
        if flow.key(test) in gates and shared and shared[-1] in flow.writes[test].guards
    ]
    return tests[-1:] or [_choice_of_rows(flow, each) for each in edits if last.since < each <= cache][-1:]


def _choice_of_rows(flow: Flow, edit: int) -> int:
    """The call that gave a helper too few rows to renew; otherwise the edit itself."""
    loops = [read for read in flow.writes[edit].reads if flow.is_loop_variable(read)]
    lists = [
        read for loop in loops for read in flow.writes[loop].reads if flow.writes[read].kind == "argument"
    ]
    return next((read for read in lists if 1 < flow.values[read].size < flow.values[edit].size), edit)


def _unsound_inputs(truth: Quantities, time: int) -> list[int]:
    """What α is chosen from must be a bound or an α, and what b is chosen from a b."""
    flow, write = truth.flow, truth.flow.writes[time]
    compared = truth.compared(time)
    allowed: dict[int, set[str]] = {}
    if truth.is_clip(time) or time in truth.step.times:
        allowed = dict.fromkeys(flow.numbers(write.passes) + compared, SIGNED)
    elif write.variable == truth.b.variable:
        is_mean = len(write.reads) == 2 and re.search(r"/ ?2|0\.5", flow.code(time))
        allowed = dict.fromkeys(flow.numbers(write.reads if is_mean else write.passes), B)
    elif write.kind == "test" and time in truth.choosers(truth.step.times[-1], truth.step):
        allowed = dict.fromkeys((each for each in write.reads if flow.is_choice(truth.source(each))), SIGNED)
    reads = [each for each in _inputs(flow, time) + compared if not flow.is_index(each, time)]
    inputs = [(truth.source(each), allowed.get(each)) for each in reads]
    unsound = [each for each, quantities in inputs if not truth.is_sound(each, quantities)]
    if not unsound and any("E" in truth.usual(each) for each, _ in inputs if flow.values[each].any()):
        unsound = [each for each, _ in inputs if set() < truth.usual(each) <= BEFORE_THE_KERNEL]
    return unsound or _relayed(truth, time)


def _relayed(truth: Quantities, time: int) -> list[int]:
    """A statement that only stores a chosen α or b, or fetches a cached error, hands on the blame."""
    flow, step, source = truth.flow, truth.step, truth.flow.copied(time, _new_entries(truth.flow, time))
    if source is None or truth.compared(time) or flow.is_choice(time):
        return []
    if time in step.times:
        is_stored = flow.values[source].size == 1 and flow.values[source][0] == step.after[step.j]
        return [truth.source(source)] if is_stored and truth.is_clip(truth.source(source)) else []
    if flow.writes[time].variable == truth.b.variable:
        return [source] if len(flow.writes[source].passes) > 1 and flow.values[source].size == 1 else []
    return _inputs(flow, time) if truth.is_cached(time) else []


def _new_entries(flow: Flow, time: int) -> Array:
    return flow.values[time][flow.changes(time)]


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
    reads = [each for each in flow.inputs(time) if not _is_lent(flow, each, time)]
    return [each for each in reads if not (apart and np.array_equal(flow.values[each], flow.values[before]))]


def _is_lent(flow: Flow, read: int, time: int) -> bool:
    """Is it only handed to a function that computes with it? Then the result speaks for it."""
    results = [each for each in flow.writes[time].reads if flow.writes[each].kind == "return" and each > read]
    uses = re.findall(rf"\b{re.escape(flow.writes[read].name)}\b", flow.code(time))
    return len(uses) == 1 and read in flow.sources(results, read + 1) and not flow.writes[time].passes


def suspects(truth: Quantities, time: int) -> list[int]:
    """The statement at the end of the path, unless what it was given or where it ran explains it."""
    flow = truth.flow
    if last := _left_over(truth, time):
        return _renewal(truth, flow.copied(time) or time, last)
    if (cache := stale_cache(truth, time)) is not None:
        return [_choice_of_rows(flow, cache), time]
    if not (flow.writes[time].reads or flow.writes[time].guards):
        return []  # only a start
    twins = _twins(truth, time)
    time = twins[0] if twins else time
    write = flow.writes[time]
    branches = [key for key in truth.writes if key[1] == write.variable and write.kind != "test"]
    swapped = len(branches) > 1 and all(_is_for_other_labels(truth, key) for key in branches)
    swapped = swapped or _is_misrouted(truth, time)
    other_b = not write.passes and write.variable == truth.b.variable and truth.usual(time) & B
    return [*(write.guards[-1:] if swapped or other_b else ()), time, *twins]


def stale_cache(truth: Quantities, time: int) -> int | None:
    """The cache of errors that this write read, if it is out of date for the step's rows."""
    flow, pair = truth.flow, [truth.step.i, truth.step.j]
    errors = [
        each
        for each in flow.inputs(time)
        if flow.values[each].size in (1, len(truth.rows.y))
        if "E" in truth.usual(each) and flow.writes[each].variable != truth.b.variable
        if not among(flow.values[each], [0, 1]).all() or (flow.values[each].size > 1 and flow.varies(each))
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


def _is_misrouted(truth: Quantities, time: int) -> bool:
    """Is this the bound for the other labels, because the test of the labels chose the wrong branch?"""
    flow, y, write = truth.flow, truth.rows.y, truth.flow.writes[time]
    tested = [read for test in write.guards[-1:] for read in flow.writes[test].reads]
    if not (flow.is_choice(time) and truth.matches(time) & OTHER and any(map(flow.is_labels, tested))):
        return False
    steps = map(truth.step_at, truth.writes[flow.key(time)])
    return len({y[step.i] * y[step.j] for step in steps}) > 1


def _twins(truth: Quantities, time: int) -> list[int]:
    """Two inputs that are always equal, as when both are taken from one row."""
    flow = truth.flow
    numbers = [each for each in flow.numbers(flow.inputs(time)) if not flow.is_setting(each)]
    if truth.step.before[truth.step.i] == truth.step.before[truth.step.j]:
        numbers = [each for each in numbers if "pair's α" not in truth.usual(each)]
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
