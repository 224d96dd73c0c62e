"""Many checks as one scoreboard. A check that cannot be run is a row of it, and the rest go on."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass
from typing import Literal

from .. import progress
from ..errors import VerifyMarginError
from ..report import InterruptedCheck, Report, Scoreboard
from ..targets.locating import mentioned_in


@dataclass(frozen=True)
class Entry:
    """One row, and the work that fills it. It can be sent to another process."""

    subject: str
    check: Callable[[], Report]
    kind: Literal["solver", "replay"] = "solver"

    def __call__(self) -> Report:
        started = time.perf_counter()
        try:
            report = self.check()
        except Exception as error:
            report = self.stopped_by(error)
        report.subject, report.seconds = self.subject, time.perf_counter() - started
        return report

    def stopped_by(self, error: BaseException) -> Report:
        """A fault of ours earns it no score, not a score of 0."""
        ours = not isinstance(error, VerifyMarginError)
        return Report(
            kind=self.kind,
            subject=self.subject,
            status="error",
            summary=f"verify-margin itself failed here, with {error!r}" if ours else str(error),
            locations=mentioned_in(str(error)),
            score=None if ours or self.kind == "replay" else 0,
        )

    def interrupted(self) -> Report:
        return Report(
            kind=self.kind, subject=self.subject, status="inconclusive", summary="it was interrupted"
        )


def scoreboard_of(
    entries: Sequence[Entry], executor: Executor | None = None, folder: str = "", ignored: Sequence[str] = ()
) -> Scoreboard:
    """In the order of `entries`, however the work is shared out. Ctrl-C keeps the rows that are done."""
    done: dict[int, Report] = {}

    def board() -> Scoreboard:
        reports = [done[i] if i in done else one.interrupted() for i, one in enumerate(entries)]
        for report in reports:
            report.submission = bool(folder) and report.kind == "solver"
        return Scoreboard.of(reports, folder, ignored)

    def keep(place: int, report: Report) -> None:
        done[place] = report
        progress.advance("Checked", len(done), len(entries))

    tasks = {executor.submit(one): place for place, one in enumerate(entries)} if executor else {}
    try:
        for task in as_completed(tasks):
            place, error = tasks[task], task.exception()
            keep(place, entries[place].stopped_by(error) if error else task.result())
        for place, entry in enumerate([] if executor else entries):
            keep(place, entry())
    except KeyboardInterrupt as interruption:
        if isinstance(interruption, InterruptedCheck):
            done[len(done)] = interruption.report
        raise InterruptedCheck(board()) from None
    finally:
        for task in tasks:
            task.cancel()
    return board()
