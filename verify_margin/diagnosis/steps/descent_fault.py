"""Say what a wrong step of descent or of a perceptron broke, and find the statement that computed it."""

import re
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from .flow import Flow, among
from .pushes import Pushes
from .walk import Walk
from .watched import Learner, WrongStep

SVM_STEP = "Set w to w − rate·(λw − Σyx), summing only over rows with y·f(x) < 1, and keep λ fixed and positive."
WORDS = {  # for each rule: the rule itself, the values, and the fix
    "direction": (
        "A row pushes w along y·x.",
        "row {row} adds {push:.4g}·y·x to w, where the factor should be positive",
        "Add rate·y·x to w, with y = ±1. A gradient holds −y·x, and is subtracted.",
    ),
    "needless": (
        "Only rows with y·f(x) {test} push w.",
        "row {row} pushes w though y·f(x) is {margin:.4g}",
        "Push exactly when y·f(x) {test}, with y = ±1 and the same f(x) as the prediction uses.",
    ),
    "missed": (
        "Every row with y·f(x) {test} pushes w when its turn comes.",
        "row {row} does not push w though y·f(x) is {margin:.4g}",
        "Push exactly when y·f(x) {test}, with y = ±1 and the same f(x) as the prediction uses.",
    ),
    "b": (
        "b moves with Σy over the rows that push.",
        "b in f = w·x + b moves by {moved:.4g} where Σy over the rows that push is {asked:.4g}",
        "Add rate·y to b for each row that pushes, and for no other. Subtract it if f = w·x − b.",
    ),
    "growth": ("The regulariser shrinks w.", "w is multiplied by {keep:.8g}, which should be below 1", SVM_STEP),
    "no shrink": (
        "The regulariser shrinks w at every step, whether or not a row pushes.",
        "w is multiplied by 1, which should be below 1",
        SVM_STEP,
    ),
    "uneven": (
        "The regulariser shrinks w alike whether or not a row pushes.",
        "w shrinks by {seen:.4g} of itself, and by {expected:.4g} in the step beside it, where no row pushes",
        SVM_STEP,
    ),
    "drift": (
        "The push and the shrink keep one proportion, which sets C.",
        "the push is {seen:.4g} times the shrink, where at first it was {expected:.4g} times",
        SVM_STEP + " Divide the sum by the size of the batch, if at all.",
    ),
    "radius": (
        "A projection leaves the optimum within reach.",
        "‖w‖ is held to {seen:.4g} where 1/√λ is {expected:.4g}",
        "Project onto the ball of radius 1/√λ, or not at all.",
    ),
}


@dataclass(frozen=True)
class Fault:
    rule: str
    step: int  # from 0
    row: int | None = None  # for "uneven", the other step
    time: int | None = None  # of the decision about the row
    seen: float = 0
    expected: float = 0


def explain(flow: Flow, walk: Walk, pushes: Pushes, fault: Fault, kind: Learner) -> WrongStep:
    k = min(fault.step, len(pushes.p) - 1)
    row = fault.row if fault.rule in ("needless", "missed") else int(pushes.p[k].argmin())
    assert row is not None
    numbers = vars(fault) | {
        "row": row,
        "test": "< 1" if kind == "svm" else "≤ 0",
        "push": pushes.p[k, row],
        "margin": walk.y[row] * (walk.rows[row] @ walk.w[fault.step] + walk.b[fault.step]),
        "moved": walk.b[k + 1] - walk.b[k],
        "asked": np.sign(pushes.p[k]) @ walk.y,
        "keep": 1 - pushes.s[k],
    }
    rule, values, fix = (text.format(**numbers) for text in WORDS[fault.rule])
    search = Search(flow, walk, pushes, kind)
    if fault.rule in ("needless", "missed"):
        suspects = search.margin() or (search.factor(k, search.store(k), labelled=False) or [search.store(k)] if fault.rule == "needless" else [])
    elif fault.rule == "b":
        suspects = search.intercept(k)
    elif fault.rule == "uneven":
        suspects = search.uneven(k, fault.row or 0)
    elif fault.rule == "radius":
        suspects = search.radius(k)
    else:
        suspects = [fault.time] if fault.time else search.update(k, fault.rule)
    return WrongStep(fault.step + 1, rule, f"At step {fault.step + 1}, {values}.", fix, flow.locations(suspects))


