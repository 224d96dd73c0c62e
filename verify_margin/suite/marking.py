"""What marking adds to a run: a score, and whether a library did the work. See docs/marking.md."""

from typing import Any

from ..results import ReportStatus
from ..targets.driving import Call
from ..targets.libraries import Borrowing, LibraryCall
from .worker import Worker

FULL_MARKS = {"pass": 100, "approximate": 90}
PARTIAL = 80  # for any other verdict, times the share of the marked cases that it solved


def score(status: ReportStatus, solved: int, marked: int) -> int:
    """Out of 100. A marked case that was not reached is not solved."""
    return FULL_MARKS.get(status, PARTIAL * solved // max(marked, 1))


def borrowing(worker: Worker, call: Call) -> Borrowing:
    """The library that trains for it, if any does."""
    request: Any = LibraryCall(call)
    seen = worker.run(request)
    return seen if isinstance(seen, Borrowing) else Borrowing()
