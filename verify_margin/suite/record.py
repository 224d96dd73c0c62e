"""What a run on one target was asked to do, and what it has found."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass, field

from ..diagnosis.outcome import Outcome
from ..diagnosis.runs import Explanation
from ..problem import AnyProblem
from ..results import Reach
from ..targets.describing import Options
from ..targets.libraries import Borrowing
from ..targets.spec import Spec
from .target import Target


@dataclass(frozen=True)
class Plan:
    target: Target
    options: Options
    examples: int
    seed: int
    tol: float
    timeout: float
    strict: bool = False
    explore: bool = True
    data: AnyProblem | None = None
    executor: Executor | None = None
    budget: float = math.inf  # seconds
    every_case: bool = False
    jobs: int = 1  # workers that may fit cases at once


@dataclass
class Campaign:
    """What a run has found so far."""

    plan: Plan
    spec: Spec | None = None
    outcomes: list[Outcome] = field(default_factory=list)  # those that decide the verdict
    envelope: list[Reach] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # why, by property or other part
    warnings: list[str] = field(default_factory=list)
    explanations: list[Explanation] = field(default_factory=list)
    approximation: Explanation | None = None  # the evidence that it only stops short
    smallest: Outcome | None = None
    cut_short: str = ""  # why, if it was
    interrupted: bool = False
    too_slow: int = 0  # cases that timed out, of a solver that is slow on others too
    examined: bool = False  # whether its misses are those of a right solver that stops short

    marked: int = 0  # the first so many cases come before any early stop, so they give the score
    reached: int = 0  # the first so many outcomes are of those
    borrowed: Borrowing = field(default_factory=Borrowing)

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == "fail"]
