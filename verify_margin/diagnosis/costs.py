"""Which other C an answer may be the optimum for, and the rule that gives that C in every case."""

from collections.abc import Iterator

import numpy as np

from ..arrays import dense
from ..checks.judge import is_small
from ..cost_rules import C_RULES, CostRule
from ..problem import Problem
from ..results import Cause
from .causes import cause
from .failure import Failure

DISTINCT = 1.1  # without α to show the bound, a stall can suit a C this near the one that was asked

_FIXES = {
    "C/n": "Sum the losses instead of averaging them.",
    "C/2n": "Sum the losses instead of averaging them, and halve ‖w‖².",
    "C/2": "The penalty is ½‖w‖², whose gradient is w, not 2w, and the loss has no ½.",
    "nC": "Apply the penalty once for each pass over the data, and C to each row's loss.",
    **dict.fromkeys(("1/C", "1/2C", "1/nC", "1/2nC"), "C multiplies the loss, not ‖w‖²."),
}


def other_rule(name: str) -> Cause:
    fix = f"{_FIXES.get(name, 'Bound each α by C itself.')} If it is meant, pass --map C-rule={name}."
    return cause("wrong-c", f"It solves {name} in place of C.", fix)


def with_likely_C(failure: Failure, problem: Problem, thorough: bool) -> Iterator[Problem]:
    tol, shows_bound = failure.tol, failure.solution.alpha is not None and problem.loss == "hinge"
    near = 1.001 if shows_bound else DISTINCT
    # Without α, a tight answer on many rows shows its C only if few rows are taken to be on the margin.
    crowded = failure.solution.alpha is None and not is_small(problem)
    for band in (tol / 50, 4 * tol) if crowded else (4 * tol,):
        estimate = _estimate_C(failure, problem, band)
        if (
            estimate
            and 1e-30 < estimate < 1e30
            and not (problem.C and 1 / near < estimate / problem.C < near)
        ):
            yield problem.replace(C=estimate)
    if problem.C is not None and (failure.margins[problem.costs > 0] > 0.9).all():
        yield problem.replace(C=None)
    if thorough and problem.C is not None and failure.solution.alpha is None and is_small(problem):
        yield from (
            problem.replace(C=rule.C(problem.C, problem.n_rows))
            for name, rule in C_RULES.items()
            if name != "C"
        )


def _estimate_C(failure: Failure, problem: Problem, band: float) -> float | None:
    """The C under which the rows inside the margin, by more than `band`, pull as hard as the answer shows."""
    used, alpha, w = problem.costs > 0, failure.solution.alpha, failure.solution.w
    weight = np.ones(problem.n_rows) if problem.sample_weight is None else problem.sample_weight
    slack = (1 - failure.margins).clip(0)
    inside = used & (slack > band)
    pull = weight * (2 * slack if problem.loss == "squared_hinge" else inside)  # α / C
    if alpha is not None and problem.loss == "hinge":
        return float((alpha[used] / weight[used]).max())
    if alpha is not None:
        return float(alpha @ pull / (pull @ pull)) if pull.any() else None
    if not pull.any():
        return None
    # Stationarity is linear in C and in the α of the rows on the margin: fit them.
    from scipy.optimize import nnls

    evaluator, y = failure.function.evaluator, problem.y
    edge = used & ~inside & (failure.margins < 1 + band) & (problem.loss == "hinge")
    rows = np.flatnonzero(edge)
    if (len(rows) + 1) * (problem.n_rows if w is None else problem.n_features) > 5_000_000:
        return None
    if w is not None:
        columns = np.vstack([problem.X.T @ (pull * y), dense(problem.X[rows]) * y[rows, None]]).T
        wanted, b = w, failure.solution.b
    else:
        columns = np.column_stack(
            [evaluator.expand(pull * y).values, evaluator.block(slice(None), rows) * y[rows]]
        )
        wanted, b = failure.f - failure.f.mean(), 0.0
        columns = columns - columns.mean(axis=0)
    if problem.intercept != "none":
        columns = np.vstack([columns, np.append(pull @ y, y[rows])])
        wanted = np.append(wanted, b / problem.dual.lift if problem.dual.lift else 0.0)
    try:
        return float(nnls(columns, wanted)[0][0])
    except RuntimeError, ValueError:
        return None


def describe_C(explained: list[tuple[Failure, Problem]], refit_b: bool) -> tuple[str, str] | None:
    """What C it solves for, by a rule that holds in every case, and the fix."""
    failures = [failure for failure, _ in explained]

    def holds(costs: list[float | None]) -> bool:
        hits = sum(
            failure.optimal_for(
                posed := other.replace(C=C),
                failure.with_best_b(posed) if refit_b else None,
                tol=4 * failure.tol,
            )
            for (failure, other), C in zip(explained, costs, strict=True)
        )
        return hits >= 0.9 * len(explained)

    found = [other.C for _, other in explained]
    if len(explained) == 1:
        solved = "a hard margin" if found[0] is None else f"C = {found[0]:.4g}"
        return (
            f"It is the optimum for {solved}.",
            "Train with the C that is claimed, or claim the C that was used.",
        )
    if holds([None] * len(explained)):
        return (
            "It solves a hard margin whatever C is.",
            "Bound each α by C. If it is meant, pass --map C=none.",
        )
    typical = float(f"{np.median([C for C in found if C] or [1]):.3g}")
    if holds([typical] * len(explained)):
        return (
            f"It always solves C = {typical:g}.",
            f"Use the C that is passed in, or declare it: --map C={typical:g}.",
        )
    if len(asked := [failure.problem.C for failure in failures if failure.problem.C]) == len(failures):
        ratio = float(
            f"{np.median([(C or 1e30) / given for C, given in zip(found, asked, strict=True)]):.3g}"
        )
        for name, rule in (C_RULES | {f"{ratio:g}C": CostRule(ratio)}).items():
            if name != "C" and holds(
                [rule.C(C, failure.problem.n_rows) for C, failure in zip(asked, failures, strict=True)]
            ):
                return other_rule(name).summary, other_rule(name).fix
    if any(failure.solution.alpha is None for failure in failures):
        return None  # on small cases, most answers suit some C
    return (
        "Each answer is the optimum for some other C.",
        "Make C the upper bound of each α, or the weight of each loss.",
    )
