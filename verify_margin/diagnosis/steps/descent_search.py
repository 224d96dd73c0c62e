"""Find the statement behind a wrong step of descent, or of a perceptron.

Each method returns the times of the suspects, likeliest first.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from .flow import NOTHING, Flow, among
from .pushes import Pushes
from .walk import Walk


def parallel(u: Array, v: Array) -> float:
    """1 or −1 if the vectors are parallel or opposite, and otherwise 0."""
    cosine = u @ v / np.sqrt((u @ u) * (v @ v))
    return float(np.sign(cosine)) if abs(cosine) > 1 - 1e-12 else 0.0


def store(flow: Flow, walk: Walk, k: int) -> int:
    """The write that gave w its direction after step k. Later ones only moved b, or scaled w."""
    last = flow.origin(walk.stored[k + 1])
    times = [time for time in flow.history[flow.writes[last].variable] if walk.starts[k] <= time <= last]
    states = vectors(flow, walk, k, [time for time in times if flow.writes[time].kind == "assignment"])
    turned = (time for time, w in states.items() if parallel(w, walk.w[k + 1]) > 0 and (w != walk.w[k]).any())
    return flow.origin(next(turned, last))


def vectors(flow: Flow, walk: Walk, k: int, times: list[int]) -> dict[int, Array]:
    """Those of these writes that are shaped like w, without the entry that stands for b."""
    w, stored = walk.w[k + 1], flow.values[walk.stored[k + 1]]
    part = slice(1, None) if np.array_equal(stored[1:], w) else slice(w.size)
    found = {time: flow.values[time] for time in times if flow.values[time].size in (w.size, stored.size)}
    return {time: value if value.size == w.size else value[part] for time, value in found.items()}


def is_comparison(flow: Flow, time: int) -> bool:
    code = flow.code(time)
    return flow.is_whole(time) or "<" in code or ">" in code or "sign(" in code


@dataclass(frozen=True)
class Search:
    flow: Flow
    walk: Walk
    pushes: Pushes
    limit: float

    def made(self, k: int, root: int | None = None, guards: bool = False) -> list[int]:
        """The writes of step k that went into the new w, or into `root`; of a running sum, only the last."""
        flow, since = self.flow, self.walk.starts[k]
        used = flow.sources([root or store(flow, self.walk, k)], since, guards)
        own = [time for time in used if time >= since and flow.writes[time].kind != "argument"]
        return sorted({flow.key(time): time for time in own}.values())

    def margin(self) -> list[int] | None:
        """On the way from a score to a push: the first number that is no true one, or else the decision.

        None if the score uses a number that was not followed: then our margins may not be the solver's.
        """
        flow, walk, looks = self.flow, self.walk, set(self.walk.looks)
        steps = np.flatnonzero(self.pushes.certain & self.pushes.p.any(axis=1))
        decisions: list[int] = []
        for k in steps[:: max(1, len(steps) // 8)][::-1]:
            used = flow.sources([store(flow, walk, k)], walk.starts[k], guards=True)
            scored = flow.consequences(
                (time for time in used if time in looks and time >= walk.starts[k]), used
            )
            way = [time for time in self.made(k, guards=True) if time in scored and not flow.handed_on(time)]
            first = min((time for time in way if time in looks), default=0)
            way = [time for time in way if time >= first and not flow.is_loop_variable(time)]
            way = [time for time in way if not vectors(flow, walk, k, [time]) or is_comparison(flow, time)]
            scores = walk.rows @ walk.w[k]
            for n, time in enumerate(way):
                if self.reads_unknown(k, time, way):
                    return None
                if is_comparison(flow, time):
                    decisions = decisions or way[n:]
                    break
                awaits_b = any(
                    sign in flow.code(then) for then in way[n + 1 : n + 2] for sign in ("+", " - ")
                )
                true = [scores + walk.b[k], 1 - walk.margins[k], *[scores] * awaits_b]
                if not any(among(flow.values[time], np.append(each, 0)).all() for each in true):
                    return [time]
        if len(decisions) > 1 and self.is_right_decision(decisions[0]):
            return [time for time in decisions[1:] if flow.writes[time].kind == "test"][:1] + decisions[1:2]
        return decisions[:1]

    def idle_update(self, decided: int | None) -> list[int]:
        """The write to w that this decision let run, if it left w as it was. Then the decision was right."""
        flow, variable = self.flow, self.flow.writes[self.flow.origin(self.walk.stored[-1])].variable
        after = [time for time in flow.history[variable] if decided and time > decided][:1]
        return [
            time for time in after if decided in flow.writes[time].guards and not flow.changes(time).any()
        ]

    def reads_unknown(self, k: int, score: int, way: list[int]) -> bool:
        """Does this write use a number from off the way that varies, and is not data, w, b or w·x?"""
        flow, walk = self.flow, self.walk
        known = np.r_[0, 1, walk.b[k], walk.w[k], walk.rows.ravel(), walk.rows @ walk.w[k]]
        return any(
            not flow.is_whole(time) and not among(flow.values[time], known).all() and flow.varies(time)
            for time in flow.numbers(flow.inputs(score))
            if flow.origin(time) not in way
        )

    def is_right_decision(self, first: int) -> bool:
        """Does this statement always give the sign of f(x), or always whether a row should push?"""
        flow, walk, agrees = self.flow, self.walk, []
        times = [time for time in flow.history[flow.key(first)[1]] if flow.key(time) == flow.key(first)]
        for time in [time for time in times if walk.starts[1] <= time <= walk.looks[-1]][:200]:
            k = int(np.searchsorted(walk.starts, time, "right")) - 1
            f, said = walk.rows @ walk.w[k] + walk.b[k], flow.values[time] > 0
            used = [flow.values[each] for each in flow.sources([time], walk.starts[k], hops=3)]
            small = np.concatenate(
                [each for each in used if each.size <= walk.rows.shape[1] + 1] or [NOTHING]
            )
            rows = among(f, small) | among(walk.rows[:, 0], small, 0) | (said.size == f.size)
            if rows.sum() == said.size:
                pushes = (walk.y * f <= self.limit)[rows]
                agrees.append([(said == (f[rows] > 0)).all(), (said == pushes).all()])
        return bool(agrees and np.all(agrees, axis=0).any())

    def update(self, k: int, rule: str) -> list[int]:
        """The first vector that holds the wrong move, or the statement that applied it."""
        flow, walk, s, p = self.flow, self.walk, self.pushes.s, self.pushes.p
        move, last, sure = walk.w[k + 1] - walk.w[k], store(flow, walk, k), self.pushes.certain
        made = vectors(flow, walk, k, [time for time in self.made(k) if flow.origin(time) == time != last])
        made = {time: v for time, v in made.items() if not among(v, walk.pushes, 0).all()}
        whole, pushed, shrunk = (
            [time for time, v in made.items() if parallel(v, way)]
            for way in (move, (p[k] * walk.y) @ walk.pushes, walk.w[k])
        )
        if self.forgets(k, last):
            return [last]
        if rule == "no shrink":
            gradients = [time for time in whole if parallel(made[time], move) < 0]
            return [*(shrunk + gradients)[-1:], last]
        if rule in ("drift", "uneven"):
            return [*(whole + shrunk)[:1], last]
        if (p[sure] > 0).any() and rule == "growth":
            return [*(shrunk + whole)[:1], last]
        if (p[sure] > 0).any():  # only some rows push backwards, so a label is missing
            first = [*pushed, *whole, last][0]
            return [*self.unlabelled(k, first), first]
        usual = -1 if self.limit or np.count_nonzero(p[k]) > 1 else 1  # a gradient is subtracted
        if (s[sure] < 0).any() or (
            whole and not (s[sure] > 0).any() and parallel(made[whole[-1]], move) != usual
        ):
            return [last, *whole[:1]]
        first = [*(time for time in whole if time not in pushed), *whole, last][0]
        return [*self.backward_error(k, first), first, *pushed[:1]]

    def forgets(self, k: int, time: int) -> bool:
        """Is the new w just a rate times one vector that is not the old w, as with = for +=?"""
        flow, reads = self.flow, self.flow.writes[time].reads
        others = [each for each in reads if flow.values[each].size > 1 or not flow.is_setting(each)]
        found = vectors(flow, self.walk, k, others).values()
        is_old = any(not v.any() or parallel(v, self.walk.w[k]) for v in found)
        return len(others) == len(found) == 1 and not is_old

    def factors(self, k: int, time: int) -> list[int]:
        """The numbers, computed in step k, by which this write scales the rows."""
        flow, made = self.flow, [each for each in self.made(k, time) if each != time]
        made = [each for each in made if each not in vectors(flow, self.walk, k, made)]
        return [each for each in made if flow.values[each].any() and flow.copied(each) is None]

    def unlabelled(self, k: int, time: int) -> list[int]:
        """The factor that should have brought in the label, unless this write reads one itself."""
        flow, sizes = self.flow, self.pushes.p[k][self.pushes.p[k] != 0]
        if any(flow.is_labels(read) for read in flow.writes[time].reads):
            return []
        return [each for each in self.factors(k, time) if among(sizes, flow.values[each]).all()][:1]

    def backward_error(self, k: int, time: int) -> list[int]:
        """If b goes backwards too: the difference of a label and an output, taken the wrong way round."""
        flow, walk, asked = self.flow, self.walk, self.pushes.p[k] @ self.walk.y
        if (walk.b[k + 1] - walk.b[k]) * asked <= 0:
            return []
        against = [each for each in self.factors(k, time) if flow.values[each].sum() * asked > 0]
        return [each for each in against if "-" in flow.code(each) and not is_comparison(flow, each)][:1]

    def is_scored(self, k: int) -> bool:
        used = self.flow.sources([store(self.flow, self.walk, k)], self.walk.starts[k], guards=True)
        return not set(self.walk.looks).isdisjoint(used)

    def unscored(self, k: int) -> list[int]:
        """The push does not depend on any score: the test or the factor that should."""
        last = store(self.flow, self.walk, k)
        return [*self.flow.writes[last].guards[-1:], *self.unlabelled(k, last)][:1]

    def radius(self, k: int) -> list[int]:
        return [
            time
            for time in self.made(k, self.walk.stored[k + 1], guards=True)
            if "sqrt" in self.flow.code(time)
        ][:1]

    def intercept(self, k: int) -> list[int]:
        """The statement that moved b, or the gradient that it applied."""
        flow, walk, since = self.flow, self.walk, self.walk.starts[k]
        if not walk.b_variable:
            edits = [
                time for time in self.made(k, walk.stored[k + 1]) if flow.values[time].size > walk.w.shape[1]
            ]
            return [time for time in edits if flow.changes(time).sum() == 1][:1]
        time = flow.last(walk.b_variable, walk.starts[k + 1]) or 0
        if time < since:
            return []
        last = time if flow.origin(time) < since else flow.origin(time)
        moved = flow.values[time][0] - flow.number(walk.b_variable, since)
        shared = self.made(k)
        own = [each for each in self.made(k, last) if each not in shared and each != last]
        own = [each for each in own if flow.values[each].size == 1 and flow.handed_on(each) not in own]
        if not own:
            return [last]
        ways = [parallel(v, walk.w[k + 1] - walk.w[k]) for v in vectors(flow, walk, k, shared[:-1]).values()]
        usual = next((way for way in reversed(ways) if way), -1.0 if self.limit else 1.0)  # as w's is applied
        return [own[0], last] if moved * flow.values[own[-1]][0] * usual >= 0 else [last, own[0]]
