"""From a grid of cells to features and labels."""

import math
import re

import numpy as np
import polars as pl

from ...arrays import Array, Mask
from ...errors import InputError
from .cells import decimal_mark, fold, is_infinite, is_missing, is_number, number, readings
from .columns import Columns
from .dataset import ReadOptions, listed, quoted
from .grid import END, Grid, Row
from .labels import NO_LABEL, Contents, Labels, label_fault
from .layout import find_layout

_SUMMARY = re.compile(r"((grand|sub) ?)?(totals?|sum|summe|gesamt|mean|average|итого|合計|合计):?")


def numbers(cells: pl.DataFrame, decimal: str | None) -> Array:
    """NaN for each cell that is not a number. Polars casts the plain ones, and `number` reads the rest."""
    text = pl.col(pl.String)
    if decimal != ".":  # a mark that is not the decimal one makes a cell no plain number
        text = text.str.replace_many({".": "?", ",": "." if decimal else "?"})
    values = cells.with_columns(text).cast(pl.Float64, strict=False)

    def reread(given: pl.Series) -> pl.Series:
        plain = given.to_frame().select(text.cast(pl.Float64, strict=False)).to_series()
        read = {cell: number(cell, decimal) for cell in given.filter(plain.is_null()).unique().drop_nulls()}
        return plain.fill_null(given.replace_strict(read, default=None, return_dtype=pl.Float64))

    odd = [
        one for one, cast in zip(cells, values, strict=True) if cast.has_nulls() and one.dtype == pl.String
    ]
    return values.with_columns(reread(one.str.strip_chars()) for one in odd).to_numpy(
        order="c", writable=True
    )


