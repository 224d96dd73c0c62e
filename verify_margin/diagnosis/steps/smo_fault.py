"""Follow a wrong SMO step back to the statement at fault: the unsound one whose inputs were all sound."""

from itertools import combinations

import numpy as np

from .flow import Flow, among
from .pairs import PairStep, Rows, last_write
from .quantities import Quantities
from .threshold import Threshold
from .watched import WrongStep

Finding = tuple[str, str, float, float]  # a quantity, its name in the source, its value and its true value

BOUNDS = (
    "If yᵢ ≠ yⱼ, set L = max(0, αⱼ − αᵢ) and H = min(C, C + αⱼ − αᵢ); "
    "otherwise set L = max(0, αᵢ + αⱼ − C) and H = min(C, αᵢ + αⱼ)."
)
UPDATE = "Set αⱼ to min(H, max(L, αⱼ + yⱼ(Eᵢ − Eⱼ)/η)), with E = f(x) − y and η = kᵢᵢ + kⱼⱼ − 2kᵢⱼ."
ADVICE = {  # for each quantity: what it should be, its rule, and the fix
    "E": (
        "f(x) − y",
        "The error of a row is f(x) − y under the current α and b.",
        "Compute E = Σαyk + b − y, with no sign() or rounding. If E is cached, renew it for every row "
        "after α and b have changed.",
    ),
    "η": (
        "kᵢᵢ + kⱼⱼ − 2kᵢⱼ",
        "η is the curvature of the dual along the pair's line.",
        "Compute η = kᵢᵢ + kⱼⱼ − 2kᵢⱼ from the kernel's values, or its negative if the step is subtracted.",
    ),
    "L": ("the lower end", "L and H are the ends of the pair's line within the box 0 ≤ α ≤ C.", BOUNDS),
    "H": ("the upper end", "L and H are the ends of the pair's line within the box 0 ≤ α ≤ C.", BOUNDS),
    "j": ("the best value in the box", "A step lands on the best point of its line within the box.", UPDATE),
    "i": (
        "the value that keeps Σαy",
        "The two multipliers of a step move together, so that Σαy stays 0.",
        "After clipping αⱼ, add yᵢyⱼ(old αⱼ − new αⱼ) to αᵢ. Keep the old values as copies, not views.",
    ),
    "b": (
        "the right value",
        "After a step, b puts a free row of the pair on its margin.",
        "With the new α and f = Σαyk + b, set b = yᵢ − Σαyk(xᵢ) if 0 < αᵢ < C, else the same for j "
        "if 0 < αⱼ < C, else the mean of the two. Negate it if f = Σαyk − b.",
    ),
}


def wrong_start(flow: Flow, rows: Rows, step: PairStep) -> WrongStep:
    alpha = step.before
    return WrongStep(
        0,
        "SMO starts from multipliers with Σαy = 0 and 0 ≤ α ≤ C, since no step can mend either.",
        f"At the start, Σαy is {rows.y @ alpha:.4g} and α lies between {alpha.min():.4g} and {alpha.max():.4g}.",
        "Start every α at 0.",
        flow.locations([flow.origin(step.since)]),
    )


def wrong_step(flow: Flow, rows: Rows, steps: list[PairStep], k: int, b: Threshold) -> WrongStep:
    step, truth = steps[k], Quantities(flow, rows, steps, k, b)
    row = step.misses(rows)[0]
    path = _path(truth, {each: _root(flow, each, row == step.j) for each in truth.near})
    landing = "j" if row == step.j else "i", f"α[{row}]", step.after[row], step.expected(rows)[row]
    return _report(truth, k, path, _wrong_part(truth, path) or _wrong_error(truth, path) or landing)


def _root(flow: Flow, step: PairStep, solved: bool) -> int:
    """The last write to αⱼ or αᵢ. A clip that changes nothing still counts as one to αⱼ."""
    j, i = last_write(flow, step, step.j), last_write(flow, step, step.i)
    return max(time for time in step.times if time == j or time < i) if solved and j < i else j if solved else i


