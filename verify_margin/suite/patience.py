"""Running a solver for longer, to see whether it only stops too soon."""

import math
from statistics import median
from typing import Any

from .. import progress
from ..diagnosis.outcome import Outcome
from ..targets import names
from ..targets.spec import Spec
from .trials import Bench
from .worker import Worker


def longer_runs(spec: Spec) -> list[dict[str, Any]]:
    """More steps and a tighter tolerance; then also a smaller step, and a larger."""
    numbers = {name: spec.values[name] for name in spec.entrance.parameters}
    numbers = {name: value for name, value in numbers.items() if type(value) in (int, float) and value > 0}
    longer = {name: numbers[name] * 30 for name in names.ranked(numbers, names.STEPS)}
    longer |= {name: numbers[name] / 1000 for name in names.ranked(numbers, names.TOLERANCE)}
    step = names.first(numbers, names.STEP_SIZE)
    others = [longer | {step: numbers[step] * factor} for factor in (0.1, 10)] if step else []
    return [longer, *others] if longer else []


def with_more_time(bench: Bench, worker: Worker, group: list[Outcome]) -> str:
    """What it gains from a longer run, if it gains."""
    sample = sorted(group, key=lambda outcome: outcome.problem.n_rows)[:: max(1, len(group) // 6)][:5]
    for arguments in longer_runs(bench.spec):
        patient, left = bench.with_arguments(arguments), list[float]()
        for before in sample:
            progress.advance("Giving it more steps", len(left) + 1, len(sample))
            after = patient.run_one(worker, before.exercise)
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
    if after.status == "pass" or after.trouble:
        return float(after.status != "pass")
    pairs = [(before.verdict.residual, after.verdict.residual)]
    if (excess := before.verdict.gap or 0) > before.tol / 5:  # a gain on less does not explain a failure
        pairs.append((excess, math.inf if after.verdict.gap is None else after.verdict.gap))
    return min((new / old for old, new in pairs if 0 < old < math.inf), default=1.0)
