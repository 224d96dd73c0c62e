"""How to take a target's behaviour, and its w, b and α, from what was seen."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..arrays import Array, dense
from ..scalings import SCALINGS
from ..solution import Solution
from .driving import Call, Observation
from .multipliers import AlphaField, AmbiguousRowError, signs_of, sized

IN_F = "what its decision values add"


class Probe(NamedTuple):
    call: Call
    seen: Observation


@dataclass(frozen=True)
class Parameters:
    """Which fields hold w, b and α."""

    w: str | None = None
    b: str | None = None  # a field; "first" or "last" of w; "Σαy", as when 1 is added to the kernel; or IN_F
    b_sign: int = 1
    alpha: AlphaField | None = None
    sign: int = 1  # of the whole function; 0 if the first row's label is the positive one, as in LIBSVM
    units: str = ""  # of the rows that w is for: "centred", a scaling, or "raw" as they were passed

    @property
    def fields(self) -> list[str]:
        """Its vector's name, and b's."""
        return [self.w or (self.alpha.name if self.alpha else ""), self.b or ""]

    def solution(self, call: Call, seen: Observation) -> Solution:
        problem, fields, X = call.problem, seen.fields, dense(call.problem.X)
        sign, folded = self.sign or signs_of(problem)[0], self.b in ("first", "last")
        kept = self.b and self.b not in ("Σαy", IN_F) and not folded
        w, b = None, float(sized(fields, str(self.b), 1)[0]) if kept else 0.0
        if self.w:
            w = sized(fields, self.w, problem.n_features + folded)
            w, b = (w[1:], w[0]) if self.b == "first" else (w[:-1], w[-1]) if self.b == "last" else (w, b)
        try:
            alpha = self.alpha.read(problem, fields, X) if self.alpha else None
        except AmbiguousRowError:
            if w is None:
                raise
            alpha = None
        b = (
            float(alpha @ signs_of(problem))
            if self.b == "Σαy" and alpha is not None
            else sign * self.b_sign * b
        )
        alpha = sign * alpha if self.alpha and self.alpha.signed and alpha is not None else alpha
        if w is not None:
            origin, *axes = (
                self._moved(X, np.eye(X.shape[1] + 1, X.shape[1], -1)) @ (sign * w)
                if self.units
                else (0, *(sign * w))
            )
            w, b = np.array(axes) - origin, b + origin
        if self.b == IN_F:
            values = next(iter(seen.outputs.values()))
            b = float(np.median(values - problem.decision_function(Solution(w, 0.0, alpha), seen.points)))
        return Solution(w, b, alpha)

    def _moved(self, X: Array, points: Array) -> Array:
        """The points as the target's w and b see them."""
        if self.units in SCALINGS:
            return SCALINGS[self.units].of(X)(points)
        return 2 * points + 1 if self.units == "raw" else points - X.mean(axis=0)

    def __str__(self) -> str:
        b = f"{self.b} entry of {self.w}" if self.b in ("first", "last") else self.b
        parts = [
            f"w = {'−' * (self.sign < 0)}{self.w}" if self.w else "",
            f"b = {'−' * ((self.sign or 1) * self.b_sign < 0)}{b}" if b else "no b",
            "negated if the first label is −1" * (self.sign == 0),
            f"x is {self.units}" if self.units else "",
            f"α = {self.alpha}" if self.alpha else "",
        ]
        return "; ".join(filter(None, parts))


@dataclass(frozen=True)
class Reading:
    methods: dict[str, str] = field(default_factory=dict)  # to predict with, and the style of each
    valued: tuple[str, ...] = ()  # those of them that give f; the others show only its sign
    turned: tuple[str, ...] = ()  # those that are positive for the first row's label
    shown: Parameters | None = None  # they reproduce its behaviour, or are all that it has
    claimed: Parameters | None = None  # plainly named, but they do not
    counts: Parameters | None = None  # α up to a factor, as in kernel Pegasos: they give only labels
    insisted: bool = False  # the user named what is shown, so it is judged whatever the target predicts

    @property
    def unconfirmed_alpha(self) -> str:
        """A part of its result that is taken for α by its size alone."""
        name = self.shown.fields[0] if self.shown and not (self.shown.w or self.methods) else ""
        return name if name.startswith("result[") else ""

    def outputs(self, call: Call, seen: Observation) -> dict[str, tuple[Array, bool]]:
        """Each method's results, and whether they show only the sign of f."""
        return {
            name: (
                values * (signs_of(call.problem)[0] if name in self.turned else 1),
                name not in self.valued,
            )
            for name, values in seen.outputs.items()
        }

    def solution(self, call: Call, seen: Observation) -> Solution | None:
        """From its parameters, or else from its decision values, whose first points are the rows."""
        if self.shown:
            return self.shown.solution(call, seen)
        if not self.valued:
            return None
        values = self.outputs(call, seen)[self.valued[0]][0]
        if not (call.problem.is_linear and np.isfinite(values).all()):
            return Solution(decision=values[: call.problem.n_rows])
        centre = seen.points.mean(axis=0)
        w = np.linalg.lstsq(seen.points - centre, values - values.mean())[0]
        return Solution(w, values.mean() - w @ centre)

    def __str__(self) -> str:
        behaviour = f"f from {self.valued[0]}" if self.valued else "labels alone"
        return str(self.shown or behaviour) + (
            f" (what does not fit: {self.claimed})" if self.claimed else ""
        )
