"""A wrong answer, and the means to ask whether it would be right under some change."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..checks import Judge, Verdict
from ..checks.candidate import Candidate, evaluate
from ..problem import Problem
from ..solution import Solution

STRUCTURAL = ("alpha-bounds", "alpha-balance", "stationarity")  # every step of a dual method keeps these


@dataclass(frozen=True, eq=False)
class Failure:
    judge: Judge
    solution: Solution
    verdict: Verdict

    @property
    def problem(self) -> Problem:
        return self.judge.problem

    @cached_property
    def candidate(self) -> Candidate:
        return evaluate(self.judge.evaluator, self.solution)

    @cached_property
    def values(self) -> Array:
        """f at each row."""
        return self.problem.y * self.candidate.margins

    @cached_property
    def fault(self) -> str:
        """The first of STRUCTURAL that it breaks; else "b" if only that is wrong; else "w"."""
        if broken := next(filter(self.verdict.failed, STRUCTURAL), None):
            return broken
        return "b" if self.optimal_for(self.problem, self.with_best_b(self.problem)) else "w"

    def optimal_for(
        self, problem: Problem, solution: Solution | None = None, *, tol: float | None = None
    ) -> bool:
        judge = (
            self.judge if problem is self.problem and tol is None else Judge(problem, tol or self.judge.tol)
        )
        return judge.accepts(solution or self.solution)

    def shifted(self, change: float) -> Solution:
        """The same answer with another b."""
        decision = self.solution.decision
        return replace(
            self.solution,
            b=self.solution.b + change,
            decision=None if decision is None else decision + change,
        )

    def with_best_b(self, problem: Problem) -> Solution:
        """The same answer with the b that minimises this problem's objective, or that its α implies."""
        alpha, y = self.solution.alpha, problem.y
        if problem.intercept == "none":
            return self.shifted(-self.solution.b)
        if problem.intercept == "penalised" and alpha is not None:
            return self.shifted(problem.lift * float(alpha @ y) - self.solution.b)
        kinks = y - self.values  # the change of b that puts each row on its margin
        used = problem.costs > 0
        if problem.C is None:
            return self.shifted((kinks[used & (y > 0)].max() + kinks[used & (y < 0)].min()) / 2)
        b = self.solution.b
        low, high = min(float(kinks.min()), -b), max(float(kinks.max()), -b)
        for _ in range(50):  # the loss is convex in b, so bisect on its slope
            middle = (low + high) / 2
            slack = (y * (kinks - middle)).clip(0)
            pull = (problem.costs * y) @ (2 * slack if problem.loss == "squared_hinge" else np.sign(slack))
            pull -= (b + middle) / problem.lift if problem.lift else 0.0
            low, high = (middle, high) if pull > 0 else (low, middle)
        return self.shifted(low)


def excess_objective(judge: Judge, verdict: Verdict) -> float | None:
    """How far the answer's objective is above the optimum, relative to it, where both are known."""
    optimum, objective = judge.optimum, verdict.objective
    return (
        objective / optimum.objective - 1
        if optimum and objective is not None and objective < np.inf
        else None
    )
