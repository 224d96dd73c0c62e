"""Further trials for a solver that has passed the small cases: more classes, other callers, larger tables."""

from dataclasses import replace

from .. import progress
from ..checks.boundary import CLEAR
from .approximation import is_much_worse
from .callers import HABITS
from .cases import larger, plain_cases
from .classes import class_cases
from .explaining import excused
from .patience import longer_runs
from .record import Campaign
from .trials import Bench
from .worker import Worker


def try_classes(run: Campaign, bench: Bench, worker: Worker) -> None:
    """A solver that only stops short must still choose the classes that lead by much, given time."""
    spec = bench.spec
    inexact = run.approximation or spec.kind == "perceptron"
    lenient = replace(bench, tol=0.5 / CLEAR)
    for exercise in class_cases(spec) if spec.classes and spec.kind != "multiclass" else ():
        progress.advance("Running cases with more classes", 0)
        outcome = bench.run_one(worker, exercise)
        if inexact and outcome.symptom == "wrong":
            patient = (lenient.with_arguments(one) for one in ({}, *longer_runs(spec)))
            for again in (one.run_one(worker, exercise) for one in patient):
                if again.status == "pass" or again.trouble == "timeout":
                    outcome = excused(outcome, "approximate" if again.status == "pass" else "fail")
                    break
        run.outcomes.append(outcome)
        if outcome.status == "fail" and inexact:
            break


def try_habits(run: Campaign, bench: Bench, worker: Worker) -> None:
    """On cases that it gets right otherwise. A refusal, however it is worded, is only a warning."""
    plain = bench.run(worker, plain_cases(bench.spec))
    right = [one for one in plain if one.status == "pass" or (run.approximation and one.symptom == "wrong")]
    for done, (name, habit) in enumerate(HABITS.items()):
        progress.advance("Calling it in other ways", done, len(HABITS))
        why_not = habit.obstacle(bench.spec) or ("" if right else "it is not exact on the cases for that")
        again = [] if why_not else [replace(usual.exercise, property=name) for usual in right]
        for usual, outcome in zip(right, bench.run(worker, again), strict=False):
            if outcome.trouble:
                why_not = "it does not accept that"
                run.warnings += [f"It gives no answer {habit.words}: {outcome.error[:200]}"] * (
                    name != "sparse-input"
                )
                break
            near = run.approximation and outcome.symptom == "wrong" and not is_much_worse(outcome, usual)
            run.outcomes.append(excused(outcome, "approximate") if near else outcome)
        run.skipped |= {name: why_not} if why_not else {}


def try_larger(run: Campaign, bench: Bench, worker: Worker) -> None:
    for exercise in larger(bench.spec):
        progress.advance("Running larger cases", 0)
        if exercise.property not in run.skipped:
            outcome = bench.run_one(worker, exercise)
            if outcome.trouble == "timeout":
                run.skipped[exercise.property] = f"it was too slow on {exercise.family}"
            else:
                run.outcomes.append(outcome)
    rows = max(outcome.problem.n_rows for outcome in run.outcomes) if run.outcomes else 0
    run.skipped[f"more than {rows:,} rows"] = "add a larger table with --data"
