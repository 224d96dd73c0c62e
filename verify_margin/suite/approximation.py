"""Telling a right solver that stops short from one that heads anywhere else.

It takes evidence of the right algorithm, a reason for every miss, and nearness on ordinary cases.
"""

import math
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

import numpy as np

from .. import progress
from ..arrays import dense
from ..cost_rules import LAMBDA_RULES
from ..diagnosis import cause
from ..diagnosis.failure import STRUCTURAL
from ..diagnosis.outcome import Exercise, Outcome
from ..diagnosis.sightings import Sighting, objective_of_steps, stopping_point
from ..problem import Problem
from ..results import Cause
from ..targets import names
from ..targets.multipliers import signs_of
from ..targets.probes import KERNELS
from ..targets.spec import Spec
from .patience import error_left, longer_runs, settings_in_words
from .posing import posed, resized
from .trials import Bench
from .watching import descends
from .worker import Worker

NEAR = 0.02  # of the objective, in the median ordinary case
VANISHING = 0.002  # the same, where a falling error is all the evidence that there is
FAR = 0.1  # the same, in any one case, if no larger budget brings it nearer
BRIEF_TRIES = 3  # the first larger budgets take 10 times the steps, and the rest 200 times
SHAPES = 12  # of data, that are tried for that
THRESHOLD = r"\w*thr(esh(old)?)?"
STEPS = {"smo": "SMO's", "sub-gradient": "sub-gradient steps", "perceptron": "the perceptron's"}


@dataclass(frozen=True)
class Nearness:
    at_defaults: float
    best: float
    settings: dict[str, Any]  # that gave the best

    def words(self, kind: str) -> str:
        measure = (
            "Its objective is {:.2%} above the optimum"
            if kind != "perceptron"
            else "It gets {:.1%} of the rows wrong"
        )
        words = f"{measure.format(self.at_defaults)} in the median ordinary case"
        return words + (
            f", and {self.best:.2%} with {settings_in_words(self.settings)}." if self.settings else "."
        )


def as_its_steps_show(spec: Spec, sightings: list[Sighting]) -> Spec | None:
    """The spec with the objective that right steps descend. None if that is not one that it may mean.

    Unless it is told otherwise, a descent may keep b in w, and so penalise it, and may call its λ `c`.
    """
    read = [one for one in sightings if one.watched.C]
    if descends(read) and spec.origins.get("intercept") != "given":
        shown = read[0].watched
        if shown.intercept == "penalised" and spec.intercept == "free":
            spec = replace(spec, intercept="penalised", intercept_scaling=round(shown.intercept_scaling, 6))
            read = [replace(one, problem=one.problem.replace(intercept="penalised")) for one in read]
    if descends(read) and spec.origins.get("cost") != "given" and spec.cost.parameter == "c":
        for cost in (replace(spec.cost, rule=rule) for rule in LAMBDA_RULES):
            asked = [cost.C(spec.cost.value(one.problem) or 1, one.problem.n_rows) for one in read]
            again = [
                replace(one, problem=one.problem.replace(C=C)) for one, C in zip(read, asked, strict=True)
            ]
            if not objective_of_steps(again):
                return replace(spec, cost=cost)
    return None if objective_of_steps(read) else spec


