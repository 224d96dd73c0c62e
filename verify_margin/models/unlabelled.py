"""Regression and one-class models, which have no classes: one claim on all the rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array, Indices, row_key
from ..errors import InputError
from ..family import OneClassProblem, RegressionProblem
from ..kernels import Precomputed
from ..problem import AnyProblem
from ..solution import Solution
from .claim import Claim
from .request import Request
from .training import Claims


def regression(request: Request, name: str, X: Any, **own: Any) -> RegressionProblem:
    """The model's `own` settings, except where the user gives another. It is a ν-SVR if they name a `nu`."""
    request.refuse(name, "class_weight", "epsilon" if "nu" in own else "nu")
    return RegressionProblem(
        X, request.targets(), sample_weight=request.sample_weight, **_settled(request, own)
    )


def one_class(request: Request, name: str, X: Any, **own: Any) -> OneClassProblem:
    request.refuse(name, "class_weight", "epsilon", "C", "intercept")
    return OneClassProblem(X, sample_weight=request.sample_weight, **_settled(request, own))


def tube_of(settings: dict[str, float | None], request: Request) -> dict[str, Any]:
    """A regression's settings. If its file does not tell an ε-SVR from a ν-SVR, the user's option does."""
    unused = ("epsilon" if request.nu else "nu") if {"nu", "epsilon"} <= set(settings) else ""
    return {name: value for name, value in settings.items() if name != unused}


def _settled(request: Request, own: dict[str, Any]) -> dict[str, Any]:
    given = {name: getattr(request, name) for name in ("C", "epsilon", "nu", "intercept") if name in own}
    settled = own | {name: value for name, value in given.items() if value is not None}
    if missing := [name for name, value in settled.items() if value is None]:
        flags = " and ".join("-C" if name == "C" else f"--{name}" for name in missing)
        raise InputError(
            f"the model file does not record {' or '.join(missing)}; pass {flags} as in training"
        )
    return settled


def one_claim(request: Request, problem: AnyProblem, solution: Solution | None, **more: Any) -> Claims:
    solution, rows = None if more.get("mismatch") else solution, np.arange(problem.n_rows)
    claim = Claim(problem.kind, problem, solution, rows, request.steps, understood=request.understood, **more)
    return Claims(1, lambda _: claim)


def expansion_claim(
    request: Request, problem: AnyProblem, rows: Indices, coefficients: Array, solution: Solution, **more: Any
) -> Claims:
    """`solution` has all but α. Support vector v is row `rows[v]`, or −1 if it has none."""
    if orphans := int((rows < 0).sum()):
        more["mismatch"] = f"{orphans:,} of the model's {len(rows):,} support vectors have no row in the data"
    alpha = np.zeros(problem.n_rows)
    alpha[rows] = coefficients
    return one_claim(request, problem, replace(solution, alpha=alpha), **more)


def among_equals(problem: AnyProblem, rows: Indices, coefficients: Array) -> Indices:
    """Which of several equal rows each vector is. They share f, so only their targets and weights can tell.

    At the optimum the positive coefficients are on the highest targets, and the negative on the lowest. Each
    of those rows, from the outside in, takes the coefficient that is nearest its cost.
    """
    if (rows < 0).any() or isinstance(problem.kernel, Precomputed):
        return rows
    targets, costs, placed = vars(problem).get("y", np.zeros(problem.n_rows)), problem.costs, rows.copy()
    vectors: dict[bytes, list[int]] = {}
    for vector, row in enumerate(rows.tolist()):
        vectors.setdefault(row_key(problem.X, row), []).append(vector)
    equals: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(costs).tolist():
        if (key := row_key(problem.X, row)) in vectors:
            equals.setdefault(key, []).append(row)
    for key, free in equals.items():
        for sign in (1, -1) if len(free) >= max(2, len(vectors[key])) else ():
            side = [vector for vector in vectors[key] if (coefficients[vector] > 0) == (sign > 0)]
            free.sort(key=lambda row: (sign * targets[row], costs[row]))
            while side:
                row = free.pop()
                placed[side.pop(int(np.abs(np.abs(coefficients[side]) - costs[row]).argmin()))] = row
    return placed
