"""A run's failures may have several causes: a bug under one kernel, say, beside a loose stopping rule."""

from collections import Counter
from collections.abc import Callable
from functools import cache

import numpy as np
from msgspec import structs

from ..results import Cause
from .causes import diagnose, other_kernel, sample
from .failure import STRUCTURAL, Failure

SORTED = 200  # failures that are sorted into groups
Group = tuple[list[Cause], list[Failure]]


def diagnose_run(failures: list[Failure], improves: Callable[[], str]) -> Group:
    """The causes, the one with most failures first, and failures that are typical of that one."""
    improves = cache(improves)
    with np.errstate(all="ignore"):
        causes = diagnose(failures, improves)
        failures = failures[:: max(1, len(failures) // SORTED)]
        groups = [(causes, failures)]
        if not causes or causes[0].id == "not-converged":
            groups = _by_kernel(failures, improves) or _by_intercept(failures, improves) or groups
        elif causes[0].id == "wrong-kernel":
            groups = _by_kernel(failures, improves) or groups
        groups.sort(key=lambda group: -len(group[1]))
        first = next((group for group in groups if group[0]), groups[0])
        return [one for found, _ in groups for one in found], _typical(*first)


def _by_kernel(failures: list[Failure], improves: Callable[[], str]) -> list[Group]:
    for name in ("rbf", "polynomial"):
        inside, rest = _split(failures, lambda failure: failure.problem.kernel.name == name)  # noqa: B023
        if len(inside) >= 3 and rest and (found := other_kernel(sample(inside))):
            return [(found, inside), (diagnose(rest, improves) if len(rest) >= 3 else [], rest)]
    return []


def _by_intercept(failures: list[Failure], improves: Callable[[], str]) -> list[Group]:
    """A solver that gains from more steps gets only b wrong on some cases, with no fault in its formula."""
    inside, rest = _split(failures, lambda failure: failure.fault == "b")
    if len(inside) < max(3, len(failures) / 3) or not rest or improves():
        return []
    others = diagnose(rest) if len(rest) >= 3 else []
    if not others and len(rest) > len(inside):
        return []
    share = f"In {len(inside)} of {len(failures)} failures: "
    found = [one for one in diagnose(inside)[:1] if one.id == "wrong-intercept"]
    found = [structs.replace(one, summary=share + one.summary.replace("The", "the", 1)) for one in found]
    return [(found, inside), (others, rest)] if found else []


def _split(failures: list[Failure], test: Callable[[Failure], bool]) -> tuple[list[Failure], list[Failure]]:
    return [one for one in failures if test(one)], [one for one in failures if not test(one)]


def _typical(causes: list[Cause], failures: list[Failure]) -> list[Failure]:
    """Those with the commonest fault; if the cause is unknown, with the fault that is the best clue."""
    counts = Counter(failure.fault for failure in failures)
    clues = [] if causes else [name for name in STRUCTURAL if counts[name]]
    if causes and causes[0].id != "wrong-intercept" and len(counts) > 1:
        del counts["b"]
    fault = clues[0] if clues else counts.most_common(1)[0][0]
    return [failure for failure in failures if failure.fault == fault]
