"""A table as its file holds it, before any cell has a meaning."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from .dataset import quoted

if TYPE_CHECKING:
    from polars import DataFrame


class TextRow(NamedTuple):
    line: int  # as an editor or a spreadsheet numbers it
    cells: list[str]  # without surrounding spaces

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def is_comment(self) -> bool:
        first = self.cells[0]
        too_narrow = not first.strip("#") and any(self.cells[1:])  # a spreadsheet shows such a number as ###
        return first.startswith(("# ", "##", "```")) and not too_narrow

    def __str__(self) -> str:
        return quoted(" ".join(self.filled))


class TextBlock(NamedTuple):
    """A run of rows, to be had cell by cell or, if it is clean, all at once."""

    rows: Callable[[], list[TextRow]]
    # Given the row width, the numeric columns and the decimal mark. None if the block is not clean.
    frame: Callable[[int, list[int], str | None], "DataFrame | None"]
    last_line: int
    share: float  # of the file, up to the end of this block


@dataclass(frozen=True)
class Grid:
    format: str
    head: list[TextRow]  # enough rows to show the layout; a small file has no others
    rest: Iterable[TextBlock] = ()
    delimiter: str | None = None  # None unless the file is text
    names: list[str] | None = None  # if the format stores them apart from the rows
    index: Sequence[str] = ()  # those of them that the file says only name the rows

    @property
    def unit(self) -> str:
        return "line" if self.delimiter else "row"
