"""SMO's steps: how to find them among the writes, and what each should have been.

With F = Σαyk − y, a step on rows i and j keeps αᵢyᵢ + αⱼyⱼ, and sets

    αⱼ ← clip(αⱼ + yⱼ(Fᵢ − Fⱼ)/η, L, H)        η = kᵢᵢ + kⱼⱼ − 2kᵢⱼ
"""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array, Indices, Mask
from .flow import Flow, among

FLOOR = 1.1e-3  # a change this small may be skipped, left unpaired, or rounded to a bound


@dataclass(frozen=True)
class Rows:
    """The problem, in the order in which the solver holds its rows."""

    X: Array
    y: Array
    K: Array
    upper: Array
    order: Indices  # of these rows in the problem

    def residuals(self, alpha: Array) -> Array:
        """−F: for each row, the b that puts it on its margin."""
        return self.y - self.K @ (alpha * self.y)

    def free(self, alpha: Array, gap: float) -> Mask:
        return np.asarray((alpha > gap) & (alpha < self.upper - gap))

    def movable(self, alpha: Array) -> tuple[Mask, Mask]:
        """The rows whose αy can rise, and those whose αy can fall."""
        above, below = alpha > 1e-8, alpha < self.upper - 1e-8
        return np.where(self.y > 0, below, above), np.where(self.y > 0, above, below)

    def eta(self, i: int | slice, j: int) -> Array:
        return np.asarray(self.K.diagonal()[i] + self.K[j, j] - 2 * self.K[i, j])


@dataclass(frozen=True, eq=False)
class PairStep:
    """Row j is solved for, and row i is its partner."""

    times: tuple[int, ...]  # its writes to α
    since: int  # when the step before it ended
    before: Array
    after: Array
    i: int
    j: int

    def parts(self, rows: Rows) -> dict[str, float]:
        """The true quantities that the step is made of."""
        i, j, alpha, F = self.i, self.j, self.before, -rows.residuals(self.before)
        room = np.array([-alpha[i], rows.upper[i] - alpha[i]]) * -rows.y[i] * rows.y[j]
        low, high = max(0, alpha[j] + room.min()), min(rows.upper[j], alpha[j] + room.max())
        eta = rows.eta(i, j)
        best = alpha[j] + rows.y[j] * (F[i] - F[j]) / np.maximum(eta, 1e-300)
        return {"Fi": F[i], "Fj": F[j], "η": float(eta), "L": low, "H": high, "unclipped": best}

    def expected(self, rows: Rows) -> Array:
        parts, alpha = self.parts(rows), self.before.copy()
        alpha[self.j] = min(max(parts["unclipped"], parts["L"]), parts["H"])
        alpha[self.i] -= rows.y[self.i] * rows.y[self.j] * (alpha[self.j] - self.before[self.j])
        return alpha

    def misses(self, rows: Rows) -> list[int]:
        """Those of j and i that did not land where they should."""
        expected, scale = self.expected(rows), np.clip(np.abs(self.after - self.before).max(), 1e-3, 1e9)
        if self.parts(rows)["η"] <= 1e-9 * rows.K.diagonal().max():  # a flat line: any feasible step will do
            inside = (self.after >= -FLOOR).all() and (self.after <= rows.upper + FLOOR).all()
            return [] if inside and abs(rows.y @ (self.after - self.before)) <= FLOOR else [self.j]
        rounded = not rows.free(self.after, 1e-12)[[self.i, self.j]].all()
        tol = 1e-3 * scale + FLOOR * rounded
        return [k for k in (self.j, self.i) if not abs(self.after[k] - expected[k]) <= tol]


def pair_steps(flow: Flow, variable: str, rows: Rows, signs: Array) -> list[PairStep]:
    """The steps of a variable that holds signs·α. There are none unless it mostly changes in pairs."""
    times = [
        time
        for time in flow.history[variable]
        if time < flow.cut and flow.values[time].size == len(signs) and flow.writes[time].kind != "argument"
    ]
    steps: list[PairStep] = []
    group: list[int] = []
    before = now = np.full(len(signs), np.nan)
    since, jumps, lone = 0, 0, 0

    def close() -> None:
        nonlocal before, group, since, lone
        if step := group and _step(flow, rows, signs, PairStep(tuple(group), since, before, now, 0, 0)):
            steps.append(step)
        else:
            lone += bool(np.abs(now - before).max() > FLOOR)
        before, since, group = now, group[-1] if group else since, []

    for time in times:
        alpha = signs * flow.values[time]
        if np.count_nonzero(~(np.abs(alpha - now) <= 1e-7)) > 2:  # a start, or another method
            close()
            jumps += 1
            if jumps > 4:
                return []
            before, now, since = alpha, alpha, time
            continue
        again = any(flow.key(each) == flow.key(time) for each in group)
        if (again and not _is_whole_step(rows, before, alpha)) or len(_moved(before, alpha)) > 2:
            close()
        group, now = [*group, time], alpha
        if _is_whole_step(rows, before, now):
            close()
    if not flow.is_cut:  # otherwise the last step may be half seen
        close()
    return steps if 2 * lone <= len(steps) else []


def _moved(before: Array, after: Array) -> list[int]:
    return [int(k) for k in np.flatnonzero(~(np.abs(after - before) <= 1e-7))]


def _is_whole_step(rows: Rows, before: Array, after: Array) -> bool:
    inside = (after >= -1e-9).all() and (after <= rows.upper + 1e-9).all()
    return bool(len(_moved(before, after)) == 2 and inside and abs(rows.y @ (after - before)) < 1e-9)


def _step(flow: Flow, rows: Rows, signs: Array, step: PairStep) -> PairStep | None:
    """The step with its rows. j is the one that i follows, or whose bounds are seen. η shows an idle i."""
    moved = _moved(step.before, step.after)
    seen = [flow.values[time] for time in flow.sources(step.times, step.since) if flow.values[time].size == 1]

    def evidence(way: PairStep) -> tuple[bool, int, int]:
        parts = way.parts(rows)
        i, j = (flow.origin(last_write(flow, step, k), (signs * step.after)[[k]]) for k in (way.i, way.j))
        leads = flow.values[j].size == 1 and step.since < j < i and j in flow.sources([i], j)
        found = np.isclose(np.ravel(seen)[:, None], [parts[name] for name in ("L", "H", "unclipped")])
        return leads, int(found.any(axis=0).sum()), -j

    if len(moved) == 2:
        return max((replace(step, i=i, j=j) for i, j in (moved, moved[::-1])), key=evidence)
    if len(moved) != 1 or abs(step.after - step.before)[moved[0]] <= FLOOR:
        return None
    etas = rows.eta(slice(None), moved[0])
    partners = np.flatnonzero(among(etas, seen) & (etas > 0))
    return replace(step, i=int(partners[0]), j=moved[0]) if len(partners) == 1 else None


def last_write(flow: Flow, step: PairStep, row: int) -> int:
    """The write that gave this row its new value, or else the step's last."""
    return next(
        (time for time in reversed(step.times) if flow.values[time].size > 1 and flow.changes(time)[row]),
        step.times[-1],
    )
