"""Which perceptron is it? That shows in how the weights that predict come from those it passed through.

Weights are compared by the scores that they give the rows, so the primal and the dual form are alike.
"""

from itertools import product

import numpy as np

from ...arrays import Array, Indices
from .flow import Flow, among
from .prediction import prediction
from .visits import MOST_VISITS, Visit
from .walk import Walk
from .watched import Variant, WrongStep


def variant(flow: Flow, X: Array, walk: Walk, visits: list[Visit]) -> tuple[Variant | None, bool | None]:
    """The variant, and whether its final weights are right. Either is None where the run does not show it."""
    scores = walk.w @ walk.rows.T
    mistakes = (walk.y * (scores + walk.b[:, None]) <= 0).sum(axis=1)

    def state(time: int) -> int | None:
        same = [np.isclose(scores, each, 1e-9, 1e-12).all(axis=1) for each in _scores(flow, X, walk, time)]
        return max(np.flatnonzero(np.any(same, axis=0)).tolist(), default=None)

    learnt = set(flow.consequences(walk.stored, range(walk.stored[0], len(flow.writes))))
    model = prediction(flow, X).model or sorted(learnt)[-3:]
    weights = [time for time in model if _scores(flow, X, walk, time) and (time in learnt or state(time))]
    if not weights:
        return None, None
    last = flow.history[flow.writes[flow.origin(walk.stored[-1])].variable][-1]
    is_cut = flow.is_cut or walk.is_cut or len(visits) > MOST_VISITS - 20
    complete = visits and not is_cut and state(last) == len(scores) - 1
    if len({state(time) for time in weights[:20]} - {None}) > 2:
        return "voted", _counts_votes(flow, visits, model) if complete else None
    if kept := [k for time in _pocketed(flow, weights[-1]) if (k := state(time)) is not None]:
        return "pocket", _keeps_the_best(mistakes, kept, len(walk.y))
    walked = {flow.writes[each].variable for time in walk.stored[-1:] for each in flow.copies(time)}
    source = flow.writes[flow.copies(weights[-1])[-1]].variable
    if state(weights[-1]) == len(scores) - 1 or source in walked:
        return "plain", True
    if not complete:
        return None, None
    numbers = np.concatenate([flow.values[time] for time in model])
    averages = (_is_average(each, numbers, walk, visits) for each in _scores(flow, X, walk, weights[-1]))
    return "averaged", any(averages)


def worse_pocket(flow: Flow, X: Array) -> WrongStep:
    """For a pocket whose final weights are not right: the test that lets weights in."""
    stores = (_pocketed(flow, time) for time in prediction(flow, X).model[::-1] if flow.values[time].size > 1)
    tests = [test for time in next(filter(None, stores), [])[-1:] for test in flow.writes[time].guards[-1:]]
    return WrongStep(
        0,
        "A pocket keeps the weights with the fewest mistakes so far.",
        "Weights in its pocket are replaced by some with more mistakes.",
        "Copy the weights into the pocket only when they make fewer mistakes than those in it.",
        flow.locations(tests),
    )


def _scores(flow: Flow, X: Array, walk: Walk, time: int) -> list[Array]:
    """The scores of the rows, for each way in which this write could hold weights."""
    v, d = flow.values[time], X.shape[1]
    if v.size in (d, d + 1):
        return [X @ v[:d], X @ v[-d:]]
    return [walk.rows @ v, walk.rows @ (v * walk.y)] if walk.dual and v.size == len(X) else []


def _pocketed(flow: Flow, final: int) -> list[int]:
    """The copies that were made, each under a test, into the variable that gave the final weights."""
    for time in flow.copies(final):
        writes = flow.history[flow.writes[time].variable]
        stores = [
            each for each in writes if flow.writes[each].guards and flow.writes[each].kind == "assignment"
        ]
        sources = [flow.handed_on(each) for each in stores]
        if sources and all(each and flow.writes[each].kind != "return" for each in sources):
            return stores
    return []


def _keeps_the_best(mistakes: Indices, kept: list[int], n: int) -> bool | None:
    """A pocket without the ratchet sometimes gets worse, so a few such changes do not settle it."""
    worse = (np.diff(mistakes[kept][mistakes[kept] < n]) > 0).sum()
    if not worse:
        return True
    return False if worse > 20 or mistakes[kept[-1]] > mistakes.min() + 1 else None


def _lives(visits: list[Visit], states: int) -> Array:
    """For how many visits each state was the current one."""
    return np.bincount([visit.state for visit in visits], minlength=states).astype(float)


def _is_average(final: Array, numbers: Array, walk: Walk, visits: list[Visit]) -> bool:
    """Are w and b in proportion to their sums over visits, updates or passes, give or take the ends?"""
    states, n = len(walk.w), len(walk.y)
    passes = np.bincount([visit.state for visit in visits[n::n]], minlength=states)
    for counts, first, last in product(
        (_lives(visits, states), np.ones(states), passes), (-1, 0, 1), (-1, 0, 1, 2)
    ):
        counts = counts + np.r_[first, np.zeros(states - 2), last]
        total = walk.rows @ (counts @ walk.w)
        scale = total @ final / (total @ total)
        if (
            scale > 0
            and np.allclose(scale * total, final, 1e-9)
            and among(scale * counts @ walk.b, [0, *numbers]).all()
        ):
            return True
    return False


def _counts_votes(flow: Flow, visits: list[Visit], model: list[int]) -> bool | None:
    """Does the prediction read each state's count of visits, give or take the one that ended it?"""
    lives = _lives(visits, 0)[1:-1]
    numbers = np.concatenate([flow.values[time] for time in model])
    return any(np.isin(np.maximum(lives - less, 1), numbers).all() for less in (0, 1)) or None
