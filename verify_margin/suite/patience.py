"""Evidence that a solver only stops too soon."""

import math
from statistics import median

from .. import progress
from .trials import Bench, Outcome
from .worker import Worker


def part_way(group: list[Outcome], tried: int) -> str:
    """A descent that was cut short misses on most cases, and is most of the way there."""
    shares = []
    for outcome in group:
        optimum, verdict = outcome.verdict and outcome.verdict.optimum, outcome.verdict
        start = float(outcome.problem.costs.sum())  # the objective at w = 0, b = 0
        if (
            optimum
            and verdict
            and verdict.objective
            and outcome.solution
            and outcome.solution.alpha is None
            and 1.1 * optimum.objective < start < math.inf
        ):
            shares.append((start - verdict.objective) / (start - optimum.objective))
    if len(shares) < tried / 3 or len(shares) < 5 or median(shares) < 0.75:
        return ""
    return (
        f"In the median failure its objective gets {median(shares):.1%} of the way from w = 0 to the optimum."
    )


def with_more_time(group: list[Outcome], bench: Bench, worker: Worker) -> str:
    """What it gains from more iterations and a tighter tolerance, if it gains."""
    sample = sorted(group, key=lambda outcome: outcome.case.problem.n_rows)[:: max(1, len(group) // 6)][:5]
    for arguments in bench.mapping.patience:
        patient, left = bench.with_arguments(arguments), list[float]()
        for before in sample:
            progress.advance("Giving it more steps", len(left) + 1, len(sample))
            after = patient.run_one(worker, before.case)
            if after.trouble == "timeout":
                break
            left.append(_error_left(before, after))
        if left and median(left) < 1 / 3:
            settings = ", ".join(f"{name}={value:g}" for name, value in arguments.items())
            gain = "passes" if median(left) == 0 else "gets much nearer"
            return f"It stops too soon: with {settings} it {gain} on most of the failures tried."
        if len(left) < len(sample):
            break
    return ""


def _error_left(before: Outcome, after: Outcome) -> float:
    """The share of the residual, or of the objective's excess, that a second try leaves."""
    if after.status == "pass" or not (before.verdict and after.verdict):
        return float(after.status != "pass")
    pairs = [(before.verdict.residual, after.verdict.residual)]
    excess = before.verdict.gap or 0
    if excess > before.tol / 5:  # a gain on less does not explain a failure
        pairs.append((excess, math.inf if after.verdict.gap is None else after.verdict.gap))
    return min((new / old for old, new in pairs if 0 < old < math.inf), default=1.0)
