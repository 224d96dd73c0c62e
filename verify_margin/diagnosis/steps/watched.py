"""What watching a run found."""

from dataclasses import dataclass, field
from typing import Literal

from ...problem import Intercept, Loss
from ...tracing import SourceLine

Learner = Literal["svm", "perceptron"]
Method = Literal["smo", "sub-gradient", "perceptron"]
Variant = Literal["plain", "averaged", "voted", "pocket"]
Mode = Literal["stochastic", "mini-batch", "batch"]

GLARING = 0.1  # no tolerance excuses a KKT gap this wide


@dataclass(frozen=True)
class WrongStep:
    number: int  # from 1; 0 is the start
    rule: str
    values: str  # what was seen and what was expected
    fix: str
    locations: list[SourceLine]  # likeliest first; empty without evidence
    may_be_harmless: bool = False  # it only changes which rows act when, so the goal may be the same


@dataclass(frozen=True)
class Violation:
    """The two rows whose step would still improve the dual, and their KKT gap in units of margin."""

    rows: tuple[int, int]
    gap: float


@dataclass(frozen=True)
class Watched:
    """`untested` names the rules that this run never put to the test."""

    method: Method | None
    steps: int = 0
    wrong: WrongStep | None = None
    untested: frozenset[str] = field(default_factory=frozenset)

    # The objective that the steps descend, whatever the problem states.
    C: float | None = None
    loss: Loss | None = None
    intercept: Intercept | None = None
    intercept_scaling: float = 1.0
    mode: Mode | None = None

    # Perceptrons
    variant: Variant | None = None
    dual_form: bool = False
    returns_right: bool | None = None  # whether the final weights are the variant's; None if unseen

    # SMO with only right steps
    left: Violation | None = None
    ended: SourceLine | None = None
    limits: tuple[str, ...] = ()
    threshold: bool = False  # whether each step sets b
    b_range: tuple[float, float] | None = None  # what its last α allows, and the b that its steps left
    last_b: float | None = None

    @property
    def trains_b(self) -> bool:
        return self.threshold if self.method == "smo" else self.intercept in ("free", "penalised")

    @property
    def may_fall_short(self) -> bool:
        """Whether right steps alone account for a miss. An SMO that leaves nothing undone has no excuse."""
        return bool(self.method and not self.wrong and (self.method != "smo" or self.left or self.limits))


def all_right(runs: list[Watched]) -> bool:
    """No run has a wrong step or stops far short for no known reason, and some run has tested each rule."""
    known = [run for run in runs if run.method]
    short = any(run.left and run.left.gap > GLARING and not run.limits for run in known)
    failed = short or any(run.wrong or run.returns_right is False for run in known)
    return bool(known) and not failed and not frozenset.intersection(*(run.untested for run in known))
