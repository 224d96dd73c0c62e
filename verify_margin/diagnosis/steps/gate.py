"""The test that lets a row into an SMO step: does it let in every row that breaks its KKT condition?"""

from bisect import bisect_left

from .flow import Flow, among
from .pairs import FLOOR, PairStep, Rows
from .threshold import Threshold
from .watched import GLARING, WrongStep


def tolerance(flow: Flow, rows: Rows, step: PairStep) -> float:
    """The largest setting under 1, other than C, that the tests before a step read."""
    reads = [each for test in flow.writes[step.times[0]].guards for each in flow.writes[test].reads]
    settings = [float(flow.values[each][0]) for each in flow.numbers(reads) if flow.is_setting(each)]
    return max((one for one in settings if one < 1 and one not in rows.upper), default=0.0)


def skipped_row(flow: Flow, rows: Rows, steps: list[PairStep], b: Threshold) -> WrongStep | None:
    """The first row that breaks its condition glaringly, beyond its own tolerance, and is turned away."""
    gate = _gate(flow, rows, steps[:12], b) if b.variable and len(steps) > 1 else None
    if gate is None:
        return None
    (first, index), ends = gate, [step.times[-1] for step in steps]
    allowed = max(GLARING, tolerance(flow, rows, steps[0]))
    for time in flow.history["test"]:
        k = bisect_left(ends, time)
        if time >= flow.cut - 1 or (k == len(steps) and flow.last(flow.key(ends[0])[1], time) != ends[-1]):
            break
        has_elif = flow.writes[time + 1].kind == "test" and time in flow.writes[time + 1].guards
        if flow.key(time) != flow.key(first) or flow.values[time][0] == flow.values[first][0] or has_elif:
            continue
        row, alpha = int(flow.number(index, time)), steps[k - 1].after if k else steps[0].before
        excess = rows.y[row] * (b.at(flow, time) - rows.residuals(alpha)[row])  # y·f(x) − 1
        room = rows.upper[row] - alpha[row] if excess < 0 else alpha[row]
        if abs(excess) > allowed and room > FLOOR:
            reads = [each for each in flow.writes[time].reads if each > (flow.last(index, time) or 0)]
            true = [excess, excess + 1, alpha[row], 1, rows.upper[row]]
            odd = [each for each in reads if flow.values[each].size == 1 and not flow.is_setting(each)]
            odd = [each for each in odd if flow.is_whole(each) or not among(flow.values[each], true).all()]
            odd = [each for each in odd if not flow.is_index(each, time)]
            is_floor = "abs" in flow.code(time)  # it judges the step's length, which was made elsewhere
            seen = f"y·f(x) = {excess + 1:.4g} and α = {alpha[row]:.4g}"
            return WrongStep(
                k + 1,
                "Every row that breaks its KKT condition is offered a step.",
                f"Before step {k + 1}, row {row} is passed over with {seen}.",
                "With E = f(x) − y, try a row when (y·E < −tol and α < C) or (y·E > tol and α > 0).",
                [] if is_floor else flow.locations([*map(flow.origin, odd[:1]), time]),
            )
    return None


def _gate(flow: Flow, rows: Rows, steps: list[PairStep], b: Threshold) -> tuple[int, str] | None:
    """A test that let every step in, from the error of just one of its rows; and that row's variable."""
    for first in flow.writes[steps[0].times[0]].guards:
        indices = set.intersection(*(_indices(flow, rows, step, b, first) for step in steps))
        if len({tuple(flow.number(index, step.times[0]) for step in steps) for index in indices}) == 1:
            return first, min(indices)
    return None


def _indices(flow: Flow, rows: Rows, step: PairStep, b: Threshold, first: int) -> set[str]:
    """The variables that name a row of the step whose error, or f(x), went into the test like `first`."""
    tests = [each for each in flow.writes[step.times[0]].guards if flow.key(each) == flow.key(first)]
    if not tests or flow.values[tests[0]][0] != flow.values[first][0]:
        return set()
    errors = b.at(flow, tests[0]) - rows.residuals(step.before)
    used = [flow.values[each] for each in flow.sources(tests, step.since, hops=4)]
    pair = [
        k
        for k in (step.i, step.j)
        if any(among([errors[k], errors[k] + rows.y[k]], each).any() for each in used)
    ]
    numbers = [each for each in flow.sources(tests, step.since, hops=2) if flow.values[each].size == 1]
    return {
        flow.writes[each].variable for each in numbers if flow.is_whole(each) and flow.values[each][0] in pair
    }