def only_stops_short(
    bench: Bench, worker: Worker, failures: list[Outcome], sightings: list[Sighting], spec: Spec, seen: bool
) -> Cause | None:
    """The evidence, if there is enough. `spec` has the objective that its steps show.

    Unless right steps are `seen` to account for its misses, its error must fall towards 0.
    """
    watched = [one.watched for one in sightings if one.watched.method]
    if not all(is_a_miss(one, seen and watched[0].method == "smo") for one in failures):
        return None
    departs = next((one.wrong for one in watched if one.wrong), None)
    tries = _larger_budgets(spec)[
        : BRIEF_TRIES if departs else None
    ]  # most departures are faults, so be brief
    enough = NEAR if seen else VANISHING
    if (nearness := _nearness(replace(bench, spec=spec), worker, enough, tries)).best > enough:
        return None
    # A perceptron has no tolerance, and a few wrong rows look near: only its budget can explain a miss.
    by_budget = not seen or spec.kind == "perceptron"
    if by_budget and not (settings := _helps_the_worst(bench, worker, failures, tries)):
        return None
    if seen and descends(sightings) and _strays(replace(bench, spec=spec), worker, failures, nearness, tries):
        return None
    if seen:
        limits = dict.fromkeys(limit for one in watched for limit in one.limits)
        summary = [
            f"All {sum(one.steps for one in watched):,} steps watched are {STEPS[str(watched[0].method)]}.",
            f"What holds it back: {'; '.join(limits) or 'its budget or its tolerance'}.",
            stopping_point(sightings)[0],
        ]
    else:
        steps = "are not all the textbook's" if departs else "cannot be watched"
        summary = [f"Its steps {steps}, but with {settings_in_words(settings)} its error falls towards 0."]
    summary += [_other_objective(spec, bench.spec), nearness.words(spec.kind)]
    fix = "To pass, it must reach the optimum. If near is enough, pass --accept approximate."
    return cause("not-converged", " ".join(filter(None, summary)), fix)


def _other_objective(spec: Spec, assumed: Spec) -> str:
    words = ["a penalised intercept (--map intercept=penalised)"] * (spec.intercept != assumed.intercept)
    words += [f"C = {spec.cost} (--map lambda=c)"] * (spec.cost != assumed.cost)
    return f"The objective that they descend has {' and '.join(words)}." if words else ""


def _larger_budgets(spec: Spec) -> list[dict[str, Any]]:
    """A threshold may be a tolerance by another name."""
    thresholds = {
        name: value / 1e4
        for name in names.ranked(spec.entrance.parameters, THRESHOLD)
        if type(value := spec.values.get(name)) in (int, float) and value
    }
    return [settings | thresholds for settings in longer_runs(spec) or [{}] if settings | thresholds]


def is_much_worse(outcome: Outcome, than: Outcome) -> bool:
    """For a solver that is only approximate, whose answers to one problem may differ a little."""
    return distance(outcome) > 2 * distance(than) + 0.25


def is_a_miss(outcome: Outcome, slips: bool) -> bool:
    """An answer that is only too far from the optimum: one that a right algorithm could stop at.

    Simplified SMO `slips`: it keeps a step under its floor in one multiplier alone, so Σαy drifts from 0.
    If its kernel is x·z + 1, its predictions drift as far.
    """
    failed = {check.name: check.residual or 0 for check in outcome.verdict.checks if check.status == "fail"}
    broken = {"finite", "predict", "novikoff", "stops", "pocket"}
    if outcome.solution and outcome.solution.alpha is not None and "finite" not in failed:
        drift = abs(outcome.solution.alpha @ signs_of(outcome.problem)) * slips
        broken |= set(STRUCTURAL[:1] if slips and "alpha-balance" in failed else STRUCTURAL)
        broken -= {"predict"} if drift > 1e-9 and failed.get("predict", 0) < 1.01 * drift else set()
    return not outcome.trouble and broken.isdisjoint(failed)


def distance(outcome: Outcome) -> float:
    """The objective's excess, or the like where that is not known or, under a hard margin, not finite."""
    verdict = outcome.verdict
    if outcome.status == "pass" or outcome.trouble:
        return math.inf if outcome.trouble else min(verdict.gap or 0.0, VANISHING)
    if verdict.gap is not None and verdict.gap < math.inf:
        return verdict.gap
    return outcome.residual / (1 if outcome.solution else 5)