def wrong_b(flow: Flow, rows: Rows, steps: list[PairStep], k: int, b: Threshold) -> WrongStep:
    step, truth = steps[k], Quantities(flow, rows, steps, k, b)
    path = _path(truth, {each: time for each in truth.near if (time := b.set_by(flow, steps, steps.index(each)))})
    r, free = rows.residuals(step.after)[[step.i, step.j]], rows.free(step.after, 1e-9)[[step.i, step.j]]
    finding = "b", flow.writes[path[0]].name, flow.values[path[0]][0], b.sign * (r[free] if free.any() else r).mean()
    return _report(truth, k, path, _wrong_error(truth, path) or finding)


def _report(truth: Quantities, k: int, path: list[int], finding: Finding) -> WrongStep:
    quantity, name, seen, expected = finding
    meaning, rule, fix = ADVICE[quantity]
    number = 1 + sum(not np.array_equal(step.before, step.after) for step in truth.steps[:k])
    values = f"At step {number}, {name} is {seen + 0:.4g} where {meaning} is {expected + 0:.4g}."
    return WrongStep(number, rule, values, fix, truth.flow.locations(_suspects(truth, path[-1])))


def _path(truth: Quantities, roots: dict[PairStep, int]) -> list[int]:
    """From the wrong write back through unsound ones. `roots` has the like write of each step."""
    flow, path = truth.flow, [roots[truth.step]]
    tests = [test for test in truth.choosers(path[0], truth.step) if not truth.is_sound_choice(test, roots)]
    while True:
        chosen = flow.writes[path[-1]].passes if truth.is_clip(path[-1]) else ()
        inputs = [(truth.source(each), each in chosen) for each in _inputs(flow, path[-1])]
        unsound = [each for each, clipped in inputs if not truth.is_sound(each, clipped)]
        if not unsound and flow.writes[path[-1]].passes:  # it passed on a sound value, but not the one due
            unsound = [test for test in tests if test < path[-1]]
        if not unsound:
            return path
        path.append(min(unsound, key=lambda each: (flow.writes[each].kind != "test" and bool(truth.matches(each)), each)))


def _inputs(flow: Flow, time: int) -> list[int]:
    """What a write read. If it took one entry of an array, the write that set that entry."""
    source = flow.copied(time) if flow.values[time].size == 1 else None
    if source is None or flow.values[source].size == 1:
        before = flow.last(flow.writes[time].variable, time)
        apart = before and 1 < flow.values[before].size == flow.values[time].size and not (flow.changes(before) & flow.changes(time)).any()
        return [each for each in flow.inputs(time) if not (apart and each == before and flow.changes(time).any())]
    entry = flow.values[source] == flow.values[time]
    edits = [each for each in flow.history[flow.writes[source].variable] if each <= source]
    return [each for each in edits if flow.values[each].size != len(entry) or flow.changes(each)[entry].any()][-1:]


def _suspects(truth: Quantities, time: int) -> list[int]:
    """The statement at the end of the path, unless what it was given or where it ran explains it."""
    flow, write = truth.flow, truth.flow.writes[time]
    if (cache := _stale_cache(truth, time)) is not None:
        return [cache, time]
    if twins := _twins(truth, time):
        time, write = twins[0], flow.writes[twins[0]]
    branches = [key for key in truth.writes if key[1] == write.variable and write.kind != "test"]
    swapped = len(branches) > 1 and all(_is_for_other_labels(truth, key) for key in branches)
    not_due = not write.passes and write.variable == truth.b.variable and truth.usual(time)
    mistimed = truth.is_clip(time) and len(write.reads) == 1 and flow.writes[truth.step.times[0]].kind == "test"
    return [*(write.guards[-1:] if swapped or not_due or mistimed else ()), time, *twins]


