"""SMO's b: which variable holds it, and whether a step leaves it right."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from .flow import Flow, among
from .pairs import FLOOR, PairStep, Rows


@dataclass(frozen=True)
class Threshold:
    """f = Σαyk + sign·variable. Some solvers have no b until the end."""

    variable: str | None = None
    sign: int = 1
    starts: int = 1  # how many of its writes only set it up

    def at(self, flow: Flow, time: int) -> float:
        return self.sign * flow.number(self.variable, time)

    def after(self, flow: Flow, time: int) -> float:
        """Its next value."""
        times = flow.history[self.variable or ""]
        return self.at(flow, times[min(bisect_left(times, time), len(times) - 1)] + 1) if times else 0.0

    def set_by(self, flow: Flow, steps: list[PairStep], k: int) -> int | None:
        """The write that gave b its value for step k. Some solvers store b before α."""
        times = flow.assignments(self.variable or "")[self.starts :]
        if times and times[0] < steps[0].times[-1] and flow.values[times[0]].any():
            start, end = steps[k].since, steps[k].times[-1]
        else:
            start, end, *_ = [*(_first_move(flow, step) for step in steps[k : k + 2]), flow.cut]
        times = [
            time
            for time in times[bisect_left(times, start) : bisect_left(times, end)]
            if flow.values[time].size == 1
        ]
        return next((time for time in times if flow.values[time].any()), times[0] if times else None)


def _first_move(flow: Flow, step: PairStep) -> int:
    """A write that changes nothing may be the last step's tidying up."""
    return next((time for time in step.times if flow.changes(time).any()), step.times[0])


def find_threshold(flow: Flow, rows: Rows, steps: list[PairStep]) -> Threshold:
    """b starts at 0. Then it is right after some step, or is a term of the next step's errors."""
    found = [Threshold()]
    for variable, times in flow.history.items():
        early = [time for time in times if time < steps[0].times[0] and not flow.values[time].any()]
        once = early[:1] == times[:1] and len(set(map(flow.key, early))) == len(early)
        is_zero = once and flow.values[early[-1]].size == 1
        if is_zero and flow.writes[early[-1]].kind in ("assignment", "given") and flow.is_setting(early[-1]):
            found += [Threshold(variable, sign, len(early)) for sign in (1, -1)]
    return max(found, key=lambda b: _evidence(flow, rows, steps[:13], b))


def _evidence(flow: Flow, rows: Rows, steps: list[PairStep], b: Threshold) -> int:
    count = 0
    for k, step in enumerate(steps[:12]):
        time = b.set_by(flow, steps, k)
        if not time or not (value := b.at(flow, time + 1)) or (flow.is_whole(time)):
            continue
        r = rows.residuals(step.after)
        count += 2 * bool(np.isclose(value, [r[step.i], r[step.j], (r[step.i] + r[step.j]) / 2]).any())
        for then in steps[k + 1 : k + 2]:
            used = [
                flow.values[each] for each in flow.sources(then.times, time) if flow.values[each].size == 1
            ]
            count += bool(among(value - r[[then.i, then.j]], used).all())
    return count


def is_right(rows: Rows, step: PairStep, b: float) -> bool:
    """Is it Platt's b, or the middle or mean of what all the rows ask for?"""
    r, pair, alpha = rows.residuals(step.after), [step.i, step.j], step.after
    tol = 0.01 + abs(rows.y @ alpha) + 5e-5 * rows.K.diagonal().max()  # unpaired changes leave traces
    free = rows.free(alpha, FLOOR)[pair]
    asked = r[pair][free] if free.any() else r[pair]
    barely = r[pair][rows.free(alpha, 0)[pair]]  # rounding leaves an α of 1e-17 free
    rises, falls = rows.movable(alpha)
    middle = (r[rises].max(initial=-np.inf) + r[falls].min(initial=np.inf)) / 2
    groups = [r[used] for used in (rises & falls, alpha > 1e-9) if used.any()]
    others = [middle, *(pick(group) for group in groups for pick in (np.mean, np.median))]
    return bool(
        asked.min() - tol <= b <= asked.max() + tol
        or (np.abs(np.r_[barely, r[rises & falls][:1]] - b) <= tol).any()
        or np.isclose(others, b).any()
    )
