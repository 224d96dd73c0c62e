"""What is known of a classifier that takes more than two classes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from ..arrays import Array
from ..solution import Solution
from . import names
from .driving import Call, Observation
from .multipliers import UnreadableError, sized
from .reading import Probe

# The ways to train on several classes: by two-class problems, or by one objective for all.
REST, REST_BY_DISTANCE, PAIRS = "one-against-rest", "one-against-rest-by-distance", "one-against-one"
JOINT = ("weston_watkins", "crammer_singer")
IN_PARTS = (REST, PAIRS, REST_BY_DISTANCE)
SCHEMES = (*IN_PARTS, *JOINT)


@dataclass(frozen=True)
class ClassWeights:
    """Which fields hold a w and a b for each class."""

    w: str
    b: str | None = None  # a field, or the "first" or "last" entry of each w
    transposed: bool = False
    b_sign: int = 1

    def solution(self, call: Call, seen: Observation) -> Solution:
        K, folded = len(vars(call.problem)["labels"]), self.b in ("first", "last")
        w = sized(seen.fields, self.w, K * (call.problem.n_features + folded))
        w = w.reshape(-1, K).T if self.transposed else w.reshape(K, -1)
        if folded:
            w, b = (w[:, 1:], w[:, 0]) if self.b == "first" else (w[:, :-1], w[:, -1])
        else:
            b = sized(seen.fields, self.b, K) if self.b else np.zeros(K)
        return Solution(w, self.b_sign * b)

    def __str__(self) -> str:
        b = f"{self.b} entry of each" if self.b in ("first", "last") else self.b
        return f"w = the {'columns' if self.transposed else 'rows'} of {self.w}; " + (
            f"b = {b}" if b else "no b"
        )


@dataclass(frozen=True)
class Classes:
    labels: tuple[Any, Any]  # the first two that it is given
    methods: dict[str, str] = field(default_factory=dict)  # the one that gives labels, with its style
    weights: ClassWeights | None = None
    scheme: str = ""

    def said(self, call: Call, seen: Observation) -> Array:
        """The position of the class that it gives each point."""
        if self.weights and not self.methods:
            scores = call.problem.decision_function(self.weights.solution(call, seen), call.points)
            return np.asarray(scores.argmax(axis=1), dtype=float)
        return np.asarray(seen.outputs[next(iter(self.methods))] - self.labels[0])

    def __str__(self) -> str:
        parts = [self.scheme.replace("_", "-"), f"labels from {self.labels[0]}", str(self.weights or "")]
        return "; ".join(filter(None, parts))


def read_classes(labels: tuple[Any, Any], probes: list[Probe]) -> Classes | None:
    """From probes whose classes lie well apart. None if it shows no label of theirs for some point."""
    known = Classes(labels, dict(list(probes[0].seen.styles.items())[-1:]))
    if known.methods:
        if not all(
            seen.outputs and set(known.said(c, seen)) <= set(vars(c.problem)["y"]) for c, seen in probes
        ):
            return None
        wanted, enough = [known.said(*probe) for probe in probes], 1.0
    else:  # it has no predictions to reproduce, so its own rows' classes must do
        wanted, enough = [vars(call.problem)["y"] for call, _ in probes], 0.8

    def agreement(weights: ClassWeights) -> float:
        try:
            said = [Classes(labels, weights=weights).said(*probe) for probe in probes]
        except UnreadableError:
            return 0.0
        return float(
            min(np.mean(ours[: len(theirs)] == theirs) for ours, theirs in zip(said, wanted, strict=True))
        )

    best = max(_layouts(probes[0].seen.fields), key=agreement, default=None)
    if best and agreement(best) >= enough and any(len(set(one)) > 1 for one in wanted):
        return Classes(labels, known.methods, best)
    return known if known.methods else None


def _layouts(fields: dict[str, Array]) -> Iterator[ClassWeights]:
    matrices = [name for name in fields if fields[name].squeeze().ndim == 2]
    intercepts = [*names.ranked(fields, names.B), *(name for name in fields if name.startswith("result["))]
    for w, b, transposed, sign in product(
        [*names.ranked(matrices, names.W), *matrices],
        [*intercepts, None, "last", "first"],
        (False, True),
        (1, -1),
    ):
        yield ClassWeights(w, b, transposed, sign)
