"""What exactly is off in a loss or its gradient, and the line that computed it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Array
from ..checks.loss import Hinge
from ..results import Cause, Location
from ..targets.loss_forms import Batch
from ..tracing import Trace
from .causes import cause
from .loss_convention import Convention, Fit, fit, fit_hinge, hinges, penalties, rounded

FIX_LOSS = "Make the loss that objective. If another is meant, it is not an SVM's."
STRAY = {
    "constant": "a constant is added",
    "L1": "it has a term in |W|",
    "sum": "it has the sum of W's entries, which are not squared",
    "norm": "it has the norm of W, which is not squared",
    "norm without b": "it has the norm of W, which is not squared",
}


@dataclass(frozen=True)
class Finding:
    cause: Cause
    # Wrong values on the first batch, the likeliest first.
    suspects: list[Array] = field(default_factory=list)

    def locations(self, trace: Trace) -> list[Location]:
        """The statement that first computed a suspect, in whatever layout."""
        for suspect in self.suspects:
            wanted = np.sort(suspect, axis=None)
            for write in trace.writes:
                if (
                    write.kind in ("assignment", "return")
                    and write.statement >= 0
                    and write.value is not None
                    and write.value.size == wanted.size
                    and np.allclose(
                        np.sort(write.value, axis=None), wanted, 1e-5, 1e-7 * np.abs(wanted).max()
                    )
                ):
                    return [Location(**vars(trace.locations[write.statement]))]
        return []


def wrong_loss(convention: Convention) -> Finding:
    objective, (batch, answer) = convention.objective, convention.answers[0]
    if convention.right[0]:
        summary = f"On random numbers the loss is the {convention}, but on the case shown it is not."
        return Finding(
            cause("wrong-loss", summary, "Look for a test of equality, or a size taken for granted.")
        )
    opening = "Its gradient is that of" if convention.right[1] and "gradient" in answer else "The nearest is"
    opening = f"The loss is no SVM's objective. {opening} the {convention}"
    found = fit_hinge(convention.answers, objective.hinge, "loss")
    if found is None:
        words = next(_rivals(convention, "loss"), "")
        return Finding(cause("wrong-loss", f"{opening}{words and f'; the loss {words}'}.", FIX_LOSS))
    faults = dict(_faults(convention, found, {"hinge": "the hinge term"}))
    own = (
        objective.a.of(batch)
        * len(batch.y)
        * (objective.hinge.margin or batch.margin) ** objective.hinge.power
    )
    if np.isclose(found.get("constant", 0), own, 1e-3, 0):
        faults["constant"] = "each row adds Δ, as if its own class were a rival too"
    penalty = sum(found.get(name, 0) * value for name, (value, _) in penalties(batch).items())
    blamed = bool(penalty and faults) and not faults.keys() & {"hinge", "constant"}
    said = "; ".join(dict.fromkeys(faults.values()))
    summary = f"{opening}, but in the loss {said}." if said else f"{opening}."
    return Finding(cause("wrong-loss", summary, FIX_LOSS), [np.array(penalty), answer["loss"]] * blamed)


def wrong_gradient(convention: Convention, only_at_kinks: bool) -> Finding:
    objective, form, (batch, answer) = convention.objective, convention.form, convention.answers[0]
    opening = "The gradient is not a sub-gradient of its own loss"
    if "shape" in answer:
        shapes = tuple(answer["shape"].tolist()), *(part.shape for part in form.parts(batch.W))
        wanted = " and ".join(map(str, shapes[1:]))
        return Finding(
            cause("wrong-gradient", f"It returns the shape {shapes[0]} as the gradient for {wanted}.")
        )
    if only_at_kinks:
        summary = (
            f"{opening} at a kink, where a margin is met exactly or two classes tie. Elsewhere it is right."
        )
        return Finding(cause("wrong-gradient", summary, "Decide each tie once, and use that in every term."))
    terms = [
        {
            name: term * one["given"]
            for name, term in _gradient_terms(objective.hinge, each, form.bias).items()
        }
        for each, one in convention.answers
    ]
    found = fit(terms, [one["gradient"] for _, one in convention.answers])
    if found is None:
        words = next(_rivals(convention, "gradient"), "")
        return Finding(cause("wrong-gradient", f"{opening}{words and f': it {words}'}."))
    found["b"] = found.get("b", 0) + found.get("hinge", 0)  # it was fitted as an excess
    data = {"hinge": "the hinge term", "own": "the true class's term", "b": "the hinge term for b"}
    data = {name: words for name, words in data.items() if np.any(terms[0].get(name, 0))}
    if np.allclose([found.get(name, 0) for name in data], found.get("hinge", 0), 1e-3, 0):
        data = {"hinge": data["hinge"]}
    elif "own" in data:
        data["hinge"] = "the other classes' term"
    faults = dict(_faults(convention, found, data))
    if "once" in found:
        faults["own"] = "the true class is pushed once for a row, and not once for each class that violates"
    if not answer["given"].all():
        faults.pop("penalty on b", None)
    suspects = []
    if faults and not faults.keys() & data.keys():
        penalty = np.sum([found.get(name, 0) * slope for name, (_, slope) in penalties(batch).items()], 0)
        suspects = [form.parts(one)[0] for one in (penalty, answer["gradient"]) if np.any(penalty)]
    elif faults.keys() == {"own"} and found.keys() & {"own", "once"}:
        own = _score_terms(objective.hinge, batch)
        slopes = np.sum([found.get(name, 0) * term for name, term in own.items()], 0)
        suspects = [slopes / found["hinge"], slopes]
    said = "; ".join(dict.fromkeys(faults.values()))
    return Finding(
        cause("wrong-gradient", f"{opening}: {said}." if said else f"{opening} on some cases."), suspects
    )


def _score_terms(hinge: Hinge, batch: Batch) -> dict[str, Array]:
    """The slopes in the scores: of the other classes, of the true class, and of a slip in that."""
    slopes = hinge.slopes(batch)
    own = slopes * np.eye(slopes.shape[1])[batch.y] if hinge.kind != "binary" else 0 * slopes
    once = np.sign(own) * (hinge == replace(hinge, kind="Weston–Watkins", power=1))
    return {"hinge": slopes - own, "own": own, "once": once}


def _gradient_terms(hinge: Hinge, batch: Batch, bias: str) -> dict[str, Array]:
    is_b = (np.arange(len(batch.W))[:, None] == len(batch.W) - 1) & bool(bias)
    terms = {name: batch.X.T @ slopes for name, slopes in _score_terms(hinge, batch).items()}
    for_b = {"b": (terms["hinge"] + terms["own"]) * is_b}
    rest = {name: slope for name, (_, slope) in penalties(batch).items()}
    return terms | for_b | rest


def _faults(convention: Convention, found: Fit, data: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each term whose weight is not the objective's, with that in words."""
    objective, batch = convention.objective, convention.answers[0][0]
    a, r = objective.a.of(batch), objective.r.of(batch)
    right = {name: (words, a) for name, words in data.items()} | {"penalty": ("the regulariser's term", r)}
    on_b = 0 if objective.free_bias else r
    if not (on_b == r and np.isclose(found.get("penalty on b", 0), found.get("penalty", 0), 1e-3, 0)):
        right["penalty on b"] = "the regulariser's term for b", on_b
    for name, (words, weight) in right.items():
        if not np.isclose(found.get(name, 0), weight, 1e-3, 0):
            yield name, f"{words} {_ratio(found.get(name, 0), weight, convention)}"
    yield from ((name, words) for name, words in STRAY.items() if name in found)


