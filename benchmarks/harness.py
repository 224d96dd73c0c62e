"""Timing runners side by side, and checking every answer that is timed."""

import math
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from statistics import geometric_mean
from typing import Any

BUDGET = 0.5  # seconds of repeats for each runner; the best time counts


@dataclass(frozen=True)
class Race:
    name: str
    runners: dict[str, Callable[[], Any]]  # ours first
    flaw: Callable[[Any], str]  # what is wrong with an answer, or ""
    traced: bool = True  # whether our memory is in this process, where it can be traced
    is_long: bool = False  # so that one run is enough


def timed(run: Callable[[], Any], is_warm: bool) -> tuple[float, Any]:
    """Unless it `is_warm`, at least two runs, so that imports and compilation are left out."""
    best, spent, runs = math.inf, 0.0, 0
    while spent < BUDGET or runs < 2 - is_warm:
        start = time.perf_counter()
        answer = run()
        seconds = time.perf_counter() - start
        best, spent, runs = min(best, seconds), spent + seconds, runs + 1
    return best, answer


def peak_megabytes(run: Callable[[], Any]) -> float:
    """What Python and NumPy allocate beyond the data. Clarabel's and FLINT's own memory is not seen."""
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{seconds * 1e3:.3g} ms"


def table(races: Iterable[Race]) -> Iterator[str]:
    yield "| Input | Ours | Peak memory | Peers (their time ÷ ours) |"
    yield "|---|---|---|---|"
    ratios = defaultdict(list)
    for race in races:
        (_, ours), *peers = race.runners.items()
        seconds, answer = timed(ours, is_warm=race.is_long)
        if flaw := race.flaw(answer):
            raise SystemExit(f"our answer is wrong on {race.name}: {flaw}")
        cells = []
        for name, run in peers:
            theirs, answer = timed(run, is_warm=race.is_long or name in ratios)
            flaw = race.flaw(answer)
            ratios[name].append(theirs / seconds)
            cells.append(
                f"{name} {duration(theirs)} (**{theirs / seconds:.3g}×**{f'; {flaw}' if flaw else ''})"
            )
        memory = f"{peak_megabytes(ours):,.0f} MB" if race.traced else ""
        yield f"| {race.name} | {duration(seconds)} | {memory} | {', '.join(cells)} |"
    means = [f"{name} **{geometric_mean(found):.3g}×**" for name, found in ratios.items() if len(found) > 3]
    if means:
        yield f"| Geometric mean | | | {', '.join(means)} |"
