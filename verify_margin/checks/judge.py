"""From a problem and an answer to a verdict."""

import math
import numbers
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..errors import InputError, NotSeparableError, UndecidedError
from ..problem import Problem
from ..proof.bound import intercepts, objective
from ..proof.definite import definite_shift
from ..proof.evaluator import EPS, Evaluator
from ..reference import Optimum
from ..reference.pipeline import require_solvable, solve_near
from ..results import Check, CheckStatus, Status, overall
from ..solution import Solution
from ..threads import own_threads
from . import conditions, witness
from .candidate import Candidate, evaluate, implied, not_finite, require_shapes
from .conditions import CONDITIONS, Reading
from .witness import Witness

DEFAULT_TOL = 5e-3
SMALL_ROWS, SMALL_ENTRIES = 1000, 200_000  # up to here, every answer is also compared with the optimum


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


def require_tol(tol: float) -> float:
    if not (isinstance(tol, numbers.Real) and 0 < tol < 1):
        raise InputError(f"tol={tol!r} is not valid; pass a number between 0 and 1, such as {DEFAULT_TOL}")
    return float(tol)


class Judge:
    """Judges answers to one problem, and solves it at most once."""

    def __init__(self, problem: Problem, tol: float = DEFAULT_TOL) -> None:
        if not isinstance(problem, Problem):
            raise InputError(f"expected a Problem, not {type(problem).__name__}; pass vm.Problem(X, y)")
        self.problem, self.tol = problem, require_tol(tol)
        self.evaluator = Evaluator(problem)
        self.small = problem.n_rows <= SMALL_ROWS and problem.X.size <= SMALL_ENTRIES
        self.optimum: Optimum | None = None
        self.no_optimum: Exception | None = None  # why solving failed, if it did
        self.shift, self.not_convex = 0.0, ""
        try:
            self.shift = definite_shift(self.evaluator)
        except UndecidedError as error:
            self.no_optimum, self.not_convex = error, str(error)

    def solve(self, start: Array | None = None) -> Optimum | None:
        if self.optimum is None and self.no_optimum is None:
            try:
                require_solvable(self.problem)
                self.optimum = solve_near(self.evaluator, self.shift, start)
            except (InputError, NotSeparableError, UndecidedError) as error:
                self.no_optimum = error
        return self.optimum

    def accepts(self, solution: Solution) -> bool:
        """A quick test for the diagnosis: whether the answer is optimal, with no account of why."""
        with own_threads(self.problem.n_rows), np.errstate(all="ignore"):
            return (
                self.evaluator.in_range and not not_finite(solution) and _Hearing(self, solution).accepted()
            )

    def __call__(self, solution: Solution) -> Verdict:
        require_shapes(self.problem, solution)
        bad = not_finite(solution)
        note = f"NaN or infinity in {' and '.join(bad)}" if bad else ""
        finite = Check(
            name="finite", formula="no NaN or infinity", status="fail" if bad else "pass", note=note
        )
        if bad:
            return Verdict([finite])
        if not self.evaluator.in_range:
            note = "the data is too large or too small to evaluate safely; bring it within 1e±60"
            return Verdict(
                [finite, Check(name="range", formula="no overflow", status="inconclusive", note=note)]
            )
        with (
            own_threads(self.problem.n_rows),
            np.errstate(all="ignore"),
        ):  # an absurd answer overflows, and fails for it
            verdict = _Hearing(self, solution).verdict()
        if self.not_convex:
            formula = "the kernel matrix is positive semidefinite"
            verdict = verdict.plus(
                Check(name="convexity", formula=formula, status="inconclusive", note=self.not_convex)
            )
        return replace(verdict, checks=[finite, *verdict.checks])

    @cached_property
    def ideal(self) -> Candidate:
        """The optimum's function."""
        assert self.optimum is not None
        if self.optimum.proof == "exact" and self.optimum.w is not None:
            return evaluate(self.evaluator, self.optimum)
        function = implied(self.evaluator, self.optimum.alpha)
        return replace(function, b=sum(intercepts(self.problem, self.optimum.alpha, function.values)) / 2)

    @cached_property
    def from_optimal_alpha(self) -> Candidate:
        """Its error is what computing f from a right α can be expected to suffer."""
        assert self.optimum is not None
        return evaluate(self.evaluator, Solution(None, self.optimum.b, self.optimum.alpha))

    @cached_property
    def sharp(self) -> bool:
        """Whether the optimum is known well enough to fail an answer for differing from it."""
        assert self.optimum is not None
        slack = np.maximum(*witness.violations(self.problem, self.optimum.alpha, self.ideal.margins))
        return self.optimum.proof == "exact" or float(slack.max()) + self.ideal.doubt <= self.tol / 10


class _Hearing:
    """The work on one answer."""

    def __init__(self, judge: Judge, solution: Solution) -> None:
        self.judge, self.problem, self.tol = judge, judge.problem, judge.tol
        self.solution, self.alpha = solution, solution.alpha
        self.candidate = evaluate(judge.evaluator, solution)
        self.function = (
            None if self.alpha is None else implied(judge.evaluator, self.alpha, self.candidate.expansion)
        )

    def verdict(self) -> Verdict:
        judge, candidate = self.judge, self.candidate
        if judge.small:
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
            found.append(witness.recovered(candidate, tol))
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
        size = judge.evaluator.size
        noise = (np.count_nonzero(judge.optimum.alpha) + 4) * EPS * float(judge.optimum.alpha @ size)
        return noise * float(size.max()) / self.candidate.reach, noise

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
        shifted = 0.0 if alpha is None else self.judge.shift * float(np.linalg.norm(alpha))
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
        return 4 * (natural.doubt + EPS * abs(optimum.b) + judge.shift * float(np.linalg.norm(optimum.alpha)))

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
