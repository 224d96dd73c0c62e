"""Say which rule a wrong step of descent, or of a perceptron, broke."""

import re
from dataclasses import dataclass

import numpy as np

from .descent_search import Search, is_comparison, store, vectors
from .flow import Flow, among
from .pushes import is_outside
from .walk import Walk
from .watched import WrongStep

SVM_STEP = (
    "Set w to w − rate·(λw − Σyx), summing only over rows with y·f(x) < 1, and keep λ fixed and positive."
)
PUSH = "Add rate·y·x to w, with y = ±1. A gradient holds −y·x, and is subtracted."
TEST = "Push exactly when y·f(x) {test}, with y = ±1 and the same f(x) as the prediction uses."
WORDS = {  # for each rule: the rule itself, the values, and the fix
    "direction": (
        "A row pushes w along y·x.",
        "row {row} adds {push:.4g}·y·x to w, where the factor should be positive",
        PUSH,
    ),
    "stray": (
        "A row pushes w along y·x.",
        "the change in w is no sum of multiples of w and of the rows",
        PUSH,
    ),
    "no step": (
        "Every row with y·f(x) {test} pushes w when its turn comes.",
        "no row pushes w, though every y·f(x) is 0",
        TEST,
    ),
    "needless": (
        "Only rows with y·f(x) {test} push w.",
        "row {row} pushes w though y·f(x) is {margin:.4g}",
        TEST,
    ),
    "missed": (
        "Every row with y·f(x) {test} pushes w when its turn comes.",
        "row {row} does not push w though y·f(x) is {margin:.4g}",
        TEST,
    ),
    "b": (
        "b moves with Σy over the rows that push.",
        "b in f = w·x + b moves by {moved:.4g} where Σy over the rows that push is {asked:.4g}",
        "Add rate·y to b for each row that pushes, and for no other. Subtract it if f = w·x − b.",
    ),
    "growth": (
        "The regulariser shrinks w.",
        "w is multiplied by {keep:.8g}, which should be below 1",
        SVM_STEP,
    ),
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
    row: int | None = None
    time: int | None = None  # of the decision about the row
    seen: float = 0
    expected: float = 0
    beside: int = 0  # the step that it is compared with
    is_constant: bool = False  # it recurs at nearly every push


def explain(search: Search, fault: Fault, C: float | None) -> WrongStep | None:
    """`C` is the problem's. It only orders two suspects."""
    flow, walk, s, p = search.flow, search.walk, search.pushes.s, search.pushes.p
    k = min(fault.step, len(p) - 1)
    row = int(p[k].argmin()) if fault.row is None else fault.row
    match fault.rule:
        case "needless":
            suspects = search.margin() if search.is_scored(k) else search.unscored(k)
        case "missed":
            suspects = search.idle_update(fault.time) or search.margin()
        case "b":
            suspects = search.intercept(k)
        case "radius":
            suspects = search.radius(k)
        case "uneven":
            suspects = [search.update(step, fault.rule)[0] for step in (k, fault.beside)]
            fits_c = C and np.isclose(p[k].max() / s[k], C * len(walk.y), 0.1)
            if fits_c and s[k] < s[fault.beside]:  # a rate that is left out makes the shrink larger
                suspects.reverse()
        case _:
            suspects = [fault.time] if fault.time else search.update(k, fault.rule)
    if suspects is None:
        return None
    numbers = {
        "row": row,
        "push": p[k, row],
        "margin": walk.y[row] * (walk.rows[row] @ walk.w[fault.step] + walk.b[fault.step]),
        "moved": walk.b[k + 1] - walk.b[k],
        "asked": np.sign(p[k]) @ walk.y,
        "keep": 1 - s[k],
    }
    return _report(flow, fault.rule, fault.step, suspects, search.limit, vars(fault) | numbers)


def stray_step(flow: Flow, walk: Walk, k: int) -> WrongStep | None:
    """A step that is no sum of rows. That is no fault where a method scales or clips entries on purpose."""
    since = walk.starts[k]
    used = vectors(flow, walk, k, flow.sources([store(flow, walk, k)], since))
    outside = [time for time, v in used.items() if is_outside(walk, k, v)]
    older = [time for time, v in used.items() if time < since and not among(v, walk.pushes, 0).all()]
    carried = {flow.writes[time].variable for time in older} - {
        flow.writes[time].variable for time in flow.copies(walk.stored[k])
    }
    purposeful = any(re.search("clip|sqrt|random|solve|inv", flow.code(time)) for time in outside)
    if carried or purposeful or not outside or not _is_training(flow, walk):
        return None
    return _report(flow, "stray", k, outside[:1], 0, {})


def _is_training(flow: Flow, walk: Walk) -> bool:
    """Does w change again and again, with its scores put to a test in between?"""
    span = range(walk.looks[0], walk.starts[2]) if len(walk.w) > 2 else range(0)
    scored = flow.consequences(set(walk.looks).intersection(span), span)
    return any(is_comparison(flow, time) for time in scored)


def no_step(flow: Flow, looks: list[int], limit: float) -> WrongStep | None:
    """w stays 0, and so does all that follows from the decision about a row."""
    span = range(looks[0], looks[min(2, len(looks) - 1)])
    scored = [time for time in flow.consequences(looks[:1], span) if flow.writes[time].kind != "argument"]
    decisions = [time for time in scored if is_comparison(flow, time)]
    guarded = [time for time in span if set(decisions) & set(flow.writes[time].guards)]
    later = flow.consequences(guarded, span) + [time for time in scored if decisions and time > decisions[0]]
    moved = any(flow.values[time].any() and not flow.is_whole(time) for time in later)
    if not decisions or moved or not among(flow.values[looks[0]], [0, 1]).all():
        return None
    if "<=" in flow.code(decisions[0]):  # it does count a tie, so the update is what is amiss
        decisions = []
    return _report(flow, "no step", 0, decisions[:1], limit, {})


def _report(
    flow: Flow, rule: str, k: int, suspects: list[int], limit: float, numbers: dict[str, object]
) -> WrongStep:
    broken, values, fix = (text.format(**numbers, test="< 1" if limit else "≤ 0") for text in WORDS[rule])
    harmless = rule in ("missed", "needless", "b") and not numbers.get("is_constant")
    return WrongStep(k + 1, broken, f"At step {k + 1}, {values}.", fix, flow.locations(suspects), harmless)