def explain_stray(flow: Flow, walk: Walk, k: int) -> WrongStep | None:
    """A step that is no sum of rows. That is no fault where a method scales or clips each entry on purpose."""
    basis, since = np.r_[walk.pushes, walk.w[k : k + 1]].T, walk.starts[k]
    search = Search(flow, walk, Pushes(*[np.zeros(0)] * 4), "svm")
    used = [(time, v) for time in flow.sources([search.store(k)], since) if (v := search.part(time, k)) is not None]
    kept = [time for time, v in used if time < since and not np.array_equal(v, walk.w[k]) and not among(v, basis, 0).all()]
    if kept or any(re.search("clip|sqrt|random|solve|inv", flow.code(time)) for time, v in used if time >= since):
        return None
    outside = [time for time, v in used if np.linalg.norm(v - basis @ np.linalg.lstsq(basis, v)[0]) > 1e-3 * np.linalg.norm(v)]
    rule, _, fix = WORDS["direction"]
    values = f"At step {k + 1}, the change in w is no sum of multiples of w and of the rows."
    return WrongStep(k + 1, rule, values, fix, flow.locations(outside[:1]))


def _parallel(u: Array, v: Array) -> float:
    """1 or −1 if the vectors are parallel or opposite, and otherwise 0."""
    cosine = u @ v / np.sqrt((u @ u) * (v @ v))
    return float(np.sign(cosine)) if abs(cosine) > 1 - 1e-12 else 0.0


