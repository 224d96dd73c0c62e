"""What every check returns."""

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

from msgspec import structs

from . import rendering, results
from .errors import InputError
from .files import PathLike
from .results import Accept, Findings, ReportStatus, overall

if TYPE_CHECKING:
    from .models.predictor import Predictor


class _Verdict:
    """What a report and a scoreboard can both do."""

    __slots__ = ()

    @property
    def passed(self: Any) -> bool:
        """Whether the status is "pass"."""
        return bool(self.status == "pass")

    def assert_passed(self: Any, accept: Accept | None = None) -> None:
        """Raise AssertionError, with the report as its message, unless it passed or is accepted."""
        __tracebackhide__ = True  # pytest then points at the caller
        if self.status not in ("pass", accept or self.accept):
            raise AssertionError(str(self))

    def save(self: Any, path: PathLike) -> None:
        """Write it as .html, .md, .json, .csv, .xml (JUnit) or .txt, or its picture as .svg."""
        rendering.save(self, path)

    def text(self: Any, *, verbose: bool = False) -> str:
        """What `print` shows, which for a failure is at most 40 lines; with `verbose`, all its tables."""
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        return rendering.to_text(self, encoding=encoding, verbose=verbose).rstrip()

    def _repr_html_(self: Any) -> str:
        return rendering.to_notebook(self)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.text()


class Report(_Verdict, Findings, kw_only=True, dict=True):
    """Findings that can be printed, saved and asserted. It is true only if it passed.

    It has each key of the JSON report as an attribute, such as `status`, `summary`, `causes`, `locations`
    (likeliest first, each with `file`, `line` and `code`), `score` and `impact`.
    """

    @property
    def optimum(self) -> Predictor | None:
        """The model as it should be, with `predict` and `decision_function`; None if there is no optimum.

        Only the report that `check_model` returned has it. It is solved for when it is first needed.
        """
        find: Callable[[], Predictor | None] = vars(self).get("find_optimum", lambda: None)
        return find()

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """A report that was saved as JSON."""
        findings = rendering.load(path)
        if not isinstance(findings, Findings):
            raise InputError(f"{path} is a scoreboard of several reports; open it with Scoreboard.load")
        return cls(**structs.asdict(findings))

    def __repr__(self) -> str:
        causes = f", causes={self.causes!r}" if self.causes else ""
        return f"Report(status={self.status!r}, subject={self.subject!r}, summary={self.summary!r}{causes})"


class Scoreboard(_Verdict, results.Scoreboard, kw_only=True):
    """The `reports` on several solvers, in order. It is true only if all passed."""

    reports: list[Report]  # type: ignore[assignment]

    @property
    def accept(self) -> Accept | None:
        """The status that its reports allow beside "pass"."""
        return next((one.accept for one in self.reports if one.accept), None)

    @classmethod
    def of(cls, reports: Sequence[Report], folder: str = "", ignored: Sequence[str] = ()) -> Self:
        """These reports side by side. One that could not be run fails it; if none could, it is an error."""
        ran = [one.status for one in reports if one.status != "error"]
        status: ReportStatus = overall(ran) if len(ran) == len(reports) else "fail" if ran else "error"
        return cls(status=status, reports=list(reports), folder=folder, ignored=list(ignored))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """A scoreboard that was saved as JSON."""
        board = rendering.load(path)
        if isinstance(board, Findings):
            raise InputError(f"{path} is one report; open it with Report.load")
        reports = [Report(**structs.asdict(one)) for one in board.reports]
        return structs.replace(cls(**structs.asdict(board)), reports=reports)

    def __repr__(self) -> str:
        return f"Scoreboard(status={self.status!r}, reports={self.reports!r})"


class InterruptedCheck(KeyboardInterrupt):
    """Ctrl-C, with the `report` on what was found until then."""

    def __init__(self, report: Any) -> None:
        super().__init__(getattr(report, "summary", "it was interrupted"))
        self.report = report
