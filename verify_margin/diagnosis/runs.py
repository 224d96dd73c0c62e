"""The causes of a whole run's failures, the one that explains most first."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import itemgetter

import numpy as np

from ..checks.classes import NAME as SEVERAL_CLASSES
from ..results import Cause, Location
from . import family
from .answers import LOOSE
from .causes import cause, sample
from .labels import diagnose_labels
from .mixtures import diagnose_mixture
from .outcome import Outcome
from .perceptron import diagnose_perceptron
from .separator import other_separator

CONDITIONS = {
    "alpha-bounds": ("infeasible-alpha", "Its α leaves the bounds 0 ≤ α ≤ C"),
    "alpha-balance": ("infeasible-alpha", "Its α does not balance: Σαy is not 0"),
    "stationarity": ("wrong-w", "Its α is feasible, but its w is not Σαyx"),
}
STATE = {
    "second-fit": "A second fit of one object gives a wrong answer, where a new object gives the right one.",
    "two-instances": "Its answer changes when another object is fitted.",
}


@dataclass(frozen=True)
class Explanation:
    """Of the failures with one symptom."""

    symptom: str
    causes: list[Cause]
    typical: list[Outcome]  # those that show the first cause
    fits: Callable[[Outcome], object] = lambda _: True  # whether another failure shows it too
    locations: list[Location] = field(default_factory=list)


def explain(
    outcomes: list[Outcome], kind: str, callers: dict[str, str], improves: Callable[[list[Outcome]], str]
) -> list[Explanation]:
    """`callers` has the words for each other way of calling. `improves` gives some failures more steps."""
    failures = [outcome for outcome in outcomes if outcome.status == "fail"]

    def symptom(outcome: Outcome) -> str:
        return outcome.exercise.property if outcome.exercise.property in callers else outcome.symptom

    counts = Counter(map(symptom, failures))
    if counts["timeout"]:  # they cut the run short
        counts["timeout"] *= len(outcomes) // len(failures)
    found = []
    for name, _ in counts.most_common():
        group = [outcome for outcome in failures if symptom(outcome) == name]
        if name == "wrong" and group[0].exercise.property == SEVERAL_CLASSES:
            words = f"It is right with two classes, but not with more, in {len(group)} of those cases."
            found.append(Explanation(name, [cause("wrong-classes", words)], group))
        elif name == "wrong" and group[0].problem.kind != "classification":
            found.append(_in_the_family(group, improves))
        elif name == "wrong":
            found.append(_wrong_answers(group, outcomes, kind, improves))
        elif name in callers:
            other = f"Its answer is silently wrong {callers[name]}, and right on the same data otherwise."
            found.append(
                Explanation(
                    name,
                    [cause("stale-state", STATE[name]) if name in STATE else cause("input-dependent", other)],
                    group,
                )
            )
        else:
            found.append(_without_an_answer(name, group))
    # With the wrong kernel, it predicts otherwise even where its multipliers happen to be right.
    wrong_kernel = any(one.id == "wrong-kernel" for each in found for one in each.causes)
    return [
        each
        for each in found
        if not (
            wrong_kernel
            and each.symptom == "predict-mismatch"
            and not any(o.problem.is_linear for o in each.typical)
        )
    ]


def as_a_separator(unexplained: Explanation) -> Explanation:
    """When neither its answers nor its steps show a cause."""

    def is_binary(one: Outcome) -> bool:
        return bool(one.solution) and one.symptom == "wrong" and one.problem.kind == "classification"

    found = other_separator(sample([one.failure for one in unexplained.typical if is_binary(one)]))

    def fits(one: Outcome) -> object:
        return is_binary(one) and found.fits(one.failure)

    typical = [one for one in unexplained.typical if fits(one)]
    return Explanation("wrong", found.causes, typical, fits) if found else unexplained


def as_untrained(unexplained: Explanation) -> Explanation:
    """Whether its f is the same everywhere, as it is before the first step."""

    def is_flat(one: Outcome) -> bool:
        if one.symptom != "wrong" or one.problem.kind != "classification":
            return False
        return not np.ptp(one.failure.f if one.solution else one.labels[1] if one.labels else [0, 1])

    typical = [one for one in unexplained.typical if is_flat(one)]
    if len(typical) < max(5, 0.9 * len(unexplained.typical)):
        return unexplained
    found = cause("never-moves", f"In {len(typical)} cases it gives every point the same answer.")
    return Explanation("wrong", [found], typical, is_flat, unexplained.locations)


def as_a_broken_condition(unexplained: Explanation) -> Explanation:
    """With no rival and no step to show, a condition that every dual method keeps says what is wrong."""

    def broken(one: Outcome) -> str:
        binary = one.solution and one.symptom == "wrong" and one.problem.kind == "classification"
        return one.failure.fault if binary and one.verdict.residual > LOOSE else ""

    counts = Counter(map(broken, unexplained.typical))
    if not (name := next((name for name in CONDITIONS if counts[name] >= 3), "")):
        return unexplained
    (id, words), typical = CONDITIONS[name], [one for one in unexplained.typical if broken(one) == name]
    found = cause(id, f"{words}, in {len(typical)} cases.")
    return Explanation("wrong", [found], typical, lambda one: broken(one) == name, unexplained.locations)


def ranked_causes(explanations: list[Explanation]) -> list[Cause]:
    """Where the commonest failures have no known cause, a rarer one must not stand first in their place."""
    causes = [one for each in explanations for one in each.causes]
    if causes and not explanations[0].causes:
        causes.insert(
            0, cause("unexplained", "Most of its failures are wrong answers that no known mistake explains.")
        )
    return list({(one.id, one.summary): one for one in causes}.values())


def _wrong_answers(
    group: list[Outcome], outcomes: list[Outcome], kind: str, improves: Callable[[list[Outcome]], str]
) -> Explanation:
    readable = [outcome for outcome in group if outcome.solution]
    if kind == "perceptron":
        causes = diagnose_perceptron([outcome.failure for outcome in readable], lambda: improves(group))
        return Explanation("wrong", _one_kernel(group, outcomes) or causes, group)
    if 2 * len(readable) < len(group):
        causes = diagnose_labels([outcome for outcome in group if not outcome.solution])
        causes = causes or ([cause("not-converged", gain)] if (gain := improves(group)) else [])
        causes = causes or _only_under_a_kernel(group, outcomes)
        return Explanation("wrong", causes, group)
    diagnosis, typical = diagnose_mixture([outcome.failure for outcome in readable], lambda: improves(group))
    if diagnosis.ids[:1] in ([], ["not-converged"]) and (causes := _one_kernel(group, outcomes)):
        return Explanation(
            "wrong",
            causes,
            [one for one in group if not one.problem.is_linear],
            lambda one: not one.problem.is_linear,
        )
    fault = typical[0].fault

    def fits(outcome: Outcome) -> object:
        return outcome.solution and outcome.failure.fault == fault and diagnosis.fits(outcome.failure)

    return Explanation(
        "wrong", diagnosis.causes, [outcome for outcome in readable if outcome.failure in typical], fits
    )


def _in_the_family(group: list[Outcome], improves: Callable[[list[Outcome]], str]) -> Explanation:
    """The cause that most of the larger failures have, each taken alone."""

    def cause_of(one: Outcome) -> Cause | None:
        found = family.causes_of(one.problem, one.solution, one.verdict, one.tol) if one.solution else []
        return found[0] if found and found[0].id != "not-converged" else None

    examined = {one: cause_of(one) for one in sorted(group, key=lambda one: -one.problem.n_rows)[:6]}
    name, count = max(
        Counter(one.id for one in examined.values() if one).items(), key=itemgetter(1), default=("", 0)
    )
    if 2 * count <= len(examined) or (len(group) < 3 and improves(group)):
        return Explanation(
            "wrong", [cause("not-converged", gain)] if (gain := improves(group)) else [], group
        )
    typical = {one: found for one, found in examined.items() if found and found.id == name}
    example, found = next(iter(typical.items()))
    words = f"Asked for {example.problem.describe()}: {found.summary}"
    words += f" Of {len(examined)} failures examined, {count} have this cause."
    return Explanation(
        "wrong",
        [cause(name, words, found.fix)],
        list(typical),
        lambda one: getattr(cause_of(one), "id", "") == name,
    )


def _one_kernel(group: list[Outcome], outcomes: list[Outcome]) -> list[Cause]:
    """It fails under a kernel, and there alone its predictions mostly follow another formula."""
    tried = Counter(outcome.problem.kernel.name for outcome in outcomes)
    strays = Counter(outcome.problem.kernel.name for outcome in outcomes if outcome.verdict.failed("predict"))
    failing = dict.fromkeys(outcome.problem.kernel.name for outcome in group)
    names = [name for name in failing if 2 * strays[name] > tried[name] and not strays["linear"]]
    return [
        cause("wrong-kernel", f"The {name} kernel fails, and it predicts with another formula there.")
        for name in names[:1]
    ]


def _only_under_a_kernel(group: list[Outcome], outcomes: list[Outcome]) -> list[Cause]:
    tried, failed = (Counter(one.problem.kernel.name for one in each) for each in (outcomes, group))
    names = [name for name in failed if 2 * failed[name] > tried[name]] if not failed["linear"] else []
    words = "It is right under the linear kernel, and wrong in most cases under the {} kernel."
    return [cause("wrong-kernel", words.format(name)) for name in names[: bool(tried["linear"])]]


def _without_an_answer(symptom: str, group: list[Outcome]) -> Explanation:
    cases = f"{len(group)} case{'s' * (len(group) > 1)}"
    if symptom == "not-finite":
        return Explanation(symptom, [cause(symptom, f"Its answer holds NaN or infinity in {cases}.")], group)
    if symptom == "predict-mismatch":
        summary = f"Its parameters are right, but in {cases} its predictions are not theirs."
        return Explanation(symptom, [cause(symptom, summary)], group)
    ((location, _),) = Counter(outcome.location for outcome in group).most_common(1)
    typical = [outcome for outcome in group if outcome.location == location]
    found = cause(
        symptom, f"It gave no answer in {cases}: {Counter(o.error for o in typical).most_common(1)[0][0]}."
    )
    if symptom == "timeout" and all(outcome.exercise.property == "stops" for outcome in group):
        summary = f"It does not stop on data that is not separable, in {cases}."
        found = cause(symptom, summary, "Limit the number of passes, and say when that limit is met.")
    return Explanation(
        symptom, [found], typical, lambda outcome: outcome.location == location, [*filter(None, [location])]
    )
