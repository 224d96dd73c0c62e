"""What every check returns."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from msgspec import structs

from . import rendering
from .errors import InputError
from .files import PathLike
from .results import Accept, Findings

if TYPE_CHECKING:
    from .models.predictor import Predictor


class Report(Findings, kw_only=True, dict=True):
    """Findings that can be printed, saved and asserted. It is true only if it passed."""

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    @property
    def optimum(self) -> "Predictor | None":
        """The model as it should be, with `predict` and `decision_function`; None if there is no optimum.

        Only the report that `check_model` returned has it. It is solved for when it is first needed.
        """
        find: Callable[[], Predictor | None] = vars(self).get("find_optimum", lambda: None)
        return find()

    def assert_passed(self, accept: Accept | None = None) -> None:
        """Raise AssertionError, with the report as its message, unless it passed or is accepted."""
        __tracebackhide__ = True  # pytest then points at the caller
        if self.status not in ("pass", accept or self.accept):
            raise AssertionError(str(self))

    def save(self, path: PathLike) -> None:
        """Write the report as .html, .md, .json, .xml (JUnit) or .txt, or its picture as .svg."""
        rendering.save(self, path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """A report that was saved as JSON."""
        findings = rendering.load(path)
        if not isinstance(findings, Findings):
            raise InputError(f"{path} is a scoreboard of several reports; open it with rendering.load")
        return cls(**structs.asdict(findings))

    def _repr_html_(self) -> str:
        return rendering.to_notebook(self)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return rendering.to_text(self, encoding=getattr(sys.stdout, "encoding", None) or "utf-8").rstrip()

    def __repr__(self) -> str:
        causes = f", causes={self.causes!r}" if self.causes else ""
        return f"Report(status={self.status!r}, subject={self.subject!r}, summary={self.summary!r}{causes})"
