"""One case that was put to a solver, and what came of it."""

from dataclasses import dataclass
from functools import cached_property

from ..arrays import Array
from ..checks import Verdict
from ..problem import AnyProblem, Problem
from ..results import Location, Status
from ..solution import Solution
from .failure import Failure


@dataclass(frozen=True)
class Exercise:
    property: str
    family: str  # the kind of data
    problem: AnyProblem


@dataclass(frozen=True, eq=False)
class Outcome:
    exercise: Exercise
    problem: AnyProblem  # the one that it claims to have solved: under ν, its answer gives the C
    tol: float
    verdict: Verdict  # without an answer it has no checks
    solution: Solution | None = None  # None too where it shows only labels
    labels: tuple[Array, Array] | None = None  # points, and whether it calls each positive
    trouble: str = ""  # "crash" or "timeout", where there is no answer
    error: str = ""
    location: Location | None = None
    printed: str = ""
    overwrote: bool = False

    @property
    def status(self) -> Status:
        return "fail" if self.trouble else self.verdict.status

    @property
    def symptom(self) -> str:
        """How it fails, if it does: "crash", "timeout", "not-finite", "wrong" or "predict-mismatch"."""
        failed = {check.name for check in self.verdict.checks if check.status == "fail"}
        if self.trouble or "finite" in failed:
            return self.trouble or "not-finite"
        return "wrong" if failed - {"predict"} else "predict-mismatch" if failed else ""

    @property
    def residual(self) -> float:
        """In units of margin. Labels alone show how far from 0 the optimal f is where they are wrong."""
        boundary = [check.residual or 0.0 for check in self.verdict.checks if check.name == "boundary"]
        return boundary[0] if boundary and not self.solution else self.verdict.residual

    @cached_property
    def failure(self) -> Failure:
        assert self.solution
        assert isinstance(self.problem, Problem)
        return Failure(self.problem, self.solution, self.verdict, self.tol)