@dataclass(frozen=True)
class Search:
    flow: Flow
    walk: Walk
    pushes: Pushes
    kind: Learner

    def store(self, k: int) -> int:
        """The write that computed the w which step k left."""
        return self.flow.origin(self.walk.stored[k + 1], np.abs(self.walk.w[k + 1]) if self.walk.dual else self.walk.w[k + 1])

    def made(self, k: int, root: int | None = None, guards: bool = False) -> list[int]:
        """The writes of step k that went into the new w, or into `root`; of a running sum, only the last."""
        flow, since = self.flow, self.walk.starts[k]
        used = flow.sources([root or self.store(k)], since, guards)
        last = {flow.key(time): time for time in used if time >= since and flow.writes[time].kind != "argument"}
        return sorted(last.values())

    def part(self, time: int, k: int) -> Array | None:
        """The entries of a write that stand for w, if it is a vector like w."""
        value, w, stored = self.flow.values[time], self.walk.w[k + 1], self.flow.values[self.walk.stored[k + 1]]
        if value.size == w.size:
            return value
        return None if value.size != stored.size else value[1:] if (stored[1:] == w).all() else value[:-1]

    def pushing(self) -> list[int]:
        return [int(k) for k in np.flatnonzero(self.pushes.certain & self.pushes.p.any(axis=1))]

    def margin(self) -> list[int]:
        """On the way from the score to the decision: the first number that is no true one, or the comparison."""
        flow, walk, steps = self.flow, self.walk, self.pushing()
        looks, suspects = set(walk.looks), []
        for k in steps[:: max(1, len(steps) // 8)][::-1]:
            scores = walk.rows @ walk.w[k]
            true = [scores, scores + walk.b[k], 1 - walk.margins[k]]
            scored, decision = set(), None
            for time in flow.sources([self.store(k)], walk.starts[k], guards=True):
                write, value = flow.writes[time], flow.values[time]
                if time >= walk.starts[k] and (time in looks or scored.intersection(write.reads)):
                    scored.add(time)
            ends = sorted({flow.key(time): time for time in sorted(scored)}.values())
            for time in ends:
                value = flow.values[time]
                if flow.writes[time].kind == "argument":
                    continue
                if flow.is_whole(time) or among(value, [0, 1]).all() or "<" in flow.code(time) or ">" in flow.code(time):
                    decision = time
                    break
                pools = true[1:] if self.adds_b(time) else true
                if not any(among(value, np.append(pool, 0)).all() for pool in pools):
                    return [time]
            if decision is not None:
                suspects = suspects or self.decision(k, ends, decision)
        return suspects

    def adds_b(self, time: int) -> bool:
        """Is this score compared or labelled next, with no b added to it on the way?"""
        flow = self.flow
        users = [each for each in range(time + 1, min(time + 30, len(flow.writes))) if time in flow.writes[each].reads]
        if any(flow.key(each) == flow.key(time) or flow.copied(each) == time for each in users):
            return False
        return bool(users) and not any("+" in flow.code(each) or " - " in flow.code(each) for each in users)

    def decision(self, k: int, ends: list[int], first: int) -> list[int]:
        """The first decision, unless it is right at every step and a later one undoes it."""
        flow, walk = self.flow, self.walk
        later = [time for time in ends if time > first and flow.writes[time].kind != "argument"]
        later = [time for time in later if flow.copied(time) is None and self.part(time, k) is None]
        if later and self.is_right_decision(first):
            tests = [time for time in later if flow.writes[time].kind == "test"]
            return [*(tests or later)[:1], *later[:1]]
        return [first]

    def is_right_decision(self, first: int) -> bool:
        """Does a write of labels or of a mask always follow the sign of f(x), or the margin?"""
        flow, walk = self.flow, self.walk
        limit, agree = float(self.kind == "svm"), set()
        for time in [each for each in flow.history[flow.key(first)[1]] if flow.key(each) == flow.key(first)][:200]:
            k = int(np.searchsorted(walk.starts, time, "right")) - 1
            f, value = walk.rows @ walk.w[k] + walk.b[k], flow.values[time]
            if time > walk.looks[-1] or not f.any():
                continue
            if value.size == len(f):
                rows = np.arange(len(f))
            else:
                used = np.concatenate([flow.values[each] for each in flow.sources([time], walk.starts[k], hops=3) if flow.values[each].size <= walk.rows.shape[1] + 1])
                rows = np.flatnonzero(among(f, used) | among(walk.rows, used, 0).reshape(walk.rows.shape).all(axis=1))
                if len(rows) != 1 or value.size != 1:
                    continue
            agree.add((((value > 0) == (f[rows] > 0)).all(), ((value > 0) == (walk.y[rows] * f[rows] < limit)).all()))
        return bool(agree) and bool(np.array(list(agree)).all(axis=0).any())

    def update(self, k: int, rule: str) -> list[int]:
        """The first vector that holds the whole wrong move, or the statement that applied it."""
        flow, walk, pushes = self.flow, self.walk, self.pushes
        move, push = walk.w[k + 1] - walk.w[k], (pushes.p[k] * walk.y) @ walk.pushes
        vectors = {time: part for time in self.made(k) if (part := self.part(time, k)) is not None}
        vectors = {time: v for time, v in vectors.items() if flow.origin(time) == time and not among(v, walk.pushes, 0).all()}
        whole = [time for time, v in vectors.items() if _parallel(v, move) and not np.array_equal(v, walk.w[k + 1])]
        applied = [time for time in vectors if time not in whole and not _parallel(vectors[time], push)]
        shrunk = [time for time in applied if _parallel(vectors[time], walk.w[k])]
        store = self.store(k)
        sure = pushes.certain
        backwards = not (pushes.p[sure] > 0).any() and rule in ("direction", "growth")
        if rule == "no shrink":
            return [*whole[-1:], store]
        if rule == "growth" and not backwards:
            return [*shrunk[:1], *whole[:1], store] if pushes.p[k].any() or not whole else [whole[0], store]
        pushed = [time for time, v in vectors.items() if _parallel(v, push) and time != store]
        if rule == "direction" and not backwards:
            first = (pushed or whole or [store])[0]
            return [*self.factor(k, first, labelled=False), first]
        if backwards and (pushes.s[sure] < 0).any():
            return [store]
        if backwards and not (pushes.s[sure] > 0).any() and whole:
            usual = -1 if self.kind == "svm" or (pushes.p[k] != 0).sum() > 1 else 1  # gradients are subtracted
            if _parallel(vectors[whole[-1]], move) != usual:
                return [store, whole[0]]
        first = ([time for time in whole if time not in pushed] or whole or [store])[0]
        shared = self.factor(k, first, labelled=True) if backwards else []
        return [*shared, first, *pushed[:1]]

    def factor(self, k: int, time: int, labelled: bool) -> list[int]:
        """The number by which this write scales the rows, if the fault came in with it."""
        flow, walk = self.flow, self.walk
        used = [each for each in self.made(k, time) if each != time and self.part(each, k) is None]
        factors = [each for each in used if flow.writes[each].kind != "test" and flow.values[each].any()]
        factors = [each for each in factors if flow.copied(each) is None or len(flow.writes[each].reads) > 2]
        if labelled:  # b goes backwards too, so the fault lies in what they share
            asked = self.pushes.p[k] @ walk.y
            against = [each for each in factors if flow.values[each].size == 1 and flow.values[each][0] * asked > 0]
            against = [each for each in against if any(among(flow.values[r], [0, 1]).all() and flow.values[r].size for r in flow.writes[each].reads) and "-" in flow.code(each)]
            return against[:1] if (walk.b[k + 1] - walk.b[k]) * asked > 0 else []
        has_label = any(among(flow.values[read], [1]).all() and flow.values[read].size for read in flow.writes[time].reads)
        sized = [each for each in factors if among(self.pushes.p[k][self.pushes.p[k] != 0], flow.values[each]).all()]
        return [] if has_label else [each for each in sized if len(flow.writes[each].reads) > 1][:1]

    def uneven(self, busy: int, idle: int) -> list[int]:
        """What only one kind of step runs. The side whose shrink is no fixed share of the push comes first."""
        flow, pushes = self.flow, self.pushes
        sides = [self.update(k, "uneven")[:1] for k in (idle, busy)]
        return [*sides[1], *sides[0]] if not pushes.s[busy] else [*sides[0], *sides[1]]

    def radius(self, k: int) -> list[int]:
        used = self.made(k, guards=True)
        return [time for time in used if "sqrt" in self.flow.code(time) or "0.5" in self.flow.code(time)][-1:]

    def intercept(self, k: int) -> list[int]:
        """The statement that moved b, or the gradient that it applied."""
        flow, walk = self.flow, self.walk
        if not walk.b_variable:
            made = [time for time in self.made(k) if flow.values[time].size > walk.w.shape[1]]
            edits = [time for time in made if flow.changes(time).sum() == 1]
            return [flow.origin(edits[0])] if edits else []
        time = flow.last(walk.b_variable, walk.starts[k + 1])
        if time is None or time < walk.starts[k]:
            return []
        store, moved = flow.origin(time), flow.values[time][0] - flow.number(walk.b_variable, walk.starts[k])
        shared = set(flow.sources([walk.stored[k + 1]], walk.starts[k]))
        own = [each for each in self.made(k, store) if each not in shared and each != store]
        own = [each for each in own if flow.values[each].size == 1 and flow.copied(each) in (None, *shared) and flow.writes[each].reads]
        own = [each for each in own if flow.writes[each].kind != "test" and (flow.copied(each) is None or "-" in flow.code(each) or "=" in flow.code(each))]
        if not own:
            return [store]
        move = walk.w[k + 1] - walk.w[k]
        ways = [_parallel(v, move) for each in self.made(k) if (v := self.part(each, k)) is not None and not np.array_equal(v, walk.w[k + 1])]
        usual = next((way for way in reversed(ways) if way), -1.0 if self.kind == "svm" else 1.0)
        return [own[0], store] if moved * flow.values[own[-1]][0] * usual >= 0 else [store, own[0]]
