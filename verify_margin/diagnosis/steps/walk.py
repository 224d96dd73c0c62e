"""Find w and b: they are what the solver scores its rows with, and what it then changes.

A look is a write that scores rows. A step is all that happens to w and b between two looks, in however
many statements.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...arrays import Array, Mask, dense
from ...problem import Problem
from .flow import Flow, among
from .prediction import prediction

MOST_STEPS = 1000


@dataclass(frozen=True)
class Walk:
    """The states at which rows were scored, with f = w·rows + b. A step on row i adds yᵢ·pushes[i] to w."""

    rows: Array
    pushes: Array
    y: Array
    looks: list[int]
    starts: list[int]  # the first look at each state
    stored: list[int]  # the write of each state's w
    w: Array
    b: Array
    b_variable: str | None = None
    agrees: bool = True  # whether its signs are those of the labels and of the prediction
    dual: bool = False

    @property
    def is_cut(self) -> bool:
        return len(self.w) == MOST_STEPS

    @cached_property
    def margins(self) -> Array:
        """y·f(x) of each row, before each step."""
        return np.asarray(self.y * (self.w[:-1] @ self.rows.T + self.b[:-1, None]))


def walks(problem: Problem, flow: Flow, looks: dict[int, int], dual: bool) -> Iterator[Walk]:
    """Every way to read the run: with each b, where it is kept, its sign and that of the labels."""
    X, y = dense(problem.X), problem.y
    d = len(y) if dual else X.shape[1]
    if not looks:
        return
    W = np.array([flow.values[read] for read in looks.values()])
    readings: list[tuple[Array, Array, str | None, bool]] = []
    if W.shape[1] > d:
        for constant in _constants(flow, X, next(iter(looks))):
            readings += [(W[:, 1:], constant * W[:, 0], None, constant > 0)]
            readings += [(W[:, :-1], constant * W[:, -1], None, constant > 0)]
    else:
        for variable, usual in _intercepts(flow, X, looks).items():
            b = np.array([flow.number(variable, look) for look in looks])
            readings += [(W, sign * b, variable, sign == usual) for sign in (1, -1)]
    for w, b, b_variable, agrees in readings or [(W, np.zeros(len(W)), None, True)]:
        changed = np.r_[True, (w[1:] != w[:-1]).any(axis=1) | (b[1:] != b[:-1])]
        followed = _before_diverging(np.c_[w, b]) & (changed.cumsum() <= MOST_STEPS)
        times, new = np.array(list(looks.items())), changed & followed
        starts, stored = times[new].T.tolist()
        walk = Walk(
            X, X, y, times[followed, 0].tolist(), starts, stored, w[new], b[new], b_variable, agrees, dual
        )
        for each in _dual_forms(problem, flow, walk) if dual else [walk]:
            yield each
            yield replace(each, y=-each.y, w=each.w * (-1 if dual else 1), agrees=False)


def _before_diverging(states: Array) -> Mask:
    """Beside a w that has grown 100,000 times, a push is lost in rounding."""
    sizes = np.abs(states).max(axis=1)
    first = sizes[sizes != sizes[0]][:1].sum() + sizes[0]
    return np.logical_and.accumulate(sizes <= 1e5 * first)


def _dual_forms(problem: Problem, flow: Flow, walk: Walk) -> Iterator[Walk]:
    """The vector holds α or αy, for the rows in some order; b may be hidden in the kernel as k + 1."""
    for order in flow.orders(dense(problem.X), walk.starts[0]):
        K, y = problem.gram(order, order), problem.y[order]
        for w in (walk.w * y, walk.w):
            for b in [walk.b] if walk.b_variable else [walk.b, w.sum(axis=1)]:
                yield replace(walk, rows=K, pushes=np.eye(len(y)), y=y, w=w, b=b)


def find_looks(flow: Flow, X: Array, dual: bool) -> dict[int, int]:
    """The looks of the statement that sees the most states, each with the write of w that it read.

    One that the steps depend on counts double, so that a loss which is only logged is not taken for it.
    """
    d = X.shape[1]
    sizes = (len(X),) if dual else (d, d + 1)
    known: dict[int, bool] = {}

    def is_data(time: int) -> bool:
        key = id(flow.writes[time].value)
        if key not in known:
            known[key] = flow.values[time].size >= d and bool(among(flow.values[time], X, 0).sum() >= d)
        return known[key]

    sites: dict[tuple[tuple[int, str], str], dict[int, int]] = defaultdict(dict)
    predicting = set(prediction(flow, X).writes)
    for time, write in enumerate(flow.writes[: flow.cut]):
        vectors = [read for read in write.reads if flow.values[read].size in sizes]
        if not vectors or write.kind in ("argument", "exit") or time in predicting:
            continue
        updates = (
            flow.values[time].size in sizes
            and not flow.is_whole(time)
            and not re.search("[<>]", flow.code(time))
        )
        for read in vectors:
            scores = not updates and any(is_data(other) for other in write.reads if other != read)
            if flow.writes[read].variable != write.variable if dual else scores:
                sites[flow.key(time), flow.writes[read].name][time] = read
    best: dict[int, int] = {}
    most = 0
    for looks in sites.values():
        if 2 * len(set(looks.values())) <= most or all(map(is_data, list(looks.values())[:99])):
            continue
        kept, states = _while_updated(flow, looks)
        reads = sorted(set(kept.values()))[1:4]
        drives = not kept.keys().isdisjoint(flow.sources(reads, min(looks), guards=True))
        if states * (1 + drives) > most and (states > 1 or len(kept) == len(looks)):
            best, most = kept, states * (1 + drives)
    return best


def _while_updated(flow: Flow, looks: dict[int, int]) -> tuple[dict[int, int], int]:
    """The first looks, for as long as each new vector is computed from the last; and how many those are."""
    kept: dict[int, int] = {}
    last, states = next(iter(looks.values())), 1
    start, started = flow.values[last], flow.key(flow.origin(last))
    for look, read in looks.items():
        old, new = flow.values[last], flow.values[read]
        if new.size != old.size or not np.isfinite(new).all() or states > MOST_STEPS:
            break
        if (new != old).any():
            if np.array_equal(new, start) and flow.key(flow.origin(read)) == started:
                break  # it starts afresh, as for the next class
            used = flow.sources([read], max(kept), hops=4 + 3 * old.size)
            if not any(
                each != read and old[0] in flow.values[each] and old[-1] in flow.values[each] for each in used
            ):
                break
            states += 1
        kept[look], last = read, read
    return kept, states


def _constants(flow: Flow, X: Array, look: int) -> list[float]:
    """The column that was appended to X. If there is none, one entry of w is added or subtracted."""
    for value in (flow.values[read] for read in flow.writes[look].reads):
        known = among(value, X, 0)
        if known.sum() >= X.shape[1] and not known.all():
            size = float(np.abs(value[~known]).max())
            return [size, -size]
    return [1.0, -1.0]


def _intercepts(flow: Flow, X: Array, looks: dict[int, int]) -> dict[str, int]:
    """The learnt numbers that are added to scores, each with the sign that it has in the prediction."""
    size, found = flow.values[next(iter(looks.values()))].size, {}
    scores = [
        time
        for look in list(looks)[-3:]
        for time in flow.consequences([look], range(look, min(look + 40, flow.cut)))
    ]
    scores = [time for time in scores if flow.values[time].size != size or time in looks]
    for time in (*scores, *prediction(flow, X).writes[:200]):
        for read in flow.writes[time].reads:
            name = re.escape(flow.writes[read].name.rpartition(".")[2])
            term = re.search(rf"([+-])=?\s*[\w.]*\b{name}\b(?!\s*[*/])|\b{name}\s*\+[^=]", flow.code(time))
            own = flow.writes[read].variable == flow.writes[time].variable
            if (
                term
                and flow.values[read].size == 1
                and not own
                and (variable := _learnt(flow, read, looks, time in looks))
            ):
                found[variable] = -1 if term[1] == "-" else 1
        # A sum may start at b.
        for start in flow.numbers(flow.inputs(time)) if "+=" in flow.code(time) else ():
            is_start = flow.writes[start].variable == flow.writes[time].variable and flow.handed_on(start)
            if is_start and (variable := _learnt(flow, start, looks, False)):
                found[variable] = 1
    return found


def _learnt(flow: Flow, time: int, looks: dict[int, int], is_term_of_look: bool) -> str | None:
    """The variable that this number was copied from, if it is older than the looks and they change it."""
    first = next(iter(looks))
    for variable in (flow.writes[each].variable for each in reversed(flow.copies(time))):
        times, start = flow.history[variable], flow.last(variable, first)  # it may be None before its start
        updates = [each for each in times if first < each and flow.writes[each].kind == "assignment"][:20]
        decided = not looks.keys().isdisjoint(flow.sources(updates, first, guards=True, hops=12))
        decided |= is_term_of_look and start in flow.sources(updates[:1], first)
        if start is not None and flow.values[start].size == 1 and decided:
            return variable
    return None
