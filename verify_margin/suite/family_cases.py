"""Well-conditioned cases for regression, one-class and multiclass solvers."""

import math
from typing import Any

import numpy as np

from ..arrays import squared_norms
from ..family import RegressionProblem
from ..kernels import Polynomial
from ..problem import AnyProblem
from ..targets.spec import Spec

MAX_STIFFNESS = 30  # C‖x‖², in the problem's unit
SHARES = {"linear": 3, "rbf": 2, "polynomial": 1}


def family_strategies(
    spec: Spec, kernels: dict[str, Any], width: dict[str, Any]
) -> dict[str, tuple[int, Any]]:
    """name: (share of the examples, strategy)"""
    from hypothesis import strategies as st

    from .. import strategies as of

    options = width | {"rows": (max(spec.least_rows, 4), spec.least_rows + 22)}
    if "nu" in spec.roles | spec.fixed or spec.kind == "one-class":
        options["nu"] = st.sampled_from([0.5, 0.25, 0.35, 0.75])
    problems: Any = {
        "regression": of.regression_problems,
        "one-class": of.one_class_problems,
        "multiclass": of.multiclass_problems,
    }[spec.kind]
    found = {
        f"{spec.kind}, {name}": (SHARES[name], problems(kernel=kernels[name], **options))
        for name in spec.kernels
    }
    if spec.weighted:
        found["weighted"] = 1, problems(kernel=kernels[next(iter(spec.kernels))], **options).map(_weighted)
    return found


def well_conditioned(spec: Spec, problem: AnyProblem) -> AnyProblem | None:
    """Solvers stop at an absolute tolerance, so f must vary by about 1, on the scale that they use."""
    if isinstance(problem.kernel, Polynomial):
        problem = problem.replace(X=problem.X / 4)
    if problem.kind == "one-class":
        return (
            problem if problem.dual.unit >= 0.4 * (problem.dual.totals[0] if spec.unit_sum else 1) else None
        )
    if isinstance(problem, RegressionProblem) and problem.dual.unit < 1:
        problem = problem.replace(y=problem.y * 2.0 ** math.ceil(-math.log2(problem.dual.unit)))
        if problem.dual.unit < 1:  # its targets are all the same
            return None
    stiffness = problem.costs.max() * (squared_norms(problem.X).max() if problem.is_linear else 1)
    excess = stiffness / problem.dual.unit / MAX_STIFFNESS
    return (
        problem.replace(X=problem.X / 2.0 ** math.ceil(math.log2(excess) / 2))
        if excess > 1 and problem.is_linear
        else problem
    )


def _weighted(problem: AnyProblem) -> AnyProblem:
    return problem.replace(sample_weight=np.resize([1, 0.5, 2, 1, 2], problem.n_rows))
