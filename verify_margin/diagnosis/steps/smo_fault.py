"""Say which quantity of a wrong SMO step was wrong, and how to mend it."""

from collections import Counter

import numpy as np

from .flow import Flow, among
from .pairs import PairStep, Rows, last_write
from .quantities import Quantities
from .smo_search import stale_cache, suspects, walk_back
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
        f"At the start, Σαy is {rows.y @ alpha:.4g} and α runs from {alpha.min():.4g} to {alpha.max():.4g}.",
        "Start every α at 0.",
        flow.locations([flow.origin(step.since)]),
    )


def wrong_step(flow: Flow, rows: Rows, steps: list[PairStep], k: int, b: Threshold) -> WrongStep:
    step, truth = steps[k], Quantities(flow, rows, steps, k, b)
    row = step.misses(rows)[0]
    landing = "j" if row == step.j else "i", f"α[{row}]", step.after[row], step.expected(rows)[row]
    if row == step.i and step.before[row] == step.after[row]:
        return _report(truth, k, _unpaired(truth), landing)
    path = walk_back(truth, {each: _root(flow, each, row == step.j) for each in truth.near})
    return _report(
        truth, k, suspects(truth, path[-1]), _wrong_part(truth, path) or _wrong_error(truth, path) or landing
    )


def _unpaired(truth: Quantities) -> list[int]:
    """αᵢ stayed as it was: the write that failed to change it, or the test on αⱼ that skipped that write."""
    flow, times = truth.flow, truth.step.times
    idle = [time for time in times if not flow.changes(time).any() and not truth.is_clip(time)]
    after = flow.consequences(times[-1:], range(times[-1], min(times[-1] + 20, flow.cut)))
    tests = [time for time in after if flow.writes[time].kind == "test" and flow.values[time][0]]
    if idle:
        stored = [each for each in flow.writes[idle[-1]].passes if flow.values[each].size == 1]
        kept = [each for each in stored if flow.values[each][0] == truth.step.before[truth.step.i]]
        return [truth.source(kept[0])] if kept else idle[-1:]
    return [test for test in tests[:1] if "abs" in flow.code(test)]


def _root(flow: Flow, step: PairStep, solved: bool) -> int:
    """The last write to αⱼ or αᵢ. A clip that changes nothing still counts as one to αⱼ."""
    j, i = last_write(flow, step, step.j), last_write(flow, step, step.i)
    return (
        max(time for time in step.times if time == j or time < i) if solved and j < i else j if solved else i
    )


def wrong_b(flow: Flow, rows: Rows, steps: list[PairStep], k: int, b: Threshold) -> WrongStep:
    step, truth = steps[k], Quantities(flow, rows, steps, k, b)
    path = walk_back(
        truth, {each: time for each in truth.near if (time := b.set_by(flow, steps, steps.index(each)))}
    )
    r, free = rows.residuals(step.after)[[step.i, step.j]], rows.free(step.after, 1e-9)[[step.i, step.j]]
    finding = (
        "b",
        flow.writes[path[0]].name,
        flow.values[path[0]][0],
        b.sign * (r[free] if free.any() else r).mean(),
    )
    return _report(truth, k, suspects(truth, path[-1]), _wrong_error(truth, path) or finding)


def _report(truth: Quantities, k: int, times: list[int], finding: Finding) -> WrongStep:
    quantity, name, seen, expected = finding
    meaning, rule, fix = ADVICE[quantity]
    number = k + 1
    values = f"At step {number}, {name} is {seen + 0:.4g} where {meaning} is {expected + 0:.4g}."
    return WrongStep(number, rule, values, fix, truth.flow.locations(times))


def _wrong_part(truth: Quantities, path: list[int]) -> Finding | None:
    """The deepest number on the path that, in the place of one true quantity, gives the step seen."""
    flow, step, parts = truth.flow, truth.step, truth.step.parts(truth.rows)
    numbers = [time for time in path[:0:-1] if flow.values[time].size == 1 and not truth.is_clip(time)]
    for time in numbers if step.j in step.misses(truth.rows) else ():
        value, b = flow.values[time][0], truth.b.at(flow, time)
        sources = [each for each in flow.sources([time], step.since + 1)[:-1] if flow.values[each].any()]
        used = set().union(*map(truth.matches, sources))
        seen = Counter(name for each in truth.writes[flow.key(time)] for name in truth.matches(each))
        ends = [(end, end, {end: value}) for end in sorted("HL", key=lambda end: -seen[end])]
        trials = [("E", F, {F: value - b}) for F in ("Fi", "Fj")] + [("η", "η", {"η": abs(value)})]
        for other in flow.numbers(truth.writes[flow.key(time)]):  # one statement may give both errors
            if other != time and truth.step_at(other) is step:
                both = value - b, flow.values[other][0] - b
                trials += [("E", F[0], dict(zip(F, both, strict=True))) for F in (("Fi", "Fj"), ("Fj", "Fi"))]
        if flow.writes[time].kind == "test" or "η" in used:
            continue
        for quantity, part, wrong in trials if used & {"k", "x"} else ends + trials:
            p = parts | wrong
            best = step.before[step.j] + truth.rows.y[step.j] * (p["Fi"] - p["Fj"]) / np.float64(p["η"])
            if np.isclose(min(max(best, p["L"]), p["H"]), step.after[step.j]):
                return quantity, flow.writes[time].name, value, parts[part] + b * (quantity == "E")
    return None


def _wrong_error(truth: Quantities, path: list[int]) -> Finding | None:
    """An entry of a cache of errors, on or beside the path, that is not the true error."""
    flow, step = truth.flow, truth.step
    errors = truth.b.at(flow, step.times[0] if len(path) < 2 else path[1]) - truth.rows.residuals(step.before)
    fetched = flow.copied(path[-1]) if truth.is_stale(path[-1]) else None
    for time in filter(None, [*path[1:], stale_cache(truth, path[-1]), fetched]):
        write, value = flow.writes[time], flow.values[time]
        if value.size == len(errors) and among(flow.values[flow.history[write.variable][0]], [1]).all():
            row = max(step.i, step.j, key=lambda row: abs(value[row] - errors[row]))
            return "E", f"{write.name}[{row}]", value[row], errors[row]
    return None
