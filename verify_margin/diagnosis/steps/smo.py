"""Watch SMO: find α and b by how they behave, and check each step."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...arrays import Array, dense
from ...problem import Problem
from .cases import is_telling
from .flow import Flow, among
from .gate import skipped_row
from .pairs import FLOOR, PairStep, Rows, pair_steps
from .smo_end import ending
from .smo_fault import wrong_b, wrong_start, wrong_step
from .stuck import never_moved
from .threshold import Threshold, find_threshold, is_right
from .watched import Watched, WrongStep

MOST_STEPS = 300


def watch_smo(problem: Problem, flow: Flow) -> Watched | None:
    n, X = problem.n_rows, dense(problem.X)
    squared = problem.loss == "squared_hinge"
    K = problem.gram() + squared * np.diag(0.5 / problem.costs)
    upper = np.where(squared, np.inf, problem.costs)
    if _has_other_labels(flow, problem.y):
        return None
    found = []
    for variable in _vectors(flow, n):
        for order in flow.orders(X, flow.history[variable][1]):
            rows = Rows(X[order], problem.y[order], K[np.ix_(order, order)], upper[order], order)
            for signs in (np.ones(n), rows.y):  # some solvers keep αy
                steps = pair_steps(flow, variable, rows, signs)[:MOST_STEPS]
                shown = signs is not rows.y or not any(step.misses(rows) for step in steps[:3])
                if steps and shown and _looks_like_alpha(rows, steps):
                    found.append((_with_own_box(flow, rows, steps), steps, signs))
    if not found:
        wrong = never_moved(flow, Rows(X, problem.y, K, upper, np.arange(n)))
        return Watched("smo", 0, wrong) if wrong else None
    rows, steps, signs = max(found, key=lambda each: _score(flow, *each[:2]))
    b = find_threshold(flow, rows, steps)
    if wrong := _first_wrong(flow, rows, steps, b):
        telling = is_telling(problem) and not _is_other_data(flow, rows, steps[0])
        return Watched("smo", max(wrong.number - 1, 0), wrong) if telling else None
    box = float(np.max(rows.upper / upper[rows.order])) if np.isfinite(upper).all() else 1.0
    C = problem.C * box if problem.C else float(rows.upper.max())
    clipped = any((step.after >= rows.upper - 1e-9).any() for step in steps) or np.isinf(rows.upper).all()
    untested = {
        "box": not clipped,
        "errors": sum(rows.free(s.after, FLOOR)[[s.i, s.j]].all() for s in steps) < 3,
    }
    watched = Watched(
        "smo",
        len(steps),
        untested=frozenset(rule for rule in untested if untested[rule]),
        C=C if np.isfinite(C) else None,
        loss=problem.loss,
        intercept="free",
    )
    return ending(flow, rows, steps, b, signs, watched)


def _has_other_labels(flow: Flow, y: Array) -> bool:
    """Was it given 0 and 1, which it never turned into ±1? Then no one statement is at fault."""
    vectors = [time for time, value in enumerate(flow.values) if value.size == y.size]
    is_given = any(np.array_equal(flow.values[time], y > 0) for time in vectors)
    return is_given and not any(flow.is_labels(time) and np.ptp(flow.values[time]) for time in vectors)


def _vectors(flow: Flow, n: int) -> Iterator[str]:
    """The variables of n numbers that ever change in just one or two, and not only by counting."""

    def is_edit(time: int) -> bool:
        write = flow.writes[time]
        counts = all(
            flow.is_whole(read) or flow.writes[read].variable == write.variable for read in write.reads
        )
        is_vector = flow.values[time].size == n and not flow.is_whole(time)
        return (
            is_vector and write.kind == "assignment" and not counts and 0 < int(flow.changes(time).sum()) <= 2
        )

    return (variable for variable, times in flow.history.items() if any(map(is_edit, times[1:50])))


def _looks_like_alpha(rows: Rows, steps: list[PairStep]) -> bool:
    """Its first steps keep Σαy, or it starts at 0 and its first step goes as far as SMO's for one row.

    Other vectors change in pairs too, so one with an impossible start must go on to take SMO's steps.
    """
    first, kept = steps[0], [abs(rows.y @ (step.after - step.before)) < 1e-6 for step in steps[:6]]
    if not _is_feasible(rows, first.before):
        return bool(np.mean([not step.misses(rows) for step in steps[:6]]) >= 0.5)
    return bool(np.mean(kept) > 0.5 or (not first.before.any() and len(first.misses(rows)) < 2))


def _is_feasible(rows: Rows, alpha: Array) -> bool:
    return bool(
        abs(rows.y @ alpha) <= FLOOR and alpha.min() >= -FLOOR and (alpha <= rows.upper + FLOOR).all()
    )


def _score(flow: Flow, rows: Rows, steps: list[PairStep]) -> tuple[int, bool, float, int]:
    """A copy of α takes the same steps, but is not where they are made."""
    right = next((k for k, step in enumerate(steps) if step.misses(rows)), len(steps))
    is_copy = flow.handed_on(steps[0].times[-1]) is not None
    inside = float(np.mean([step.after.min() > -FLOOR for step in steps[:5]]))
    return right, not is_copy, inside, -steps[0].times[0]


def _with_own_box(flow: Flow, rows: Rows, steps: list[PairStep]) -> Rows:
    """The rows with the solver's own C, if every step is right for a constant that it uses."""
    if step := next((step for step in steps if step.misses(rows)), None):
        for time in flow.sources(step.times, step.since):
            if flow.values[time].size == 1 and flow.is_setting(time):
                own = replace(rows, upper=np.full(len(rows.y), flow.values[time][0]))
                if not any(each.misses(own) for each in steps):
                    return own
    return rows


def _is_other_data(flow: Flow, rows: Rows, step: PairStep) -> bool:
    """Has the solver transformed X, or shuffled rows that cannot be told apart?"""
    arrays = [X for time in flow.sources(step.times) if (X := flow.writes[time].value) is not None]
    others = [X for X in arrays if X.shape == rows.X.shape and (np.abs(X) != np.abs(rows.X)).any()]
    return any(not among(X, rows.X).any() or len(np.unique(X, axis=0)) < len(X) for X in others)


def _first_wrong(flow: Flow, rows: Rows, steps: list[PairStep], b: Threshold) -> WrongStep | None:
    if not _is_feasible(rows, steps[0].before):
        return wrong_start(flow, rows, steps[0])
    for k, step in enumerate(steps):
        if step.misses(rows):
            return wrong_step(flow, rows, steps, k, b)
        time = b.set_by(flow, steps, k)
        if time and not is_right(rows, step, b.at(flow, time + 1)):
            return wrong_b(flow, rows, steps, k, b)
    return skipped_row(flow, rows, steps, b)