def _nearness(bench: Bench, worker: Worker, enough: float, tries: list[dict[str, Any]]) -> Nearness:
    exercises = ordinary(bench)

    def distances(settings: dict[str, Any]) -> list[float] | None:
        """Until most cases are too far. None if one takes too long."""
        found = list[float]()
        for outcome in bench.with_arguments(settings).run(worker, exercises):
            progress.advance("Measuring how near it gets", len(found) + 1, len(exercises))
            if outcome.trouble == "timeout":
                return None
            found.append(distance(outcome))
            if settings and 2 * sum(one > enough for one in found) > len(exercises):
                break
        return found

    if not (first := distances({})):
        return Nearness(math.inf, math.inf, {})
    at_defaults, gained = median(first), False
    for number, settings in enumerate(tries if at_defaults > enough else ()):
        if (number >= BRIEF_TRIES and not gained) or (found := distances(settings)) is None:
            break  # the later ones take no less time
        if median(found) <= enough:
            return Nearness(at_defaults, median(found), settings)
        gained |= sum(found) < 0.9 * sum(first[: len(found)]) or not sum(first) < math.inf
    return Nearness(at_defaults, at_defaults, {})


def ordinary(bench: Bench) -> list[Exercise]:
    """Two clouds off the origin, so that b matters. They overlap, if it takes that."""
    spec, found = bench.spec, []
    soft = spec.kind != "perceptron" and spec.cost.soft
    for rows in (14, 15, 16, 17, 18):
        random, y = np.random.default_rng(rows), np.resize([1.0, -1.0], rows)
        X = random.normal(size=(rows, spec.n_features or 2))
        X[:, 0] = X[:, 0] + 0.7 * y if soft else y * (np.abs(X[:, 0]) + 0.7)
        problem = Problem(X + 0.75, y, 0.5 if soft else None, KERNELS[next(iter(spec.kernels))])
        found += [Exercise("", "ordinary", asked)] if (asked := posed(spec, resized(spec, problem))) else []
    return found


def _strays(
    bench: Bench, worker: Worker, failures: list[Outcome], nearness: Nearness, tries: list[dict[str, Any]]
) -> bool:
    """Is there a kind of data on which a descent heads elsewhere, by a fault that the cases watched miss?

    One failure of each shape is given an ordinary scale and C, since those decide how quickly it gets near.
    """
    soft = [
        (one.exercise.family, one.problem)
        for one in failures
        if isinstance(one.problem, Problem) and one.problem.C
    ]
    shapes = {(family, problem.n_features == 1): problem for family, problem in soft}
    far = []
    for problem in list(shapes.values())[:SHAPES] if tries else ():
        X = dense(problem.X) - dense(problem.X).mean(axis=0).round()
        scale = 2 ** np.round(np.log2(np.linalg.norm(X, axis=1).mean() or 1))
        if asked := posed(bench.spec, problem.replace(X=X / scale, C=8 / len(X))):
            far.append(Exercise("", "ordinary", asked))
    for settings in (nearness.settings, *tries):
        outcomes = bench.with_arguments(settings).run(worker, far)
        far = [one.exercise for one in outcomes if one.trouble != "timeout" and (one.verdict.gap or 0) > FAR]
    return bool(far)


def _helps_the_worst(
    bench: Bench, worker: Worker, failures: list[Outcome], tries: list[dict[str, Any]]
) -> dict[str, Any]:
    """Settings under which the worst misses, and a spread of the others, all shrink by half or more."""
    by_distance = sorted(failures, key=distance, reverse=True)
    sample = list(dict.fromkeys([*by_distance[:3], *by_distance[:: max(1, len(failures) // 5)]]))
    for settings in tries:
        if not names.first(settings, f"{names.STEPS} {names.TOLERANCE} {THRESHOLD}"):
            continue  # another size of step is no larger budget
        if bench.spec.kind == "perceptron" and names.first(settings, f"{names.STEP_SIZE} alpha"):
            continue  # it would only round a tie away
        patient = bench.with_arguments(settings)
        for before in sample:
            if (after := patient.run_one(worker, before.exercise)).trouble == "timeout":
                return {}
            if error_left(before, after) >= 0.5 or (
                bench.spec.kind == "perceptron" and after.status != "pass"
            ):
                break
        else:
            return settings
    return {}
