"""Other objectives for which an answer may be the optimum: another C, loss, intercept or weighting."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from .. import progress
from ..checks.judge import is_small
from ..problem import Intercept, Loss, Problem
from ..results import Cause
from .causes import Diagnosis, cause, explained
from .costs import describe_C, with_likely_C
from .failure import Failure
from .intercept import wrong_intercept

_SUMMARIES = {
    "wrong-loss": "It is the optimum under the {loss} loss.",
    "penalised-intercept": "It is the optimum when ½b² is added to the objective.",
    "no-intercept": "It is the optimum of the problem without an intercept.",
    "weights-ignored": "It is the optimum when the rows that it uses all have weight 1.",
}


@dataclass(frozen=True)
class Rival:
    """A departure from the problem as it was posed. None leaves a part as it is."""

    loss: Loss | None = None
    intercept: Intercept | None = None
    unweighted: bool = False
    other_C: bool = False
    refit_b: bool = False

    @property
    def causes(self) -> list[str]:
        named = {
            "wrong-loss": self.loss,
            "no-intercept": self.intercept == "none",
            "penalised-intercept": self.intercept == "penalised",
            "weights-ignored": self.unweighted,
            "wrong-c": self.other_C,
            "wrong-intercept": self.refit_b or self.intercept == "free",
        }
        return [name for name, applies in named.items() if applies]

    def explains(self, failure: Failure, tol: float | None = None) -> Problem | None:
        """The problem of this kind for which the answer is optimal, if there is one."""
        for posed in self._posed(failure.problem):
            for other in with_likely_C(failure, posed, len(self.causes) == 1) if self.other_C else [posed]:
                solution = failure.with_best_b(other) if self.refit_b else failure.solution
                if failure.optimal_for(other, solution, tol=tol):
                    return other
        return None

    def _posed(self, problem: Problem) -> Iterator[Problem]:
        changes = {name: value for name in ("loss", "intercept") if (value := getattr(self, name))}
        changes |= {"sample_weight": None} if self.unweighted else {}
        yield problem.replace(**changes) if changes else problem
        if self.unweighted and not problem.costs.all():  # weights that only select rows
            yield problem.replace(**changes | {"sample_weight": np.sign(problem.costs)})


def _rivals(problem: Problem, weighted: bool) -> list[Rival]:
    """The simplest first."""
    losses: list[Loss | None] = [None, "squared_hinge" if problem.loss == "hinge" else "hinge"]
    intercepts: list[Intercept | None] = [None, "none", "penalised", "free"]
    found = [
        Rival(*parts)
        for parts in product(losses, intercepts, {False, weighted}, (False, True), (False, True))
        if parts[1] != problem.intercept and not (parts[1] == "free" and parts[4])
    ]
    return sorted(
        (one for one in found if 1 <= len(one.causes) <= 3), key=lambda one: (len(one.causes), one.other_C)
    )


def other_objective(
    failures: list[Failure], count: int, *, changes: tuple[int, ...], tol: float | None = None
) -> Diagnosis:
    """Of the simplest rivals with so many `changes` that explain enough, the one that explains most."""
    problem = failures[0].problem
    rivals = _rivals(problem, any(failure.problem.sample_weight is not None for failure in failures))
    rivals = [rival for rival in rivals if len(rival.causes) in changes]
    if not is_small(problem) or len(failures) < 3:  # on few cases, many changes at once fit by chance
        most = 2 if problem.n_rows >= 10 else 1
        rivals = [
            one for one in rivals if len(one.causes) <= (1 if one.other_C and not is_small(problem) else most)
        ]
    best, hits, simplest = Diagnosis(), 0, max(changes)
    for done, rival in enumerate(rivals):
        progress.advance("Looking for the cause", done, len(rivals))
        if hits == len(failures) or len(rival.causes) > simplest:
            break
        test = partial(rival.explains, tol=tol)
        if len(found := explained(failures, test)) > hits and (causes := _describe(rival, found, count, tol)):
            best, hits, simplest = Diagnosis(causes, test), len(found), len(rival.causes)
    return best


def other_class_costs(failure: Failure) -> Diagnosis:
    """A C for the negative class and another for the positive, under which the answer is optimal."""
    problem, alpha = failure.problem, failure.solution.alpha
    if alpha is None or problem.loss != "hinge" or problem.n_rows < 20 or not problem.costs.all():
        return Diagnosis()
    low, high = (float(alpha[problem.y == sign].max()) for sign in (-1, 1))
    if not 1e-30 < min(low, high) <= max(low, high) < 1e30:
        return Diagnosis()
    if not failure.optimal_for(problem.replace(C=1.0, sample_weight=np.where(problem.y > 0, high, low))):
        return Diagnosis()
    summary = f"It is the optimum for C = {low:.4g} in the negative class and {high:.4g} in the positive."
    return Diagnosis([cause("wrong-c", summary, "Claim the class weights that training used.")])


def _describe(
    rival: Rival, found: list[tuple[Failure, Problem]], count: int, tol: float | None
) -> list[Cause]:
    if rival == Rival(refit_b=True) and not tol:
        return wrong_intercept([failure for failure, _ in found], count)
    causes: list[Cause] = []
    for name in rival.causes:
        words: tuple[str, str] | None
        if name == "wrong-c":
            words = describe_C(found, rival.refit_b)
        elif name != "wrong-intercept":
            words = _SUMMARIES[name].format(loss=str(rival.loss).replace("_", " ")), ""
        elif rival.refit_b:
            words = "With b fitted again, it is that optimum." if causes else "Only its b is wrong.", ""
        else:
            words = "It is the optimum with a free intercept.", "Claim a free intercept."
        if words is None:
            return []
        causes.append(
            cause(
                name, words[0] + (f" (To within {tol:g} only: it is also inexact.)" if tol else ""), words[1]
            )
        )
    return causes
