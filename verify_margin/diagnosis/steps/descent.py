"""Watch sub-gradient descent and perceptrons.

A right step is w′ = (1 − s)w + cΣyx over rows whose margin is below 1, with s and c positive and c/s fixed,
and b moves with Σy. A perceptron's has s = 0, and only mistakes push.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...arrays import Array, Mask, dense
from ...problem import Intercept, Loss, Problem
from .descent_fault import Fault, explain, explain_stray
from .flow import Flow, among
from .perceptron import variant
from .pushes import Pushes, split, stray
from .visits import Visit, visits
from .walk import Walk, walks
from .watched import Learner, Method, Mode, Watched

METHODS: dict[Learner, Method] = {"svm": "sub-gradient", "perceptron": "perceptron"}
PATIENCE = 25  # a row drawn at random is missed for this many passes once in 10¹¹ times


def watch_descent(problem: Problem, flow: Flow, kind: Learner) -> Watched | None:
    X = dense(problem.X)
    if len(np.unique(np.abs(X))) < X.size / 2 or X.shape[1] < 2:
        return None  # among repeated numbers, one sum of rows passes for another
    primal = list(walks(problem, flow, dual=False)) if problem.is_linear else []
    found = [each for walk in primal for each in _descents(flow, walk, kind)]
    if not found and kind == "perceptron":
        found = [each for walk in walks(problem, flow, dual=True) for each in _descents(flow, walk, kind)]
    if not found and primal and None not in (steps := [stray(walk) for walk in primal]):
        wrong = explain_stray(flow, *max(zip(primal, steps), key=lambda each: each[1]))
        return wrong and Watched(METHODS[kind], wrong.number - 1, wrong)
    right = [each for each in found if not each.fault]
    if right:
        best = max(right, key=lambda each: (each.pushes.certain.sum(), each.walk.agrees))
        return best.watched(X) if best.is_explained() else None
    found = [each for each in found if each.walk.agrees and (not each.walk.dual or _has_kernel(flow, each.walk))]
    if not found:
        return None
    best = max(found, key=lambda each: (each.pushes.certain.mean() > 0.9, each.fault and each.fault.step, each.loss == "hinge"))
    assert best.fault
    if best.pushes.alien[: best.fault.step].any() or best.is_another_method():
        return None
    wrong = explain(flow, best.walk, best.pushes, best.fault, kind)
    return Watched(METHODS[kind], best.fault.step, wrong, dual_form=best.walk.dual)


def _descents(flow: Flow, walk: Walk, kind: Learner) -> Iterator["Descent"]:
    limit = float(kind == "svm")
    below = walk.margins < limit + 1e-9
    losses: dict[Loss, Array] = {"hinge": below * 1.0, "squared_hinge": below * np.abs(1 - walk.margins)}
    for loss in losses if kind == "svm" else list(losses)[:1]:
        pushes = split(walk, losses[loss], kind == "svm") if len(walk.w) > 1 else None
        if pushes and pushes.certain.any() and pushes.alien.mean() < 0.1:
            yield Descent(flow, walk, pushes, losses[loss], loss, limit)


def _has_kernel(flow: Flow, walk: Walk) -> bool:
    """Does a solver in dual form score with the problem's own kernel?"""
    K = walk.rows[~np.eye(len(walk.y), dtype=bool)]
    used = flow.sources(walk.looks[-1:], walk.starts[-1] - 50, hops=3)
    return any(among(flow.values[time], K).any() for time in used)