def _stale_cache(truth: Quantities, time: int) -> int | None:
    """The cache of errors that this write read, if it is out of date for the step's rows."""
    flow, pair = truth.flow, [truth.step.i, truth.step.j]
    errors = [each for each in flow.inputs(time) if "E" in truth.usual(each) and not among(flow.values[each], [0, 1]).all()]
    caches = [each for each in errors if flow.values[each].size == len(truth.rows.y)]
    stale = [each for each in caches if not among(flow.values[each][pair], truth.at(time)["E"], 1e-5).all()]
    return stale[0] if stale and caches == errors else None


def _is_for_other_labels(truth: Quantities, key: tuple[int, str]) -> bool:
    found = [truth.matches(time) for time in truth.writes[key]]
    return any(all(f"{end} for the other labels" in each for each in found) and not all(end in each for each in found) for end in "LH")


def _twins(truth: Quantities, time: int) -> list[int]:
    """Two inputs that are always equal, as when both are taken from one row. First the one named unlike its index."""
    flow = truth.flow
    numbers = [each for each in flow.inputs(time) if flow.values[each].size == 1 and not flow.is_setting(each)]
    for pair in combinations(numbers, 2):
        first, second = ([flow.values[each][0] for each in truth.writes[flow.key(one)]] for one in pair)
        varied = len(set(first)) > 1 or all(truth.usual(each) & {"L", "H"} == {"L"} for each in pair)
        if flow.key(pair[0]) != flow.key(pair[1]) and first == second and varied and flow.copied(pair[1]) != pair[0]:
            return sorted(pair[::-1], key=lambda each: _is_named_like_index(flow, each))
    return []


def _is_named_like_index(flow: Flow, time: int) -> bool:
    indices = {flow.writes[read].name[-1:] for read in flow.writes[time].reads if flow.is_whole(read)}
    return indices == set(flow.writes[time].name) & set("ij12")


def _wrong_part(truth: Quantities, path: list[int]) -> Finding | None:
    """The deepest number on the path that, in the place of one true quantity, gives the step that was seen."""
    flow, step, parts = truth.flow, truth.step, truth.step.parts(truth.rows)
    for time in reversed(path[1:]):
        if flow.values[time].size != 1 or flow.writes[time].kind == "test" or truth.is_clip(time) or step.j not in step.misses(truth.rows):
            continue
        value, b = flow.values[time][0], truth.b.at(flow, time)
        used = {name for each in flow.sources([time], step.since + 1) if each != time and flow.values[each].any() for name in truth.matches(each)}
        trials = [("E", "Fi", value - b), ("E", "Fj", value - b), ("η", "η", abs(value))]
        ends = [(end, end, value) for end in "HL"]
        ends.sort(key=lambda end: -sum(end[0] in truth.matches(each) for each in truth.writes[flow.key(time)]))
        for quantity, part, wrong in trials if used & {"k", "x"} else [*ends, *trials]:
            p = parts | {part: wrong}
            best = step.before[step.j] + truth.rows.y[step.j] * (p["Fi"] - p["Fj"]) / np.float64(p["η"])
            if not ("η" in used and quantity != "η") and np.isclose(min(max(best, p["L"]), p["H"]), step.after[step.j]):
                return quantity, flow.writes[time].name, value, parts[part] + b * (quantity == "E")
    return None


def _wrong_error(truth: Quantities, path: list[int]) -> Finding | None:
    """An entry of a cache of errors, on or beside the path, that is not the true error."""
    flow, step = truth.flow, truth.step
    errors = truth.b.at(flow, step.times[0] if len(path) < 2 else path[1]) - truth.rows.residuals(step.before)
    for time in filter(None, [*path[1:], _stale_cache(truth, path[-1])]):
        write, value = flow.writes[time], flow.values[time]
        if value.size == len(errors) and among(flow.values[flow.history[write.variable][0]], [1]).all():
            row = max(step.i, step.j, key=lambda row: abs(value[row] - errors[row]))
            return "E", f"{write.name}[{row}]", value[row], errors[row]
    return None
