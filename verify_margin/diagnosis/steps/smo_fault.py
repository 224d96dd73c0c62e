"""Follow a wrong SMO step back to the statement that computed the wrong quantity.

A statement is sound if, at every step, it gives the same one of the step's true quantities. The fault lies
with the last unsound statement on the way back: all that it read was sound.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from .flow import Flow, among
from .pairs import PairStep, Rows, last_write
from .watched import WrongStep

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


@dataclass(frozen=True)
class Threshold:
    """The variable that holds b, if there is one: f = Σαyk + sign·b."""

    variable: str | None
    sign: int

    def set_by(self, flow: Flow, steps: list[PairStep], k: int) -> int | None:
        """The write that gave b its value for step k. Some solvers store b before α."""
        times = flow.history[self.variable] if self.variable else []
        times = [time for time in times[1:] if time < flow.cut and flow.writes[time].kind == "assignment"]
        if times and times[0] < steps[0].times[-1] and flow.values[times[0]].any():
            start, end = steps[k].since, steps[k].times[-1]
        else:
            start, end = steps[k].times[0], steps[k + 1].times[0] if k + 1 < len(steps) else flow.cut
        following = times[bisect_left(times, start) : bisect_left(times, end)]
        return next((time for time in following if flow.values[time].any()), following[0] if following else None)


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
    step, search = steps[k], Search(flow, rows, steps, k, b)
    row = step.misses(rows)[0]
    path = search.path(last_write(flow, step, row))
    name, seen = f"α[{row}]", step.after[row]
    finding = search.finding(path) or ("j" if row == step.j else "i", name, seen, step.expected(rows)[row])
    return _report(flow, k, finding, search.suspects(path))


def wrong_b(flow: Flow, rows: Rows, steps: list[PairStep], k: int, b: Threshold) -> WrongStep:
    step, search, time = steps[k], Search(flow, rows, steps, k, b), b.set_by(flow, steps, k)
    assert time is not None
    r, free = rows.residuals(step.after)[[step.i, step.j]], rows.free(step.after, 1e-9)[[step.i, step.j]]
    path = search.path(time)
    expected = b.sign * (r[free] if free.any() else r).mean()
    finding = "b", flow.writes[time].name, flow.values[time][0], expected
    return _report(flow, k, search.cache_finding(path) or finding, search.suspects(path))


Finding = tuple[str, str, float, float]  # the quantity, its name in the source, its value and its true value


def _report(flow: Flow, k: int, finding: Finding, suspects: list[int]) -> WrongStep:
    quantity, name, seen, expected = finding
    meaning, rule, fix = ADVICE[quantity]
    values = f"At step {k + 1}, {name} is {seen:.4g} where {meaning} is {expected:.4g}."
    return WrongStep(k + 1, rule, values, fix, flow.locations(suspects))


class Search:
    """Which statements are sound, judged on the steps around step k."""

    def __init__(self, flow: Flow, rows: Rows, steps: list[PairStep], k: int, b: Threshold) -> None:
        self.flow, self.rows, self.steps, self.step, self.b = flow, rows, steps, steps[k], b
        self.ends = [step.times[-1] for step in steps]
        self.pools: dict[tuple[int, float, float], dict[str, Array]] = {}
        self.seen: dict[tuple[int, str], list[set[str]]] = defaultdict(list)
        for each in range(max(0, k - 12), min(k + 8, len(steps))):
            roots = [*steps[each].times, *filter(None, [b.set_by(flow, steps, each)])]
            front, done = set(roots), set()
            while front:
                done |= front
                front = {read for time in front if time > steps[each].since for read in flow.inputs(time)} - done
            for time in done:
                if time > steps[each].since:
                    self.seen[flow.key(time)].append(self.matches(time))

    def quantities(self, time: int) -> dict[str, Array]:
        """The true quantities, up to sign, of the steps on either side of this time."""
        flow, rows, k = self.flow, self.rows, min(bisect_left(self.ends, time), len(self.ends) - 1)
        later = [each for each in flow.history[self.b.variable or ""] if each > time]
        b = [self.b.sign * flow.number(self.b.variable, each) for each in (time, later[0] + 1 if later else time)]
        if (k, b[0], b[1]) not in self.pools:
            found = _of_state(rows, [self.steps[k].before, self.steps[k].after], np.array(b), bool(self.b.variable))
            for step in self.steps[max(0, k - 1) : k + 1]:
                for name, value in _of_step(rows, step).items():
                    found[name] = np.append(found.get(name, []), value)
            self.pools[k, b[0], b[1]] = found
        return self.pools[k, b[0], b[1]]

    def matches(self, time: int) -> set[str]:
        """The true quantities that this write could be."""
        flow = self.flow
        value = flow.values[time][flow.changes(time)]
        value = value[~among(value, [0, 1])] if flow.values[time].size > len(self.rows.y) else value
        found = {name for name, pool in self.quantities(time).items() if among(value, pool, 1e-5).all()}
        if flow.is_whole(time) and ((value >= 0) & (value <= max(self.rows.X.shape))).all():
            found.add("index")
        return found

    def is_sound(self, time: int) -> bool:
        flow, write = self.flow, self.flow.writes[time]
        state = flow.writes[self.step.times[0]].variable, self.b.variable
        if write.variable in state and time <= self.step.since or write.variable == self.b.variable:
            return True
        if all(flow.values[each].size <= 1 or each == time for each in flow.sources([time], hops=8)):
            return True  # a setting, or an input
        return write.value is None or bool(self.matches(time).intersection(*self.seen[flow.key(time)]))

    def path(self, time: int) -> list[int]:
        """From a wrong write back to the unsound one whose inputs are all sound."""
        flow, path = self.flow, [time]
        while True:
            inputs = flow.inputs(path[-1])
            source = flow.copied(path[-1]) if flow.values[path[-1]].size == 1 else None
            if source is not None and flow.values[source].size > 1:  # an entry of an array: its own last write
                entry = flow.values[source] == flow.values[path[-1]][0]
                edits = [each for each in flow.history[flow.writes[source].variable] if each <= source]
                inputs = [next(each for each in reversed(edits) if each == edits[0] or flow.values[each].size != len(entry) or flow.changes(each)[entry].any())]
            unsound = [each for each in inputs if not self.is_sound(each)]
            if not unsound:
                return path
            path.append(min(unsound, key=lambda each: (bool(self.matches(each)), each)))

    def stale(self, time: int) -> int | None:
        """The cache of errors that this write read, if it is out of date for the step's rows."""
        flow, pair = self.flow, [self.step.i, self.step.j]
        errors = self.quantities(time)["E"]
        inputs = [each for each in flow.inputs(time) if not flow.is_whole(each)]
        if any(flow.values[each].size == 1 and "E" in self.matches(each) for each in inputs):
            return None
        for each in inputs:
            value = flow.values[each]
            holds_errors = "E" in self.matches(each) and not among(value, [0, 1]).all()
            if value.size == len(self.rows.y) and holds_errors and not among(value[pair], errors, 1e-5).all():
                return each
        return None

    def suspects(self, path: list[int]) -> list[int]:
        flow, last = self.flow, path[-1]
        if (cache := self.stale(last)) is not None:
            return [cache, last]
        value = flow.values[last][flow.changes(last)]
        chain = flow.copies(last, value) if len(value) == 1 else [last]
        chosen = [each for each in chain if flow.writes[each].kind != "argument" and each > self.step.since]
        if len(chain) > 1 and (choices := self.choices(chosen or [last])):
            return choices
        found = self.matches(last)
        if flow.writes[last].guards and self.other_branch(last) and not found & {"L", "H"}:
            return [flow.writes[last].guards[-1], last]
        return [last]

    def choices(self, chain: list[int]) -> list[int]:
        """A sound value was passed on where another was due: the tests and the statement that chose it."""
        flow, parts = self.flow, self.step.parts(self.rows)
        own = set(flow.writes[chain[0]].guards) & set(flow.writes[self.step.times[0]].guards)
        for time in chain:
            tests = [each for each in flow.writes[time].guards if each > chain[-1] and flow.values[each].any()]
            tests = tests or [each for each in flow.writes[time].guards if each > chain[-1]]
            if tests and "unclipped" not in self.matches(time) and flow.writes[time].reads and (time != chain[0] or not own >= set(tests) or flow.writes[time].variable == self.b.variable):
                due = not parts["L"] <= parts["unclipped"] <= parts["H"] and self.step.misses(self.rows)
                return [time, tests[-1]] if due else [tests[-1], time]
        if "unclipped" in self.matches(chain[0]) and self.step.misses(self.rows):
            bound = "L" if parts["unclipped"] < parts["L"] else "H"
            tests = [
                time
                for time in range(chain[-1], self.step.times[-1])
                if flow.writes[time].kind == "test"
                and any(np.isin(flow.values[chain[0]], flow.values[read]).all() for read in flow.writes[time].reads)
                and any(among(flow.values[read], [parts[bound]]).all() for read in flow.writes[time].reads)
            ]
            return tests[:1]
        return []

    def other_branch(self, time: int) -> bool:
        """Are the bounds near this write those for the other pairing of the labels?"""
        flow, step, y = self.flow, self.step, self.rows.y.copy()
        y[step.i] *= -1
        parts = step.parts(Rows(self.rows.X, y, self.rows.K, self.rows.upper))
        guards = flow.writes[time].guards
        beside = [each for each in range(guards[-1] + 1, guards[-1] + 3) if flow.writes[each].guards == guards]
        values = [flow.values[each] for each in beside if flow.values[each].size == 1]
        return time in beside and bool(among([parts["L"], parts["H"]], values).all())

    def finding(self, path: list[int]) -> Finding | None:
        """The deepest number on the path that, in the place of one true quantity, gives the step seen."""
        flow, step, parts = self.flow, self.step, self.step.parts(self.rows)
        for time in reversed(path[1:]):
            if flow.values[time].size != 1:
                continue
            value, b = flow.values[time][0], self.b.sign * flow.number(self.b.variable, time)
            counts = Counter(name for found in self.seen[flow.key(time)] for name in found)
            trials = [("E", "Fi", value - b), ("E", "Fj", value - b), ("η", "η", abs(value))]
            trials += [] if value == step.after[step.j] and not counts["L"] + counts["H"] else [("L", "L", value), ("H", "H", value)]
            for quantity, part, used in sorted(trials, key=lambda trial: -counts[trial[0]]):
                p = parts | {part: used}
                best = step.before[step.j] + self.rows.y[step.j] * (p["Fi"] - p["Fj"]) / np.float64(p["η"])
                if among([min(max(best, p["L"]), p["H"])], [step.after[step.j]]).all() and not step.after[step.j] == step.expected(self.rows)[step.j]:
                    if counts["unclipped"] + counts["α"] <= counts[quantity] or quantity in "Eη":
                        return quantity, flow.writes[time].name, value, parts[part] + b * (quantity == "E")
        return self.cache_finding(path)

    def cache_finding(self, path: list[int]) -> Finding | None:
        """An error on the path that is not the true one."""
        flow, pair = self.flow, [self.step.i, self.step.j]
        for time in filter(None, [*path[1:], self.stale(path[-1])]):
            value, b = flow.values[time], self.b.sign * flow.number(self.b.variable, self.step.times[0])
            errors = b - self.rows.residuals(self.step.before)[pair]
            if value.size == len(self.rows.y) and flow.writes[time].variable != flow.writes[self.step.times[0]].variable:
                if any("E" in self.matches(each) for each in flow.history[flow.writes[time].variable][:2]):
                    k = int(np.argmax(np.abs(value[pair] - errors)))
                    return "E", f"{flow.writes[time].name}[{pair[k]}]", value[pair[k]], errors[k]
        return None


