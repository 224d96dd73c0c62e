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
    """More steps and a tighter tolerance, then also with other sizes of step; then many more steps."""
    of_the_problem = (spec.cost.parameter, *spec.roles.values())
    numbers = {name: spec.values[name] for name in spec.entrance.parameters if name not in of_the_problem}
    numbers = {name: value for name, value in numbers.items() if type(value) in (int, float) and value > 0}
    step, found = names.first(numbers, f"{names.STEP_SIZE} alpha"), []
    for more in (10, 200):
        longer = {name: numbers[name] * more for name in names.ranked(numbers, names.STEPS)}
        longer |= {name: numbers[name] / more**2 for name in names.ranked(numbers, names.TOLERANCE)}
        sizes = (
            [{step: numbers[step] * factor} for factor in (0.1, 10, 0.01, 100)[: 2 if more == 10 else 4]]
            if step
            else []
        )
        found += [longer | size for size in ({}, *sizes) if longer | size]
    return found


def hangs(bench: Bench, worker: Worker, late: Outcome) -> bool:
    """Of a solver that is slow on other cases too: does it give no answer even with far fewer steps?"""
    values = bench.spec.values
    limits = [
        name for name in names.ranked(bench.spec.settable, names.STEPS) if type(values[name]) in (int, float)
    ]
    fewer = {name: int(values[name] / 100) for name in limits if 100 <= values[name] < math.inf}
    return bool(fewer) and bench.with_arguments(fewer).run_one(worker, late.exercise).trouble == "timeout"


def settings_in_words(settings: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value:g}" for name, value in settings.items())


def with_more_time(bench: Bench, worker: Worker, group: list[Outcome]) -> str:
    """What it gains from a longer run, if it gains."""
    sample = sorted(group, key=lambda outcome: outcome.problem.n_rows)[:: max(1, len(group) // 6)][:5]
    for arguments in longer_runs(bench.spec)[:3]:
        patient, left = bench.with_arguments(arguments), list[float]()
        for before in sample:
            progress.advance("Giving it more steps", len(left) + 1, len(sample))
            after = patient.run_one(worker, before.exercise)
            if after.trouble == "timeout":
                break
            left.append(error_left(before, after))
        if left and median(left) < 1 / 3:
            gain = "passes" if median(left) == 0 else "gets much nearer"
            return f"It stops too soon: with {settings_in_words(arguments)} it {gain} on most failures tried."
        if len(left) < len(sample):
            break
    return ""


def error_left(before: Outcome, after: Outcome) -> float:
    """The share of the residual, or of the objective's excess, that a second try leaves."""
    if after.status == "pass" or after.trouble:
        return float(after.status != "pass")
    pairs = [(before.residual, after.residual)]
    if (excess := before.verdict.gap or 0) > before.tol / 5:  # a gain on less does not explain a failure
        pairs.append((excess, math.inf if after.verdict.gap is None else after.verdict.gap))
    return min((new / old for old, new in pairs if 0 < old < math.inf), default=1.0)
