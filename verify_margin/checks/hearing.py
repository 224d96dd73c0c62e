"""The work on one answer: which conditions hold, and whether rounding lets that be said."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array
from ..errors import NotSeparableError
from ..proof.bound import objective
from ..proof.evaluator import EPS
from ..results import Check, CheckStatus, Status, overall
from ..solution import Solution
from . import conditions, witness
from .candidate import evaluate, implied
from .conditions import CONDITIONS, Reading
from .witness import Witness

if TYPE_CHECKING:
    from .judge import Judge


@dataclass(frozen=True)
class Verdict:
    checks: list[Check]
    residual: float = math.inf  # the worst in units of functional margin
    margins: Array | None = None
    objective: float | None = None
    at_fault: list[int] = field(default_factory=list)  # the worst first

    @property
    def status(self) -> Status:
        return overall(check.status for check in self.checks)

    def failed(self, name: str) -> bool:
        return any(check.name == name and check.status == "fail" for check in self.checks)

    def plus(self, check: Check) -> "Verdict":
        return replace(self, checks=[*self.checks, check])


class Hearing:
    def __init__(self, judge: "Judge", solution: Solution) -> None:
        self.judge, self.problem, self.tol = judge, judge.problem, judge.tol
        self.solution, self.alpha = solution, solution.alpha
        self.candidate = evaluate(judge.evaluator, solution)
        self.function = (
            None if self.alpha is None else implied(judge.evaluator, self.alpha, self.candidate.expansion)
        )

    def verdict(self) -> Verdict:
        judge, candidate = self.judge, self.candidate
        # Where α is too coarse to carry f, only the optimum shows how much of a miss rounding explains.
        if judge.small or (self.function and self.problem.is_linear and self.function.doubt > self.tol / 10):
            judge.solve(self.alpha)
        best = self._best_witness()
        alpha = self.alpha if self.alpha is not None else best.alpha if best else None
        readings = [*self._of_alpha(best), self._optimality(best), *self._of_objective(best, alpha)]
        by_name = {reading.name: reading for reading in readings}
        checks = [self._check(by_name[name], best) for name in CONDITIONS if name in by_name]
        in_margins = [r for r in readings if CONDITIONS[r.name][1] == 1 and r.residual is not None]
        failing = {check.name for check in checks if check.status == "fail"}
        return Verdict(
            checks,
            max(_or_infinite(reading.residual) for reading in in_margins),
            candidate.margins,
            None
            if candidate.norm is None
            else objective(self.problem, candidate.norm, candidate.b, candidate.margins),
            self._at_fault([reading for reading in in_margins if reading.name in failing]),
        )

    def accepted(self) -> bool:
        if self.alpha is not None and any(self._fails(reading) for reading in self._of_own_alpha):
            return False
        if witness.impossible(self.candidate, self.tol):
            return False
        best = self._best_witness()
        return best is not None and best.residual <= self.tol

    def _best_witness(self) -> Witness | None:
        """Look in the cheapest places first, and stop once the function is shown to be optimal."""
        judge, candidate, tol = self.judge, self.candidate, self.tol
        found: list[Witness | None] = []

        def best() -> Witness | None:
            return min(filter(None, found), key=lambda witness: witness.residual, default=None)

        def enough() -> bool:
            return any(witness and witness.residual + self._doubt(witness) <= tol for witness in found)

        if judge.optimum:
            found.append(self._optimal_witness)
        if self.alpha is not None and self.function is not None:
            if not judge.optimum and any(self._fails(reading) for reading in self._of_own_alpha):
                return None  # it fails whatever other multipliers might show
            found.append(witness.own(candidate, self.alpha, self.function, 0.999 * tol))
        if not enough() and not judge.not_convex:
            found.append(
                witness.recovered(candidate, tol, narrowing=self.problem.n_features <= 500 or judge.small)
            )
        if not enough() and not judge.optimum and judge.solve(self.alpha):
            found.append(self._optimal_witness)
        if not enough() and judge.optimum and self._optimal_witness:
            near = witness.by_objective(candidate, self._optimal_witness, judge.optimum.bounds[0])
            found.append(near if near and near.residual <= tol else None)
        return best()

    @cached_property
    def _optimal_witness(self) -> Witness | None:
        assert self.judge.optimum is not None
        return witness.measure(
            self.candidate, "the optimum's multipliers", self.judge.optimum.alpha, self.judge.ideal
        )

    @cached_property
    def _of_own_alpha(self) -> list[Reading]:
        judge, problem, alpha = self.judge, self.problem, self.alpha
        assert alpha is not None
        assert self.function is not None
        scale = judge.optimum.alpha if judge.optimum else np.clip(alpha, 1e-300, problem.upper + 1e-300)
        stationarity = Reading("stationarity", None, note="no w was given, so α defines it")
        if self.candidate.expansion is None or problem.intercept != "free":
            distance, row = self.candidate.distance(self.function)
            # Rounding α to floats alone moves Σαᵢyᵢxᵢ by this much, which is no fault of the answer.
            stationarity = Reading("stationarity", float(np.maximum(distance - self._alpha_noise[0], 0)), row)
        return [
            *conditions.of_margins(problem, alpha, self.candidate.margins, float(scale.max())),
            *conditions.of_multipliers(problem, alpha, scale),
            stationarity,
        ]

    @cached_property
    def _alpha_noise(self) -> tuple[float, float]:
        """The error, in f and in w, of what an optimal α implies."""
        judge = self.judge
        if not (judge.optimum and self.problem.is_linear):
            return 0.0, 0.0
        ideal = implied(judge.evaluator, judge.optimum.alpha)
        assert ideal.expansion is not None
        in_b = 4 * EPS * self.problem.lift * float(judge.optimum.alpha.sum())
        return (
            ideal.expansion.w_error * judge.evaluator.radius / self.candidate.reach + in_b,
            ideal.expansion.w_error,
        )

    def _of_alpha(self, best: Witness | None) -> list[Reading]:
        if self.alpha is not None:
            return self._of_own_alpha
        names = ["primal-feasibility", "alpha-bounds", "alpha-balance", "stationarity"]
        readings = [
            Reading(name, None, note="no α was given")
            for name in [*names, "complementary-slackness", "support-margin"]
        ]
        if best is None or best.by_objective:
            if self.problem.C is None:
                readings.append(
                    next(
                        conditions.of_margins(
                            self.problem, np.zeros(self.problem.n_rows), self.candidate.margins, 1
                        )
                    )
                )
            return readings
        fitted = [
            *conditions.of_margins(
                self.problem, best.alpha, self.candidate.margins, float(best.alpha.max()) or 1
            ),
            Reading("stationarity", *self.candidate.distance(best.function)),
        ]
        return readings + [replace(reading, note=f"with {best.source}") for reading in fitted]

    def _optimality(self, best: Witness | None) -> Reading:
        if best:
            return Reading("optimality", best.residual, best.worst_row, f"with {best.source}")
        if self.alpha is not None and any(self._fails(reading) for reading in self._of_own_alpha):
            return Reading("optimality", None, note="its own α already fails")
        return Reading("optimality", math.inf, note=str(self.judge.no_optimum or "no multipliers fit"))

    def _of_objective(self, best: Witness | None, alpha: Array | None) -> list[Reading]:
        judge, candidate, optimum = self.judge, self.candidate, self.judge.optimum
        names = [
            "duality-gap",
            "reference-objective",
            *["reference-margin"] * (self.problem.C is None),
            "reference-w",
        ]
        why = str(judge.no_optimum or "the conditions above decide without solving the problem")
        if candidate.norm is None:
            why = "decision values do not show ‖w‖"
        readings = [Reading(name, None, note=why) for name in names]
        if candidate.norm is None or judge.not_convex:
            return readings
        primal = conditions.repaired_objective(candidate, best.alpha if best else alpha)
        function = self.function or (best.function if best else None)
        if alpha is not None and function is not None:
            scale = optimum.objective if optimum else None
            readings.append(conditions.duality_gap(primal, alpha, function, scale, self._alpha_noise[1]))
        if optimum and self._optimal_witness:
            readings += conditions.of_reference(candidate, self.alpha, primal, optimum, self._optimal_witness)
        return readings

    def _doubt(self, best: Witness | None = None) -> float:
        """How far rounding in the judge's own evaluation may have moved a residual."""
        alpha = best.alpha if best else self.alpha
        shifted = 0.0 if alpha is None else self.judge.shift * float(np.abs(alpha).max())
        theirs = float((best.function.error * self.candidate.relevance).max()) if best else 0.0
        return self.candidate.doubt + shifted + theirs

    @property
    def _excuse(self) -> float:
        """How far past its threshold rounding could put a right answer. The answer cannot enlarge it."""
        judge, optimum = self.judge, self.judge.optimum
        if isinstance(judge.no_optimum, NotSeparableError):
            return 0.0  # there is no right answer
        if optimum is None:
            return self._doubt()
        natural = judge.ideal if self.candidate.expansion is None else judge.from_optimal_alpha
        return 4 * (natural.doubt + EPS * abs(optimum.b) + judge.shift * float(optimum.alpha.max()))

    def _fails(self, reading: Reading) -> bool:
        if reading.residual is None:
            return False
        limit = CONDITIONS[reading.name][1] * self.tol
        if reading.residual <= limit:
            return False
        factor, excuse = CONDITIONS[reading.name][1], self._excuse if reading.rounded else 0.0
        if factor > 1:  # it compares objectives, which grow without limit as a margin falls to 0
            excuse = factor * excuse / (1 - excuse) ** 2 if excuse < 1 else math.inf
        return not reading.residual <= limit + excuse

    def _check(self, reading: Reading, best: Witness | None) -> Check:
        name, note = reading.name, reading.note
        threshold = CONDITIONS[name][1] * self.tol
        status: CheckStatus = "inconclusive"
        borrowed = name == "optimality" or (self.alpha is None and not name.startswith("reference"))
        borrowed &= not (name == "primal-feasibility" and self.problem.C is None)
        if reading.residual is None:
            status = "skipped"
        elif (
            reading.residual + (self._doubt(best if borrowed else None) if reading.rounded else 0)
            <= threshold
        ):
            status = "pass"
        elif not self._fails(reading):
            note = "rounding in float64 is too coarse here to decide; centre and scale the data"
        elif borrowed and not self._no_better_witness():
            note = "the optimum is not known well enough to decide"
        else:
            status = "fail"
        residual = reading.residual
        return Check(
            name=name,
            formula=conditions.formula(name, self.problem),
            status=status,
            residual=residual if residual is not None and math.isfinite(residual) else None,
            threshold=None if residual is None else threshold,
            worst_row=reading.row,
            note=note,
        )

    def _no_better_witness(self) -> bool:
        judge = self.judge
        return bool(judge.optimum and judge.sharp) or witness.impossible(
            self.candidate, self.tol + self._excuse
        )

    def _at_fault(self, failing: list[Reading]) -> list[int]:
        by_row = [reading.rows for reading in failing if reading.rows is not None]
        if not by_row:
            return sorted({reading.row for reading in failing if reading.row is not None})
        worst = np.max(by_row, axis=0)
        rows = np.flatnonzero(worst > self.tol)
        return [int(row) for row in rows[np.argsort(-worst[rows], kind="stable")]]


def _or_infinite(residual: float | None) -> float:
    return math.inf if residual is None or math.isnan(residual) else residual
