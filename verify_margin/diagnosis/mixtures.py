"""A run's failures may have several causes: a bug under one kernel, say, beside a loose stopping rule."""

from collections import Counter
from collections.abc import Callable
from functools import cache

import numpy as np
from msgspec import structs

from .answers import diagnose
from .causes import Diagnosis, sample
from .failure import STRUCTURAL, Failure
from .kernel import other_kernel

SORTED = 200  # failures that are sorted into groups
Group = tuple[Diagnosis, list[Failure]]


def diagnose_mixture(failures: list[Failure], improves: Callable[[], str]) -> Group:
    """The causes, the one with most failures first, and failures that are typical of that one."""
    improves = cache(improves)
    with np.errstate(all="ignore"):
        whole = diagnose(failures, improves)
        failures = failures[:: max(1, len(failures) // SORTED)]
        groups = [(whole, failures)]
        if whole.ids[:1] in ([], ["not-converged"]):
            groups = _by_kernel(failures, improves) or _by_intercept(failures, improves) or groups
        elif whole.ids[0] == "wrong-kernel":
            groups = _by_kernel(failures, improves) or groups
        groups.sort(key=lambda group: -len(group[1]))
        first = next((group for group in groups if group[0]), groups[0])
        causes = [one for found, _ in groups for one in found.causes]
        return Diagnosis(causes, first[0].fits), _typical(*first)


def _by_kernel(failures: list[Failure], improves: Callable[[], str]) -> list[Group]:
    for name in ("rbf", "polynomial"):
        inside, rest = _split(failures, lambda failure: failure.problem.kernel.name == name)  # noqa: B023
        if len(inside) >= 3 and rest and (found := other_kernel(sample(inside))):
            return [(found, inside), (diagnose(rest, improves) if len(rest) >= 3 else Diagnosis(), rest)]
    return []


def _by_intercept(failures: list[Failure], improves: Callable[[], str]) -> list[Group]:
    """A solver that gains from more steps gets only b wrong on some cases, with no fault in its formula."""
    inside, rest = _split(failures, lambda failure: failure.fault == "b")
    if len(inside) < max(3, len(failures) / 3) or not rest or improves():
        return []
    others = diagnose(rest) if len(rest) >= 3 else Diagnosis()
    if not others and len(rest) > len(inside):
        return []
    if (found := diagnose(inside)).ids[:1] != ["wrong-intercept"]:
        return []
    share = f" That is so of {len(inside)} of {len(failures)} failures."
    first = structs.replace(found.causes[0], summary=found.causes[0].summary + share)
    return [(Diagnosis([first, *found.causes[1:]], found.fits), inside), (others, rest)]


def _split(failures: list[Failure], test: Callable[[Failure], bool]) -> tuple[list[Failure], list[Failure]]:
    return [one for one in failures if test(one)], [one for one in failures if not test(one)]


def _typical(diagnosis: Diagnosis, failures: list[Failure]) -> list[Failure]:
    """Those with the commonest fault; if the cause is unknown, with the fault that is the best clue."""
    failures = [failure for failure in failures if diagnosis.fits(failure)] or failures
    counts = Counter(failure.fault for failure in failures)
    clues = [] if diagnosis else [name for name in STRUCTURAL if counts[name]]
    if diagnosis and diagnosis.ids[0] != "wrong-intercept" and len(counts) > 1:
        del counts["b"]
    fault = clues[0] if clues else counts.most_common(1)[0][0]
    return [failure for failure in failures if failure.fault == fault]