def _of_state(rows: Rows, alphas: list[Array], b: Array, has_b: bool) -> dict[str, Array]:
    alpha, X, K = np.array(alphas), rows.X, rows.K
    sums = (alpha * rows.y) @ K
    distances = ((X[:, None] - X) ** 2).sum(axis=2)
    return {
        "1": np.ones(1),
        "C": rows.upper,
        "x": X,
        "k": K,
        "2k": 2 * K,
        "x·z": X @ X.T,
        "‖x − z‖": np.append(distances, np.sqrt(distances)),
        "‖x‖": np.append((X**2).sum(axis=1), np.linalg.norm(X, axis=1)),
        "x − z": X[:, None] - X,
        "every η": K.diagonal() + K.diagonal()[:, None] - 2 * K,
        "old α": alpha[0],
        "C − α": rows.upper - alpha[0],
        "w": (alpha * rows.y) @ X,
        "αx": alpha[:, :, None] * X,
        "αk": alpha[:, :, None] * K,
        "Σαyk": sums,
        "f": sums + b[:, None, None],
        "E": sums + b[:, None, None] * has_b - rows.y,
        "b": np.append(b, b[1] - b[0]),
    }


def _of_step(rows: Rows, step: PairStep) -> dict[str, Array]:
    parts, pair, alpha = step.parts(rows), [step.i, step.j], step.expected(rows)
    moves = (rows.y * (alpha - step.before))[pair]
    r, old = rows.residuals(alpha)[pair], step.before[pair]
    both = np.array([old.sum(), old[0] - old[1]])
    free_move = parts["unclipped"] - old[1]
    found = {name: parts[name] for name in ("η", "L", "H", "unclipped")} | {
        "unclipped partner": old[0] - rows.y[step.i] * rows.y[step.j] * free_move,
        "Eᵢ − Eⱼ": parts["Fi"] - parts["Fj"],
        "free move": free_move,
        "ends of the move": [parts["L"] - old[1], parts["H"] - old[1]],
        "αᵢ ± αⱼ": both,
        "αᵢ ± αⱼ ± C": both[:, None] + rows.upper[step.j] * np.array([1, -1]),
        "pair's α": old,
        "α": alpha[pair],
        "move": moves,
        "move·k": np.append(moves[:, None] * rows.K[pair], moves @ rows.K[pair]),
        "b₁, b₂": np.append(r, r.mean()),
    }
    return {name: np.asarray(value) for name, value in found.items()}
