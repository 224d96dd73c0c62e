"""Why an answer to a regression, one-class or multiclass problem is not optimal.

As for a binary one, every rival is tried first, and stopping early last.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np

from ..arrays import is_sparse
from ..checks import Verdict, is_optimal
from ..checks.function import DecisionFunction, function_of, implied
from ..checks.judge import is_small
from ..errors import InputError
from ..family.multiclass import LOSS_NAMES
from ..family.regression import RegressionLoss
from ..kernels import Precomputed
from ..problem import AnyProblem
from ..proof.evaluator import Evaluator
from ..reference.guesses import from_newton
from ..results import Cause
from ..scalings import SCALINGS
from ..solution import Solution
from . import kernel
from .causes import cause
from .failure import STRUCTURAL

SEARCHED = 1000  # variables up to which a setting is searched for by solving
DISTINCT = 1.1  # a stall can suit a setting this near the one that was asked, unless α itself shows it
NEAR = 0.1  # of the optimum, that the dual objective still lacks
LIBSVM_TOL, LIBLINEAR_TOL = 1e-3, 0.1
FIX_B = (
    "Compute b from the free rows, those with 1e-3·C < |alpha| < (1 − 1e-3)·C, which lie on the margin or on "
    "the edge of the tube. If there is none, take the middle of the interval that the other rows allow."
)
SETTINGS = {
    "C": ("wrong-c", "Train with the C that is claimed, or claim the C that was used."),
    "epsilon": (
        "wrong-epsilon",
        "ε is half the tube's width, in the units of y: the loss is max(0, |y − f| − ε).",
    ),
    "nu": ("wrong-nu", "The multipliers sum to ν times the sum of their bounds, one bound for each row."),
}
INTERCEPTS = {
    "none": ("no-intercept", "of the problem without an intercept", "Fit a b, or claim no intercept."),
    "penalised": (
        "penalised-intercept",
        "when ½b² is added to the objective",
        "Claim a penalised intercept.",
    ),
    "free": ("wrong-intercept", "with a free intercept", "Claim a free intercept."),
}

Rival = tuple[Cause, AnyProblem, Solution]  # the cause holds if that solution is optimal for that problem


def causes_of(problem: AnyProblem, solution: Solution, verdict: Verdict, tol: float) -> list[Cause]:
    miss = _Miss(problem, solution, verdict, tol)
    within = min(tol, max(tol, verdict.residual) / 4)  # near the threshold, a rival may fit a stall by chance
    with np.errstate(all="ignore"):
        found = kernel.float32_cause(miss.function, solution, verdict, tol)
        rivals = (why for why, other, answer in miss.rivals() if is_optimal(other, answer, within))
        found = found or next(rivals, None) or miss.stopped_short()
    return [found] if found else []


@dataclass(frozen=True, eq=False)
class _Miss:
    problem: AnyProblem
    solution: Solution
    verdict: Verdict
    tol: float

    @cached_property
    def function(self) -> DecisionFunction:
        return function_of(Evaluator(self.problem.dual), self.solution)

    def rivals(self) -> Iterator[Rival]:
        for why, solution in self._other_answers():
            yield why, self.problem, solution
        for why, changes in self._other_problems():
            with suppress(InputError):  # no such problem
                yield why, (other := self.problem.replace(**changes)), self.solution
                if other.kind == "one-class" and "nu" in changes:  # it may have been scaled by the ν asked
                    yield why, other, self.solution.times(changes["nu"] / self.problem.arguments["nu"])

    def _other_answers(self) -> Iterator[tuple[Cause, Solution]]:
        solution, dual, optimum = self.solution, self.problem.dual, self.verdict.optimum
        fix = "f(x) = w·x + b, so b is −rho."
        yield cause("flipped-sign", "−f is the optimum.", fix), solution.times(-1)
        if self.problem.kind == "one-class":
            total = float(dual.totals[0])
            summary = f"It is the optimum on the scale Σα = 1. Here Σα = ν·n = {total:.6g}, as in LIBSVM."
            yield cause("other-scale", summary, "Multiply α, w and b by ν·n."), solution.times(total)
        if solution.decision is not None:
            if optimum and dual.balanced:
                shift = np.median(optimum.decision_function(self.problem.X) - solution.decision)
                yield (
                    cause("wrong-intercept", "Only its b is wrong.", FIX_B),
                    Solution(decision=solution.decision + shift),
                )
            return
        yield (
            cause("wrong-intercept", "Only its b is wrong: it has the wrong sign.", fix),
            replace(solution, b=-solution.b),
        )
        best = optimum.b if optimum else None
        if solution.alpha is not None:
            best = dual.intercept(dual.beta_of(solution.alpha), self.function.f - dual.spread(solution.b))
        if best is not None:
            summary = "Only its b is wrong." + ("" if np.ndim(best) else f" With b = {best:.6g} it passes.")
            yield cause("wrong-intercept", summary, FIX_B), replace(solution, b=best)

    def _other_problems(self) -> Iterator[tuple[Cause, dict[str, Any]]]:
        problem, given = self.problem, self.problem.arguments
        losses = LOSS_NAMES | {name: name.replace("_", " ") for name in get_args(RegressionLoss)}
        for loss, words in losses.items():
            if given.get("loss", loss) != loss:
                fix = "Use the loss that is claimed, or claim the one that was used."
                yield cause("wrong-loss", f"It is the optimum under the {words} loss.", fix), {"loss": loss}
        for intercept, (id, words, fix) in INTERCEPTS.items():
            if given.get("intercept", intercept) != intercept:
                yield cause(id, f"It is the optimum {words}.", fix), {"intercept": intercept}
        if problem.sample_weight is not None:
            yield (
                cause("weights-ignored", "It is the optimum when all rows have weight 1."),
                {"sample_weight": None},
            )
        names = [name for name in SETTINGS if given.get(name) is not None]
        for name in names:
            yield from (self._setting(name, value) for value in self._likely(name))
        changes = kernel.CHANGES.get(problem.kernel.name, {}) if problem.n_rows <= kernel.MAX_ROWS else {}
        for words, change in changes.items():
            summary = f"Under the {problem.kernel.name} kernel it is the optimum for {words}."
            yield cause("wrong-kernel", summary), {"kernel": change(problem)}
        if is_small(problem) and not (is_sparse(problem.X) or isinstance(problem.kernel, Precomputed)):
            for scaling in SCALINGS.values() if problem.n_rows >= 10 else ():
                summary = f"It is the optimum for {scaling.words}."
                yield cause("wrong-data", summary), {"X": scaling.of(problem.X)(problem.X)}
        for name in names:
            yield from (self._setting(name, value) for value in self._searched(name))

    def _setting(self, name: str, value: float) -> tuple[Cause, dict[str, Any]]:
        id, fix = SETTINGS[name]
        return cause(id, f"It is the optimum for {name} = {value:.4g}.", fix), {name: value}

    def _likely(self, name: str) -> Iterator[float]:
        """What the answer shows, and then the usual slips."""
        asked, n = self.problem.arguments[name], self.problem.n_rows
        shown = self._shown_tube() if name == "epsilon" else self._shown_by_alpha(name)
        near = 1.001 if name != "epsilon" else DISTINCT
        if shown is not None and not asked / near <= shown <= asked * near:
            yield from (float(f"{shown:.2g}"), shown) if name == "epsilon" else (shown,)
        yield from {"C": (asked / n, asked * n), "epsilon": (0.0, 0.1), "nu": (1 - asked,)}[name]
        yield from (2 * asked, asked / 2)

    def _shown_by_alpha(self, name: str) -> float | None:
        """ν from the multipliers' sum, or C from the largest of them that C bounds."""
        problem, dual, alpha = self.problem, self.problem.dual, self.solution.alpha
        if alpha is None or not alpha.any():
            return None
        if name == "nu":
            return float(np.abs(alpha).sum() / problem.costs.sum())
        bounded = dual.used & (dual.upper == np.repeat(problem.costs, dual.per_row))
        shares = np.abs(dual.beta_of(alpha))[bounded] / dual.upper[bounded]
        return float(problem.arguments["C"] * shares.max()) if bounded.any() else None

    def _shown_tube(self) -> float | None:
        """The ε that puts the free support vectors on the tube, or else the two most alike misses."""
        dual, alpha = self.problem.dual, self.solution.alpha
        beta = np.zeros(dual.n_variables) if alpha is None else dual.beta_of(alpha)
        tubes = dual.tube + dual.sign * dual.scores(beta, self.function.f)
        if alpha is not None:
            free = (np.abs(beta) > 1e-6 * np.abs(beta).max()) & (np.abs(beta) < (1 - 1e-6) * dual.upper)
            return (
                dual.unit * abs(round(float(np.median(tubes[free])) / dual.unit, 9)) if free.any() else None
            )
        tubes = np.unique(tubes[dual.used & (tubes > 0)])
        return float(tubes[np.diff(tubes).argmin()]) if len(tubes) > 1 else None

    def _searched(self, name: str) -> Iterator[float]:
        """The value at which the optimum's w is as long as the answer's."""
        from scipy.optimize import brentq

        problem, norm, asked = self.problem, self.function.norm, self.problem.arguments[name]
        if not norm or problem.dual.n_variables > SEARCHED or not is_small(problem):
            return
        start = math.log(asked or problem.dual.unit / 100)

        def surplus(power: float) -> float:
            evaluator = Evaluator(problem.replace(**{name: math.exp(power)}).dual)
            beta = from_newton(evaluator)
            return math.nan if beta is None else evaluator.expand(beta).norm - norm

        with suppress(ValueError, RuntimeError):  # no such problem, or no such value
            first = surplus(start)
            step = math.log(4) * (1 if (first < 0) == (name != "epsilon") else -1)
            for count in range(1, 7):
                end = min(start + count * step, 0.0 if name == "nu" else math.inf)
                if surplus(end) * first <= 0:
                    value = math.exp(brentq(surplus, start + (count - 1) * step, end, xtol=1e-5, maxiter=30))
                    if not asked / DISTINCT < value < asked * DISTINCT:
                        yield from (float(f"{value:.3g}"), value)
                    return

    def stopped_short(self) -> Cause | None:
        problem, solution, verdict, dual = self.problem, self.solution, self.verdict, self.problem.dual
        reached, evidence = f"The KKT residual reached is {verdict.residual:.2g}.", ""
        if solution.alpha is not None and any(map(verdict.failed, STRUCTURAL)):
            return None
        if solution.converged is False:
            evidence = "It says that it stopped before it converged."
        elif solution.alpha is None:
            by_liblinear = problem.is_linear and not dual.balanced and problem.n_rows >= 20
            if by_liblinear and is_optimal(problem, solution, LIBLINEAR_TOL):
                evidence = "It is as near as LIBLINEAR's default tolerance asks."
        elif verdict.residual * dual.unit <= LIBSVM_TOL:
            evidence = f"It meets LIBSVM's absolute tolerance, but f varies by only {dual.unit:.2g}."
        elif optimum := verdict.optimum:
            beta = dual.beta_of(solution.alpha)
            reach = dual.objective(beta, implied(self.function.evaluator, beta).norm or 0)
            if optimum.objective - reach <= NEAR * abs(optimum.objective):
                evidence = f"α is feasible, and its dual objective is within {NEAR:.0%} of the optimum."
        return cause("not-converged", f"{evidence} {reached}") if evidence else None
