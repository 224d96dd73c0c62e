"""A table as its file holds it, before any cell has a meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from ...arrays import Indices
from .dataset import quoted

END = "\x1f"  # a cell after the last of each line of text, since Polars pads a short row without a word
HEAD_ROWS, HEAD_CELLS = 1000, 20_000


class Row(NamedTuple):
    line: int  # as an editor or a spreadsheet numbers it
    cells: list[str]  # without surrounding spaces
    is_comment: bool

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def __str__(self) -> str:
        return quoted(" ".join(self.filled))


@dataclass(frozen=True)
class Grid:
    format: str
    cells: pl.DataFrame  # text, unless the format gives a column a type
    lines: Indices  # of each row
    delimiter: str | None = None  # None unless the file is text
    decimal: str | None = None  # if the format settles it
    names: list[str] | None = None  # if the format stores them apart from the rows
    index: Sequence[str] = ()  # those of them that the file says only name the rows

    @property
    def unit(self) -> str:
        return "line" if self.delimiter else "row"

    @cached_property
    def comments(self) -> pl.Series:
        """Whether each row is one."""
        if self.names is not None:
            return pl.repeat(False, len(self.cells), eager=True)
        first, second = pl.nth(0).str.strip_chars_start(), pl.nth(min(1, self.cells.width - 1)).fill_null("")
        # In a row, ### is a number too wide to show.
        alone = second.is_in(["", END]) | (self.delimiter == " ")
        marked = first.str.contains("^(# |##+[^#]|```)") | (first.str.contains("^#+$") & alone)
        return self.cells.select(marked.fill_null(False)).to_series()

    @cached_property
    def head(self) -> list[Row]:
        """Enough rows to show the layout."""
        return self.rows(0, min(HEAD_ROWS, max(50, HEAD_CELLS // self.cells.width)))

    def rows(self, start: int, count: int = 1) -> list[Row]:
        found = []
        for index, values in enumerate(self.cells.slice(start, count).iter_rows(), start):
            values = values[: values.index(END)] if END in values else values
            cells = ["" if value is None else str(value).strip() for value in values]
            found.append(Row(int(self.lines[index]), cells, self.comments[index]))
        return found


def without_empty_rows(cells: pl.DataFrame, lines: Indices) -> tuple[pl.DataFrame, Indices]:
    blank = pl.all().fill_null("").str.strip_chars().is_in(["", END])
    suspects = cells[:, :2].select(pl.all_horizontal(blank)).to_series().arg_true()
    if suspects.is_empty():
        return cells, lines
    empty = suspects.filter(cells[suspects].select(pl.all_horizontal(blank)).to_series())
    kept = pl.repeat(True, len(cells), eager=True).scatter(empty, False)
    return cells.filter(kept), lines[kept.to_numpy()]