@dataclass(frozen=True)
class Descent:
    """One reading of a run, and the rules that it breaks."""

    flow: Flow
    walk: Walk
    pushes: Pushes
    pull: Array
    loss: Loss
    limit: float  # rows push below this margin: 1, or 0 in a perceptron

    @cached_property
    def fault(self) -> Fault | None:
        s, p, sure = self.pushes.s, self.pushes.p, self.pushes.certain
        faults = [
            *self.first("direction", sure & (p < 0).any(axis=1)),
            *self.first("growth", sure & (s < 0)),
            *self.margin_faults(self.walk.margins),
            *self.first("b", self.intercept[1]),
        ]
        return min(faults, key=lambda fault: fault.step, default=None) or next(self.shrink_faults(), None)

    def first(self, rule: str, broken: Mask, seen: float = 0, expected: float = 0) -> list[Fault]:
        return [Fault(rule, int(broken.argmax()), seen=seen, expected=expected)] if broken.any() else []

    @cached_property
    def visits(self) -> list[Visit]:
        return visits(self.flow, self.walk, self.pushes)

    @cached_property
    def width(self) -> int:
        return int((self.pushes.p[self.pushes.certain] != 0).sum(axis=1).max())

    def margin_faults(self, margins: Array) -> Iterator[Fault]:
        """A row that pushed though it was clear of the margin, and one that was not clear and did not."""
        pushed, sure = self.pushes.p != 0, self.pushes.certain
        for step, row in np.argwhere(sure[:, None] & pushed & (margins > self.limit + 1e-7))[:1]:
            yield Fault("needless", int(step), int(row))
        missed = (margins < self.limit - 1e-7) & ~pushed & sure[:, None]
        final = self.walk.y * (self.walk.rows @ self.walk.w[-1] + self.walk.b[-1]) < self.limit - 1e-7
        for visit, following in zip(self.visits, self.visits[1:], strict=False):
            idle = following.state == visit.state and following.row != visit.row and not self.limit
            if missed[visit.state, visit.row] if visit.state < len(missed) else idle and final[visit.row]:
                yield Fault("missed", visit.state, visit.row, visit.time)
                return
        if self.visits or (self.width == 1 and not self.limit):
            return  # a perceptron may always pick the first mistake
        waited = np.zeros(len(self.walk.y))
        for step in np.flatnonzero(sure | pushed.any(axis=1)):
            waited = (waited + 1) * missed[step]
            if waited.max() * max(self.width, 1) >= PATIENCE * len(waited):
                yield Fault("missed", int(step), int(waited.argmax()))
                return

    @cached_property
    def intercept(self) -> tuple[Intercept, Mask, float]:
        """How b is treated, the steps at which it moves against Σy, and the scaling of a penalised b."""
        b, s = self.walk.b, np.nan_to_num(self.pushes.s)
        sure, asked = self.pushes.certain, self.pushes.p @ self.walk.y
        asked[np.abs(asked) < 1e-7 * np.abs(self.pushes.p).max(axis=1)] = 0
        if not b.any():
            return "none", np.zeros(len(s), bool), 1.0
        terms = np.c_[asked, -s * b[:-1]][sure]
        rate, share = np.linalg.lstsq(terms, np.diff(b)[sure])[0]
        broken = []
        for penalty in (0, 1, max(share, 0)):
            moved = np.diff(b) + penalty * s * b[:-1]
            moved[np.abs(moved) < 1e-7 * np.abs(np.diff(b)) + 1e-10 * np.abs(b[1:])] = 0
            broken.append(sure & (np.sign(moved) != np.sign(asked)))
            if not broken[-1].any():
                return ("penalised" if penalty else "free"), broken[-1], float(np.sqrt(rate / penalty)) if penalty else 1.0
        return "free", min(broken, key=np.sum), 1.0

    @cached_property
    def projected(self) -> Mask:
        """The steps that end on a sphere which the walk never leaves, as Pegasos's projection does."""
        sizes = [(self.walk.w[1:] ** 2).sum(axis=1) + share * self.walk.b[1:] ** 2 for share in (0, 1)]
        return max((size >= size.max() * (1 - 1e-9) for size in sizes), key=np.sum)

    @cached_property
    def ratios(self) -> tuple[Array, Array]:
        """The steps that both shrink and push, and their weakest push over their shrink."""
        s, p = self.pushes.s, self.pushes.p
        steps = np.flatnonzero(self.pushes.certain & (s > 0) & p.any(axis=1) & ~self.projected)
        return steps, np.where(p > 0, p / self.pull, np.inf)[steps].min(axis=1) / s[steps]

    @cached_property
    def C(self) -> float | None:
        """c/s, for the share of the rows that a step draws. None if it does not stay the same."""
        steps, ratios = self.ratios
        if len(steps) < 3:
            return None
        unit, p = float(np.median(ratios[len(ratios) // 2 :])), self.pushes.p / np.maximum(self.pull, 1e-300)
        first = p[self.pushes.certain & (self.pull > 0).all(axis=1)]
        drawn = max([1, *(_draws(each) for each in first[:20])])
        if 1 < drawn != self.width or 1 < drawn < len(self.walk.y):  # a row may be drawn twice, a batch be short
            every = (p[steps] / self.pushes.s[steps, None])[p[steps] > 0]
            units = [ratios[len(ratios) // 2 :].min() / k for k in range(1, 33)]
            unit = next((u for u in units if np.mean(np.abs(every / u - np.round(every / u)) < 0.02) > 0.6), np.nan)
            steady = np.isfinite(unit) and np.ptp(np.log([part.min() for part in np.array_split(ratios, 2)])) < 1.2
        else:
            steady = np.mean(np.abs(ratios / unit - 1) < 0.1) > 0.7
        C = unit * drawn / len(self.walk.y) / (2 if self.loss == "squared_hinge" else 1)
        return C if steady else None

    def shrink_faults(self) -> Iterator[Fault]:
        """w shrinks by the same rule whichever rows push, in a fixed proportion to the push."""
        s, pushing = self.pushes.s, self.pushes.p.any(axis=1)
        sure = self.pushes.certain & np.isfinite(s) & ~self.projected
        if not self.limit or sure.sum() < 5:
            return
        if not s[sure].any():
            yield from self.first("no shrink", sure)
        unmoved = [visit for visit, then in zip(self.visits, self.visits[1:], strict=False) if visit.state == then.state and visit.row != then.row]
        if len(unmoved) > 5 and (s[sure] > 0).all() and pushing[sure].all():
            yield Fault("no shrink", unmoved[0].state, unmoved[0].row, unmoved[0].time)
        turns = np.flatnonzero(sure[1:] & sure[:-1] & (pushing[1:] != pushing[:-1]))
        busy, idle = turns + pushing[turns + 1], turns + pushing[turns]
        if len(turns) >= 5 and np.mean(np.abs(np.log(s[busy] / s[idle])) > 0.3) > 0.9:
            yield Fault("uneven", int(busy[0]), int(idle[0]), seen=s[busy[0]], expected=s[idle[0]])
        steps, ratios = self.ratios
        if self.C is None and len(steps) >= 10:
            k = int(np.abs(np.log(ratios / ratios[0])).argmax())
            yield Fault("drift", int(steps[k]), seen=ratios[k], expected=ratios[0])
        radius = np.linalg.norm(self.walk.w[1:][self.projected], axis=1)
        if self.C and len(np.unique(self.walk.w[1:][self.projected, 0].round(6))) >= 5:
            allowed = np.sqrt(self.C * len(self.walk.y))
            if np.hypot(radius, self.walk.b[1:][self.projected]).max() < 0.9 * allowed:
                yield from self.first("radius", self.projected, radius.max(), allowed)

    def is_explained(self) -> bool:
        return not self.pushes.alien.any() and not (self.pushes.p < 0).any() and not (self.pushes.s < 0).any()

    def is_another_method(self) -> bool:
        """Coordinate ascent, and Pegasos with its scale kept apart, never shrink w, and push by other rules."""
        s, p, sure = self.pushes.s, self.pushes.p, self.pushes.certain
        if not self.limit or np.nan_to_num(s[sure]).any():
            return False
        sizes = np.unique(np.abs(p[p != 0]).round(9))
        broken = self.fault is not None and self.fault.rule != "no shrink"
        return bool((broken and len(sizes) > 1) or (p != 0).sum(axis=0).max() < 3)

    def watched(self, X: Array) -> Watched:
        sure, margins, pushed = self.pushes.certain, self.walk.margins, self.pushes.p != 0
        batch = self.width > 1 and (pushed == (margins < self.limit + 1e-9))[sure].mean() > 0.99
        mode: Mode = "stochastic" if self.width == 1 else "batch" if batch else "mini-batch"
        intercept, _, scaling = self.intercept
        scores = margins - self.walk.y * self.walk.b[:-1, None]
        tested = {
            "margin": (margins[sure] > self.limit).sum() * self.width >= 10 * len(self.walk.y) * self.limit
            and (margins[sure][pushed[sure]] > 0.5 * self.limit).any() == bool(self.limit),
            "b": intercept == "none" or all(any(self.margin_faults(m)) for m in (scores, 2 * scores - margins)),
            "objective": not self.limit or self.C is not None,
        }
        untested = frozenset(rule for rule in tested if not tested[rule])
        seen = Watched("perceptron", int(sure.sum()), None, untested, intercept=intercept, mode=mode)
        if self.limit:
            return replace(seen, method="sub-gradient", C=self.C, loss=self.loss, intercept_scaling=scaling)
        name, right = variant(self.flow, X, self.walk, self.visits)
        return replace(seen, variant=name, returns_right=right, dual_form=self.walk.dual)


def _draws(p: Array) -> int:
    """The fewest equal pushes that add up to these."""
    p = p[p > 0] / p[p > 0].min(initial=np.inf)
    return next((round(k * p.sum()) for k in range(1, 33) if np.allclose(k * p, np.round(k * p), atol=1e-5)), 1)