class DataTable:
    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        self.grid, self.layout = grid, find_layout(grid, options)
        start = self.layout.start
        self.places = np.flatnonzero(~grid.comments.to_numpy()[start:]) + start  # of the data in the grid
        if not len(self.places):
            raise InputError("it has no rows of data; add some, or pass --header no")
        self.cells = grid.cells.slice(start).filter(~grid.comments.slice(start))
        sample = [
            row.cells
            for row in grid.head[start:]
            if len(row.cells) >= self.layout.width and not row.is_comment
        ]
        self.columns = Columns(self.layout, sample, options, grid.index)
        self.decimal = grid.decimal or options.decimal or self._decimal(sample)

    def read(self) -> Contents:
        columns = self.columns
        X = numbers(self.cells[:, columns.features], self.decimal)
        weight = (
            None if columns.weight is None else numbers(self.cells[:, [columns.weight]], self.decimal)[:, 0]
        )
        labels, sound = self._labels()
        sound &= np.isfinite(X).all(axis=1) & self._whole()
        if weight is not None:
            sound &= np.isfinite(weight) & (weight >= 0)
        if not sound.all():
            raise self._fault(int(sound.argmin()))
        self._refuse_totals(X, labels)
        names = [columns.names[c] or f"column {c + 1}" for c in columns.features]
        return Contents(
            self.grid.format
            + ", decimal comma" * (self.decimal == ",")
            + ", no header" * (not self.layout.names),
            X,
            labels,
            NO_LABEL if columns.label is None else columns.name(columns.label),
            weight,
            names if self.layout.names else None,
            notes=self._notes(X),
        )

    def _decimal(self, rows: list[list[str]]) -> str | None:
        """The decimal mark, or None if nothing shows it; then a cell such as 1.234 is refused."""
        cells = [cells[column] for cells in rows for column in self.columns.numeric]
        if mark := decimal_mark(cells) or decimal_mark(self.columns.label_of(cells) for cells in rows):
            return mark
        # Spreadsheets that write a thousand as 1.000 do not separate cells with commas or spaces.
        return "." if self.grid.delimiter in (",", " ") and not any("," in cell for cell in cells) else None

    def _labels(self) -> tuple[Labels, Mask]:
        """With whether each row's is sound. Without a label column, all rows are of one class."""
        if self.columns.label is None:
            return Labels.of_numbers(np.ones(len(self.cells))), np.ones(len(self.cells), bool)
        column = self.cells.to_series(self.columns.label)
        values = numbers(column.to_frame(), self.decimal)[:, 0]
        if np.isfinite(values).all() and is_number(str(column[0]).strip(), truth=False):
            return Labels.of_numbers(values), np.isfinite(values)
        distinct = column.unique().sort()
        picks = distinct.search_sorted(column).to_numpy()
        texts = ("" if one is None else str(one).strip() for one in distinct)
        spellings = [re.sub(r'^"(.*)"$', r"\1", text) for text in texts]  # quoted after a space
        sound = np.array([not label_fault(text) for text in spellings])
        return Labels.of(spellings, picks, self.decimal), sound[picks]

    def _whole(self) -> Mask:
        """Whether each row ends where the others do, and leaves the empty columns empty."""
        spare = self.columns.blank + list(range(self.layout.width, self.cells.width))
        if not spare:
            return np.ones(len(self.cells), bool)
        rest = self.cells[:, spare].select(pl.concat_str(pl.all(), ignore_nulls=True).str.strip_chars(" \t"))
        return np.asarray((rest.to_series() == (END if self.grid.delimiter else "")).to_numpy())

    def _row(self, index: int) -> Row:
        return self.grid.rows(int(self.places[index]))[0]

    def _fault(self, index: int) -> InputError:
        row, columns, width = self._row(index), self.columns, self.layout.width
        cells, place = row.cells, f"{self.grid.unit} {row.line}"
        if _SUMMARY.fullmatch(fold(row.filled[0] if row.filled else "")):
            return self._totals(row)
        if cells == self.layout.names:
            return InputError(f"{place} repeats the header; delete it")
        if not any(map(is_number, cells)) and not all(
            is_missing(cells[c]) for c in columns.numeric if c < len(cells)
        ):
            return InputError(
                f"{place} ({row}) has no numbers; correct it, delete it if it holds units or a note, "
                f"or pass --header {row.line} if it names the columns"
            )
        if len(cells) < width - len(columns.blank) or not self._whole()[index]:
            stray = next((c + 1 for c in columns.blank if c < len(cells) and cells[c]), None)
            fault = (
                f"a value in the empty column {stray}; delete it, or pass --drop {stray}"
                if stray
                else f"{'at least ' * (len(cells) == self.cells.width)}{len(cells)} cells where the others "
                f"have {width}; correct the row or delete it"
            )
            return InputError(f"{place} ({row}) has {fault}")
        cells = cells + [""] * width
        for column in columns.numeric:
            value = number(cells[column], self.decimal)
            if not math.isfinite(value) or (column == columns.weight and value < 0):
                return InputError(
                    f"{place}, {columns.show(column)}: {self._cell_fault(cells[column], column)}"
                )
        assert columns.label is not None
        label = cells[columns.label].strip('"')
        return InputError(f"{place}, {columns.show(columns.label)}: {label_fault(label)}")

    def _cell_fault(self, cell: str, column: int) -> str:
        name = self.columns.argument(column)
        if is_missing(cell):
            return f"the value is missing ({quoted(cell)}); fill it in, delete the row, or pass --drop {name}"
        if len(values := sorted(readings(cell, self.decimal))) > 1:
            return f"{quoted(cell)} could be {values[0]:g} or {values[1]:g}; pass --decimal point or comma"
        if is_infinite(cell) or any(map(math.isinf, values)):
            return f"{quoted(cell)} is not finite; correct it or delete the row"
        if values:
            return f"the weight {cell} is negative; use weights of 0 or more"
        if is_number(cell):
            mark = "comma" if self.decimal == "," else "point"
            return f"{quoted(cell)} does not fit a decimal {mark}; use one mark throughout, or pass --decimal"
        return (
            f"{quoted(cell)} is not a number; write it as one, "
            f"or pass --drop {name}, or --label {name} if this column holds the classes"
        )

    def _refuse_totals(self, X: Array, labels: Labels) -> None:
        """A last row of totals says so, or is the sum of the others and in a class of its own."""
        last, alone = (
            self._row(-1),
            (labels.of_row == labels.of_row[-1]).sum() == 1 and len(labels.values) > 2,
        )
        named = {column for column, cell in enumerate(last.cells) if _SUMMARY.fullmatch(fold(cell))}
        with np.errstate(all="ignore"):
            sums = alone and len(X) > 4 and X[-1].any() and np.allclose(X[:-1].sum(axis=0), X[-1], 1e-6, 0)
        if sums or named & set(self.columns.identifiers) or (alone and self.columns.label in named):
            raise self._totals(last)

    def _totals(self, row: Row) -> InputError:
        return InputError(f"{self.grid.unit} {row.line} ({row}) looks like a row of totals; delete it")

    def _notes(self, X: Array) -> dict[str, str]:
        grid, columns = self.grid, self.columns
        counters = np.flatnonzero((np.diff(X[:1000], axis=0) == 1).all(axis=0) & (len(X) >= 10))
        comments = [
            grid.rows(index)[0] for index in grid.comments.arg_true()[:5] if index >= self.layout.start
        ]
        return {
            "weight column": "" if columns.weight is None else columns.name(columns.weight),
            "skipped": listed(
                (f"{grid.unit} {row.line} ({row})" for row in self.layout.titles + comments), 4
            ),
            "index columns": listed(f"{columns.name(column)} (left out)" for column in columns.identifiers),
            "empty columns": listed(map(columns.name, columns.blank)),
            "dropped columns": listed(map(columns.name, columns.dropped)),
            "note": listed(
                f"{columns.show(c)} counts the rows; pass --drop {columns.argument(c)} if it is an index"
                for c in (columns.features[index] for index in counters)
            ),
        }
