"""Which objective an inexact solver heads for. Its answers meet no KKT test, but they are near in value."""

import math
from itertools import product
from statistics import median

from ..checks.function import function_of
from ..cost_rules import C_RULES
from ..problem import Problem
from ..proof.evaluator import Evaluator
from ..reference.solving import optimum_of
from ..results import Cause
from .causes import cause
from .costs import other_rule
from .failure import Failure

NEAR = 0.005  # of a rival's optimum, in the median case
NEARER = 5  # times nearer than to any simpler objective's

_WORDS = {
    "penalised": ("penalised-intercept", "when ½b² is added to the objective"),
    "squared_hinge": ("wrong-loss", "under the squared hinge"),
}


def rival_heading(failures: list[Failure]) -> list[Cause]:
    """The departures of the objective that these answers are nearest to, if one stands out."""
    asked, best, found = failures[0].problem, math.inf, list[Cause]()
    intercepts = dict.fromkeys([asked.intercept, *["penalised"] * (asked.intercept == "free")])
    rivals = product(intercepts, dict.fromkeys([asked.loss, "squared_hinge"]), C_RULES)
    by_changes: dict[int, list[tuple[float, list[Cause]]]] = {}
    for intercept, loss, rule in rivals if asked.C else ():
        changed = [one for one in (intercept, loss) if one not in (asked.intercept, asked.loss)]
        causes = [cause(_WORDS[one][0], f"It heads for the optimum {_WORDS[one][1]}.") for one in changed]
        causes += [other_rule(rule)] * (rule != "C")
        excess = median(_excess(one, rule, intercept=intercept, loss=loss) for one in failures)
        by_changes.setdefault(len(causes), []).append((excess, causes))
    for _, each in sorted(by_changes.items()):
        excess, causes = min(each, key=lambda pair: pair[0])
        if NEARER * excess < best:
            best, found = excess, causes
    return found if best <= NEAR else []


def _excess(failure: Failure, rule: str, **changes: object) -> float:
    problem: Problem = failure.problem
    rival = problem.replace(C=C_RULES[rule].C(problem.C or 1, problem.n_rows), **changes)
    function, optimum = function_of(Evaluator(rival.dual), failure.solution), optimum_of(rival)
    if optimum is None or function.norm is None:
        return math.inf
    return rival.dual.primal(function.norm, failure.solution.b, function.f) / optimum.objective - 1
