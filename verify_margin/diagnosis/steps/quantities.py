"""Which of an SMO's statements compute one of the step's true quantities.

A statement is sound if it gives the same quantity step after step. Names only order two bounds.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from functools import cache

import numpy as np

from ...arrays import Array
from .flow import Flow, among
from .pairs import PairStep, Rows
from .threshold import Threshold
from .true_values import of_state, of_step

OTHER = {"L for the other labels", "H for the other labels"}
ALPHA = {"unclipped", "unclipped partner", "new αⱼ", "new αᵢ"}
SIGNED = {"L", "H", *ALPHA, *OTHER}
B = {"b₁, b₂"}
BEFORE_THE_KERNEL = {"x·z", "‖x − z‖"}  # these meet an error only as the linear kernel's k or η
CHOSEN = {"L", "H", "move", "η", "E", "b₁, b₂", "index"}  # what else min and max may give
AFTERWARDS = ("pair's α", "move", "move·k", "move·x", "b₁, b₂")  # may be computed once α is stored
SHARE = 0.8  # of a statement's writes; steps that follow a wrong one can be misread


class Quantities:
    """Judged on the steps around step k."""

    def __init__(self, flow: Flow, rows: Rows, steps: list[PairStep], k: int, b: Threshold) -> None:
        self.flow, self.rows, self.steps, self.step, self.b = flow, rows, steps, steps[k], b
        self.near = steps[max(0, k - 12) : k + 8]
        self.verified = max(steps[k].since, b.set_by(flow, steps, k - 1) or 0) if k else 0
        self.ends = [step.times[-1] for step in steps]
        self.matches = cache(self._matches)
        self.pools: dict[tuple[int, float, float], dict[str, Array]] = {}
        self.writes: dict[tuple[int, str], list[int]] = defaultdict(list)  # by statement and variable
        for step in self.near:
            roots = [*step.times, *filter(None, [b.set_by(flow, steps, steps.index(step))])]
            tests = [test for time in roots for test in self.choosers(time, step)]
            used = [time for time in flow.sources(roots + tests, step.since + 1) if time > step.since]
            complete = {read for time in used for read in flow.inputs(time)}  # no partial sums
            for time in used:
                if time in complete or time in roots:
                    self.writes[flow.key(time)].append(time)

    def step_at(self, time: int) -> PairStep:
        return self.steps[min(bisect_left(self.ends, time), len(self.ends) - 1)]

    def at(self, time: int) -> dict[str, Array]:
        """The true quantities of the steps on either side of this time."""
        k = min(bisect_left(self.ends, time), len(self.ends) - 1)
        key = k, self.b.at(self.flow, time), self.b.after(self.flow, time)
        if key not in self.pools:
            step, last = self.steps[k], self.steps[max(0, k - 1)]
            after = step.expected(self.rows) if step is self.step else step.after
            found = of_state(self.rows, self.steps[k], np.array(key[1:])) | of_step(self.rows, step, after)
            before = of_step(self.rows, last, last.after if k else after)
            found |= {name: np.append(found[name], before[name]) for name in AFTERWARDS}
            self.pools[key] = found
        return self.pools[key]

    def _matches(self, time: int) -> set[str]:
        """The true quantities that this write could be."""
        flow, value = self.flow, self.flow.values[time][self.flow.changes(time)]
        before = flow.last(flow.writes[time].variable, time) or 0
        if not value.size and before not in self.ends and any(before in each.times for each in self.near):
            return self.matches(before)  # a clip that changed nothing
        value = value[~among(value, [0, 1])] if flow.values[time].size > len(self.rows.y) else value
        found = {name for name, pool in self.at(time).items() if among(value, pool, 1e-5).all()}
        if (value < -1e-9).any() or (self.at(time)["unclipped"] < 0).any():
            found -= {
                name
                for name in SIGNED
                if not np.isclose(value[:, None], self.at(time)[name], 1e-5).any(axis=1).all()
            }
        if flow.values[time].tolist() == [0]:  # some other row is always on its margin
            step = self.step_at(time)
            errors = self.b.at(flow, time) - self.rows.residuals(step.before)[[step.i, step.j]]
            found -= set() if among(value, errors).all() else {"E"}
        if flow.is_whole(time) and ((value >= 0) & (value <= max(self.rows.X.shape))).all():
            found.add("index")
        return found

    def usual(self, time: int) -> set[str]:
        """The quantities that this write is, as nearly all those of its statement are."""
        flow, write = self.flow, self.flow.writes[time]
        times = sorted({time, *self.writes[flow.key(time)][-60:]})
        times = times if time > self.verified else [each for each in times if each <= time]
        counts = Counter(name for each in times for name in self.matches(each))
        found = {name for name in self.matches(time) - OTHER if counts[name] >= SHARE * len(times)}
        if self.step.before.any() and not flow.values[time].any():
            found &= self._beyond_zero(times)
        if self.is_clip(time) or write.variable == flow.writes[self.step.times[0]].variable:
            return found & ALPHA
        if not flow.is_choice(time):
            return found
        read = set().union(*(self.matches(each) for each in write.reads if flow.values[each].any()))
        return found & (CHOSEN | ALPHA if read & {"η", "unclipped", "new αⱼ", "new αᵢ"} else CHOSEN)

    def _beyond_zero(self, times: list[int]) -> set[str]:
        """Most tables hold a 0 and a 1, so a statement's other values must say which quantity it gives."""
        values = self.flow.values
        if telling := [each for each in times if not among(values[each], [0, 1]).all()]:
            return set().union(*map(self.matches, telling))
        return {*SIGNED, "pair's α"}.intersection(*(self.matches(k) for k in times if values[k].any()))

    def is_clip(self, time: int) -> bool:
        """Does it choose among three numbers, or follow a test on the unclipped αⱼ, or replace that?"""
        flow, write = self.flow, self.flow.writes[time]
        if write.kind == "argument" or not write.passes or write.variable == self.b.variable:
            return False
        if all(map(flow.is_whole, flow.history[write.variable])):  # it picks a row
            return False
        if self.compared(time) or (flow.is_choice(time) and len(set(flow.numbers(write.passes))) >= 3):
            return True
        before = flow.last(write.variable, time) or 0
        old = flow.values[before][flow.changes(before)]
        is_edit = write.kind == "assignment" and before > self.step.since and old.any()
        return bool(is_edit and among(old, self.at(time)["unclipped"]).all())

    def compared(self, time: int) -> list[int]:
        """The numbers in the tests just before this copy, if they compare αⱼ with a bound."""
        flow, write = self.flow, self.flow.writes[time]
        found: list[int] = []
        for test in reversed(write.guards if write.passes and write.kind != "argument" else ()):
            reads = list(flow.writes[test].reads)
            reads = (
                reads if len(reads) == 2 else [each for each in reads if "index" not in self.matches(each)]
            )
            related = set(reads) & {*write.passes, *found} or any(
                among(flow.values[each], self.at(time)["unclipped"]).all() for each in reads
            )
            if (
                test < time - 2 - len(found)
                or len(reads) != 2
                or re.search("-|==", flow.code(test))
                or not related
            ):
                break
            found += reads
        return found

    def source(self, time: int) -> int:
        """Where this value was computed or chosen."""
        source = self.flow.handed_on(time)
        is_b = self.flow.writes[time].variable == self.b.variable
        return time if source is None or is_b or self.is_clip(time) else self.source(source)

    def is_sound(self, time: int, allowed: set[str] | None = None) -> bool:
        """Is it one of the allowed quantities, or any if None, or already known to be right?"""
        flow, write = self.flow, self.flow.writes[time]
        missed, is_known = self.step.misses(self.rows), self.matches(time) & {"new αᵢ", "new αⱼ"}
        if (
            write.value is None
            or write.variable == self.b.variable
            or any(np.array_equal(flow.values[time], step.before) for step in self.steps)
        ):
            return True  # an old copy of α is no fault until it is taken for the present one
        if is_known and (
            not missed or (self.step.j not in missed and "new αⱼ" in is_known and write.value.any())
        ):
            return True  # an α that landed where it should
        if write.kind == "return" and "sign(" in flow.code(time) and among(write.value, [0, 1]).all():
            return True  # a predicted label, which only its caller can misuse
        if self.gives_the_other_end(time) or self.is_stale(time):
            return False
        in_branch = not set(write.guards) <= set(flow.writes[self.step.times[0]].guards)
        if (flow.is_setting(time) or not write.reads) and not in_branch:
            return True
        return bool(self.usual(time) & allowed if allowed else self.usual(time))

    def is_stale(self, time: int) -> bool:
        """Was it taken from a cache of errors for this step, though it is the error of neither row?"""
        flow, step = self.flow, self.step
        errors = self.b.at(flow, time) - self.rows.residuals(step.before)[[step.i, step.j]]
        return self.is_cached(time) and not among(flow.values[time], errors, 1e-5).all()

    def is_cached(self, time: int) -> bool:
        """Was it taken for this step from a cache of errors: one that holds them, or starts at −y?"""
        flow, cache = self.flow, self.flow.copied(time)
        if (
            cache is None
            or time <= self.verified
            or not flow.values[time].size == 1 < flow.values[cache].size
        ):
            return False
        if flow.writes[cache].variable == flow.writes[self.step.times[0]].variable:
            return False
        first = flow.history[flow.writes[cache].variable][0]
        holds_errors = "E" in self.matches(cache) and not among(flow.values[cache], [0, 1]).all()
        return holds_errors or (np.array_equal(flow.values[first], -self.rows.y) and flow.varies(cache))

    def gives_the_other_end(self, time: int) -> bool:
        """Of two bounds that give the same end, L comes first, unless their names say otherwise."""
        for beside in (time - 1, time + 1):
            pair = self.flow.writes[min(time, beside) : max(time, beside) + 1]
            is_turned = "".join(each.name.rpartition(".")[2][:1] for each in pair).lower() in ("hl", "ul")
            if self.repeats(time, beside, "H" if (beside > time) != is_turned else "L"):
                return True
        return False

    def repeats(self, time: int, beside: int, end: str) -> bool:
        """Do two bounds, side by side, both give this end of the line?"""
        flow = self.flow
        return (
            beside < len(flow.writes)
            and flow.writes[beside].guards == flow.writes[time].guards
            and flow.writes[beside].variable != flow.writes[time].variable
            and all(flow.is_choice(k) and self.matches(k) & {"L", "H"} == {end} for k in (time, beside))
            and (end == "L" or not self.is_clip(beside))
        )

    def choosers(self, time: int, step: PairStep) -> list[int]:
        """The tests that chose this value: those that clip α, or those that pick b."""
        flow, guards = self.flow, self.flow.writes[time].guards
        if flow.writes[time].kind == "test":
            return []
        if time > step.times[-1] or flow.writes[time].variable != flow.writes[step.times[0]].variable:
            shared = flow.writes[step.times[-1]].guards
            return [
                test
                for each in flow.copies(time)
                for test in flow.writes[each].guards
                if test not in shared and each > step.since
            ]
        best = step.parts(self.rows)["unclipped"]
        near = {*range(max(guards[:1] or [0]), time), *flow.sources([time], step.since + 1, guards=True)}
        tests = [each for each in sorted(near) if each > step.since and flow.writes[each].kind == "test"]
        return [
            test
            for test in tests
            if "abs" not in flow.code(test)
            and "-" not in flow.code(test)
            and any(among([best], flow.values[read]).all() for read in flow.writes[test].reads)
        ]

    def is_sound_choice(self, test: int, roots: dict[PairStep, int]) -> bool:
        """Does this test always say that α is past one end of its line, or that one α is free?"""
        agreed = np.ones(5, bool)
        for step, root in roots.items():
            parts, free = step.parts(self.rows), self.rows.free(step.after, 0)
            best, low, high = parts["unclipped"], parts["L"], parts["H"]
            truths = np.array(
                [best < low, best > high, free[step.i], free[step.j], free[[step.i, step.j]].any()]
            )
            for each in self.choosers(root, step):
                if self.flow.key(each) == self.flow.key(test):
                    agreed &= truths == self.flow.values[each][0]
        return bool(
            agreed[:2].any()
            if test < self.step.times[-1] and roots[self.step] in self.step.times
            else agreed[2:].any()
        )