def _ratio(found: float, right: float, convention: Convention) -> str:
    if not (found and right):
        return "should not be there" if found else "is missing"
    ratio, batch, reg = found / right, convention.answers[0][0], convention.form.roles.get("reg")
    if np.isclose(ratio, -1, 1e-3):
        return "has the wrong sign"
    sizes = {"n": len(batch.y)} | ({reg: batch.reg} if reg else {})
    for name, size in sizes.items():
        for power, words in ((1, f"{name} times"), (-1, f"1/{name} of")):
            if np.isclose(ratio, size**power, 1e-3, 0) and size != 1:
                return f"is {words} what it should be"
    return f"is {rounded(ratio):.4g} times what it should be"


def _rivals(convention: Convention, part: str) -> Iterator[str]:
    """What it is, if it is right for another hinge."""
    own, batch = convention.objective.hinge, convention.answers[0][0]
    rivals = {replace(one, margin=own.margin): f"belongs to the {one}" for one in hinges(convention.form)}
    rivals[replace(own, margin=0)] = "has a margin of 0, where it should be Δ"
    rivals[replace(own, margin=-(own.margin or batch.margin))] = "has −Δ where it should have Δ"
    rivals[replace(own, margin=1)] = "has a margin of 1, whatever Δ is"
    if own.power == 1:
        rivals[replace(own, margin=1e6)] = (
            "counts the terms that meet the margin too, as if there were no max"
        )
    for hinge, words in rivals.items():
        if "hinge" in (fit_hinge(convention.answers, hinge, part) or {}):
            yield words
