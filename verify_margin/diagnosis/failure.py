"""A wrong answer, and the means to ask whether it would be right under some change."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..checks import Verdict, is_optimal
from ..checks.function import DecisionFunction, function_of
from ..problem import Problem
from ..proof.evaluator import Evaluator
from ..solution import Solution

STRUCTURAL = ("alpha-bounds", "alpha-balance", "stationarity")  # every step of a dual method keeps these


@dataclass(frozen=True, eq=False)
class Failure:
    problem: Problem
    solution: Solution
    verdict: Verdict
    tol: float

    @cached_property
    def function(self) -> DecisionFunction:
        return function_of(Evaluator(self.problem.dual), self.solution)

    @property
    def f(self) -> Array:
        """At each row."""
        return self.function.f

    @property
    def margins(self) -> Array:
        return self.problem.y * self.f

    @cached_property
    def fault(self) -> str:
        """The first of STRUCTURAL that it breaks; else "b" if only that is wrong; else "w"."""
        broken = next(filter(self.verdict.failed, STRUCTURAL), None)
        if broken and self.solution.alpha is not None:
            return broken
        return "b" if self.optimal_for(self.problem, self.with_best_b(self.problem)) else "w"

    def optimal_for(
        self, problem: Problem, solution: Solution | None = None, *, tol: float | None = None
    ) -> bool:
        return is_optimal(problem, solution or self.solution, tol or self.tol)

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
        dual, alpha, b = problem.dual, self.solution.alpha, self.solution.b
        if not dual.balanced and (alpha is not None or not dual.lift):
            return self.shifted(dual.intercept(dual.sign * (0 if alpha is None else alpha), self.f) - b)
        if dual.is_hard:
            return self.shifted(dual.intercept(np.zeros(dual.n_rows), self.f))
        kinks = dual.target - self.f  # the change of b that puts each row on its margin
        low, high = min(float(kinks.min()), -b), max(float(kinks.max()), -b)
        for _ in range(50):  # the objective is convex in b, so bisect on its slope
            middle = (low + high) / 2
            pull = dual.pull(self.f + middle).sum() - ((b + middle) / dual.lift if dual.lift else 0.0)
            low, high = (middle, high) if pull > 0 else (low, middle)
        return self.shifted(low)
