"""CVXPY's own primal and dual against each other, the proof and an answer, on a hard margin."""

import math
from itertools import combinations

import numpy as np

from ..errors import UndecidedError
from ..problem import Problem
from ..proof.evaluator import Evaluator
from ..reference import Optimum, textbook
from ..results import Check
from ..solution import Solution
from . import consequences
from .function import DecisionFunction, function_of, optimal_function
from .verdict import CONDITIONS

NAME = "cvxpy-agreement"
STATEMENT = "on a hard margin, CVXPY's primal and dual agree with each other, with the proof and with it"
CLOSE = 0.01  # of tol: how near CVXPY must come to the proven optimum to count
ROOM = 1.25  # of tol: what an answer at tol from the optimum can then be from CVXPY's


@np.errstate(all="ignore")
def check_against_cvxpy(problem: Problem, optimum: Optimum, answer: Solution, tol: float) -> Check:
    """Where CVXPY itself misses, the check is skipped with a note: that is no fault of the answer.

    The answer is held to `reference-margin` and `reference-f`, with each of CVXPY's answers as the reference.
    """
    evaluator = Evaluator(problem.dual)
    try:
        references = [function_of(evaluator, route(problem)) for route in (textbook.primal, textbook.dual)]
    except UndecidedError as error:
        return Check(name=NAME, formula=STATEMENT, status="skipped", note=str(error))
    ideal = optimal_function(evaluator, optimum)
    if not all(_distance(*pair) <= CLOSE * tol for pair in combinations([*references, ideal], 2)):
        note = "CVXPY's primal and dual miss each other or the proven optimum, so the proof alone decides"
        return Check(name=NAME, formula=STATEMENT, status="skipped", note=note)
    function = function_of(evaluator, answer)
    residual = max(_distance(function, one) for one in references)
    threshold = ROOM * tol
    return Check(
        name=NAME,
        formula=STATEMENT,
        status="pass" if residual <= threshold else "fail",
        residual=residual if residual < math.inf else None,
        threshold=threshold,
    )


def _distance(function: DecisionFunction, reference: DecisionFunction) -> float:
    """In units of `tol`'s own: each miss is divided by its condition's factor."""
    in_f = consequences.of_f(function, reference).least / CONDITIONS["reference-f"][1]
    if function.norm is None:
        return in_f
    in_margin = abs(consequences.length(reference) / consequences.length(function) - 1)
    return max(in_f, in_margin / CONDITIONS["reference-margin"][1])
