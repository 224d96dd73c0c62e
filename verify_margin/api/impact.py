"""The optimum that a model claims to be, and how far its predictions are from that."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .. import progress
from ..arrays import Array
from ..checks import Verdict
from ..checks.judge import is_small, judge
from ..dual import Bias, length
from ..errors import InputError, NotSeparableError, UndecidedError
from ..inputs import as_targets
from ..models import Claims, Request
from ..models.claim import Claim
from ..models.labels import listed, positions
from ..models.predictor import Predictor
from ..problem import AnyProblem
from ..reference import Optimum
from ..reference.solving import Truth, truth_of
from ..results import Impact, finite
from ..solution import Solution

SHARP = 1e-5  # the KKT residual at which SMO's answer stands for the optimum
MAX_STORED_ROWS = 5000  # of a kernel matrix that is stored where SMO falls short: 200 MB


@dataclass(frozen=True)
class Best:
    """What is kept of one sub-problem's optimum."""

    solution: Solution
    b_interval: tuple[Bias, Bias]
    objective: float

    @staticmethod
    def of(truth: Truth) -> Best:
        if not isinstance(truth, Optimum):
            raise truth
        return Best(Solution(truth.w, truth.b, truth.alpha), truth.b_interval, truth.objective)

    def nearest(self, b: Bias, reach: float) -> Solution:
        """Where several b are optimal, a model that has one of them is compared with that one."""
        own, best = np.clip(b, *self.b_interval), self.solution
        return Solution(best.w, own, best.alpha) if length(own - b) <= reach else best


class Comparison:
    """A model beside its optimum. The sub-problems that judging did not solve are solved on first use."""

    def __init__(self, parts: Claims, request: Request, tol: float) -> None:
        self.parts, self.request, self.tol = parts, request, tol
        self.best, self.unit = dict[int, Best](), 1.0
        self.obstacle = ""  # why there is no optimum

    def note(self, index: int, claim: Claim, verdict: Verdict) -> None:
        """Keep what judging a claim showed of its optimum."""
        self.unit = claim.problem.dual.unit
        if claim.solution is None or verdict.failed("finite"):
            self.obstacle = "the model is not one of this data"
        elif verdict.optimum:
            self.best[index] = Best.of(verdict.optimum)
        elif verdict.truth:
            self.obstacle = str(verdict.truth)

    @cached_property
    def optimum(self) -> Predictor | None:
        try:
            return None if self.obstacle else Predictor(self._solved(), self.request, self.parts.breaks_ties)
        except (UndecidedError, NotSeparableError) as error:
            self.obstacle = str(error)
            return None

    def _solved(self) -> Iterator[tuple[Claim, Solution]]:
        for index, claim in enumerate(self.parts):
            assert claim.solution
            if index not in self.best:
                progress.advance("Solving for the optimum", index, len(self.parts))
                self.best[index] = _best(claim.problem, claim.solution.alpha)
            yield claim, self.best[index].nearest(claim.solution.b, self.tol * self.unit)

    def impact(self, test: Request | None, *, ask_model: bool) -> Impact | None:
        """On the test rows, else on the training rows. `ask_model` if its numbers do not give its labels."""
        if (optimum := self.optimum) is None:
            return None
        data = test or self.request
        claimed = ((claim, claim.solution) for claim in self.parts if claim.solution)
        values, ideal = Predictor(claimed, self.request, self.parts.breaks_ties).values_beside(
            optimum, data.X
        )
        reach = self.tol * self.unit
        if optimum.kind != "regression":  # on the optimum's boundary, either side is right
            ideal = np.where((abs(ideal) <= SHARP * self.unit) & (abs(values) <= reach), values, ideal)
        own, best = optimum.predictions(values), optimum.predictions(ideal)
        if ask_model and self.parts.predict:
            own = _spelled_as(optimum.labels, self.parts.predict(data.X))

        found: dict[str, Any] = {"data": "test" if test else "training", "rows": len(own)}
        if optimum.kind == "regression":
            changes, y = np.abs(own - best), as_targets(data.y, len(own)) if data.labelled else None
            scores = [None if y is None else _r_squared(y, predicted) for predicted in (own, best)]
            changed, found["largest_change"] = ~(changes <= reach), finite(float(changes.max()))
        else:
            y = _targets(optimum, data)
            scores = [None if y is None else float(np.mean(predicted == y)) for predicted in (own, best)]
            changed = own != best
        found["metric"] = {"regression": "R²", "one-class": "share inside"}.get(optimum.kind, "accuracy")
        return Impact(changed=int(changed.sum()), score=scores[0], optimum_score=scores[1], **found)


def _best(problem: AnyProblem, near: Array | None) -> Best:
    """A proof stores the kernel matrix. So on a large one SMO goes first, and the judge confirms it."""
    dual = problem.dual
    if not problem.is_linear and not is_small(problem) and len(dual.groups):
        from ..solvers import smo

        found = smo(problem, tol=SHARP / 10, max_iter=300 * dual.n_variables, cache_mb=256)
        verdict, alpha = judge(dual, None, found, SHARP) if found.converged else Verdict([]), found.alpha
        if verdict.status == "pass" and alpha is not None and verdict.decision is not None:
            interval = dual.intercepts(dual.beta_of(alpha), dual.unfold(verdict.decision - found.b))
            return Best(Solution(None, found.b, alpha), interval, verdict.objective or 0.0)
        if problem.n_rows > MAX_STORED_ROWS:
            raise UndecidedError("the problem is too ill-conditioned to solve quickly; scale the features")
    return Best.of(truth_of(problem, near))


def _targets(optimum: Predictor, data: Request) -> Any:
    """The right prediction for each row, if it is known."""
    if optimum.kind == "one-class":
        return 1
    if not data.labelled:
        return None
    y = _spelled_as(optimum.labels, data.y)
    if not set(y.tolist()) & set(optimum.labels):
        found = listed(list(dict.fromkeys(data.y.tolist())))
        raise InputError(f"its labels are {found}; use those of training, {listed(optimum.labels)}")
    return y


def _spelled_as(labels: list[Any], y: Any) -> Any:
    """Each of `y` as the training data spells it, or None. Without labels, `y` itself."""
    y = np.asarray(y).ravel()
    return np.array([*labels, None], dtype=object)[positions(y.tolist(), labels)] if labels else y


@np.errstate(all="ignore")
def _r_squared(y: Array, predicted: Array) -> float | None:
    return finite(float(1 - np.mean((y - predicted) ** 2) / y.var()))
