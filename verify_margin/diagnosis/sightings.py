"""What runs that were watched say about a solver: its first wrong step, its objective, and its lines."""

import math
from dataclasses import dataclass
from statistics import median

from msgspec import convert

from .. import tracing
from ..checks import judge
from ..cost_rules import C_RULES
from ..problem import Problem
from ..results import Cause, Location
from ..solution import Solution
from .causes import EXAMINED, cause
from .convergence import accuracy_reached
from .costs import other_rule
from .intercept import FREE_ONLY
from .outcome import Outcome
from .steps import GLARING, Watched, all_right, locate

SAME = 0.01  # relative, between a C that is read off the steps and another


@dataclass(frozen=True)
class Sighting:
    problem: Problem
    trace: tracing.Trace
    watched: Watched
    solution: Solution | None


def wrong_step(sightings: list[Sighting]) -> tuple[Cause, list[Location]] | None:
    """The first that has a line, if any has."""
    steps = [one.watched.wrong for one in sightings if one.watched.wrong]
    if not steps:
        return None
    step = min(steps, key=lambda one: not one.locations)
    return cause("wrong-step", f"{step.values} {step.rule}", step.fix), _reported(step.locations)


def is_settled(sightings: list[Sighting]) -> bool:
    """Whether more runs would add nothing: a wrong step has its line, or a descent has shown each rule."""
    step, watched = wrong_step(sightings), [one.watched for one in sightings]
    return bool(step and step[1]) or (
        all_right(watched) and any(one.method == "sub-gradient" for one in watched)
    )


def objective_of_steps(sightings: list[Sighting]) -> list[Cause]:
    """How the objective that right steps descend differs from the one that was asked."""
    read = [(one.problem, one.watched) for one in sightings if one.watched.C]
    causes, words = [], "Its steps are right for an objective"
    if any(watched.loss not in (None, problem.loss) for problem, watched in read):
        causes.append(cause("wrong-loss", f"{words} with another loss."))
    for intercept, name in (
        ("penalised", "penalised-intercept"),
        ("none", "no-intercept"),
        ("free", "wrong-intercept"),
    ):
        if any(watched.intercept == intercept != problem.intercept for problem, watched in read):
            causes.append(cause(name, f"{words} whose intercept is {intercept}."))
    rules = [
        name
        for name, rule in C_RULES.items()
        if all(
            problem.C and math.isclose(rule.C(problem.C, problem.n_rows), watched.C or 0, rel_tol=SAME)
            for problem, watched in read
        )
    ]
    if "C" not in rules:
        problem, watched = read[0]
        asked = "a hard margin" if problem.C is None else f"C = {problem.C:.4g}"
        causes.append(
            other_rule(rules[0])
            if rules
            else cause("wrong-c", f"{words} with C = {watched.C:.4g}, where {asked} was asked.")
        )
    return causes


def other_sign_of_b(failures: list[Outcome]) -> list[Cause]:
    """For a solver whose steps are right: whether its answers are much nearer with −b."""
    pairs = [
        (
            one.verdict.objective,
            judge(
                one.problem.dual, one.verdict.truth, one.failure.shifted(-2 * one.solution.b), one.tol
            ).objective,
            one.verdict.optimum.objective,
        )
        for one in failures[:EXAMINED]
        if one.solution and one.solution.b and one.verdict.optimum and one.verdict.objective
    ]
    left = [(new - best) / (old - best) for old, new, best in pairs if old and new and best < old < math.inf]
    left = left or [
        float((one.failure.margins - 2 * one.solution.b * one.failure.problem.y <= 0).any())
        for one in failures[:EXAMINED]
        if one.solution and one.verdict.failed("separates")  # a perceptron has no objective
    ]
    summary = "Its steps are right, but it predicts with the opposite sign of b to the one that they train."
    return (
        [cause("predict-mismatch", summary, "Use the b of training with the sign that it has there.")]
        if len(left) >= 3 and median(left) < 0.25
        else []
    )


def spoilt_b(sightings: list[Sighting]) -> tuple[Cause, list[Location]] | None:
    """Of an SMO whose steps are right: a b that is set after them, and that their α does not allow."""
    has_b = any(one.watched.threshold for one in sightings)  # a short run may not show which variable that is
    for one in sightings:
        if one.solution and one.watched.b_range and one.watched.threshold == has_b:
            (low, high), b, last = one.watched.b_range, one.solution.b, one.watched.last_b
            outside = min(max(low - each, each - high) for each in (b, -b))  # it may swap the classes inside
            if outside > GLARING / 2 and (last is None or not math.isclose(abs(b), abs(last), rel_tol=1e-4)):
                words = (
                    f"Every step watched is right, but after them b is set to {b:.4g}, where their α allows "
                    f"{low:.4g} to {high:.4g}."
                )
                return cause("wrong-intercept", words, FREE_ONLY), lines_for("wrong-intercept", one)
    return None


def far_short(failures: list[Outcome]) -> Cause:
    reached = (
        accuracy_reached([one.failure for one in failures if one.solution])
        if any(one.solution for one in failures)
        else ""
    )
    summary = f"Every step watched is right, but no setting that was tried brought it near enough. {reached}"
    return cause(
        "not-converged",
        summary.strip(),
        "Take more steps, with a step size that falls towards 0, and make both arguments.",
    )


def lines_for(name: str, sighting: Sighting) -> list[Location]:
    """Where the quantity that this cause is about was computed."""
    problem, trace, solution = sighting.problem, sighting.trace, sighting.solution
    if name == "wrong-kernel":
        return _reported(locate(problem, trace, "kernel"))
    if name == "not-finite":
        return _reported(locate(problem, trace, "NaN"))
    if name == "predict-mismatch":
        return _reported(locate(problem, trace, "prediction"))
    if name == "gives up":
        return _reported(locate(problem, trace, "end"))
    if name == "wrong-intercept" and solution:
        return _reported(locate(problem, trace, "b", solution.b))
    return _reported(locate(problem, trace, "w", solution.w)) if name == "stationarity" and solution else []


def stopping_point(sightings: list[Sighting]) -> tuple[str, list[Location]]:
    """Of an SMO whose steps are right: the worst pair that it leaves, and the line that ended its loop."""
    stops = [(one.watched.left, one.watched.ended, one.problem) for one in sightings if one.watched.left]
    if not stops:
        return "", []
    left, ended, problem = max(stops, key=lambda stop: stop[0].gap)
    words = (
        f"On a case of {problem.n_rows} rows it leaves the pair {left.rows} with a KKT gap of {left.gap:.2g}."
    )
    return words, _reported([ended] if ended else [])


def _reported(locations: list[tracing.SourceLine]) -> list[Location]:
    return [convert(one, Location, from_attributes=True) for one in locations]
