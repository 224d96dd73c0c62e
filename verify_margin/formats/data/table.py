"""From a grid of cells to features and labels."""

import math
import re
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from ... import progress
from ...arrays import Array, Mask
from ...errors import InputError
from .cells import as_cell, decimal_mark, fold, is_infinite, is_missing, is_number, number, readings
from .columns import Columns
from .dataset import ReadOptions, listed, quoted
from .grid import Grid, TextRow
from .labels import NO_LABEL, Classes, Contents, Labels, label_fault
from .layout import find_layout

if TYPE_CHECKING:
    from polars import DataFrame

_MARKS = {".": ".", "point": ".", ",": ",", "comma": ","}
_PLAIN = {mark: re.compile(rf"[0-9eE+\n{mark or ''}-]*") for mark in (".", ",", None)}
_SUMMARY = re.compile(r"((grand|sub) ?)?(totals?|sum|summe|gesamt|mean|average|итого|合計|合计):?")


class DataTable:
    """Reads a grid block by block. A block that is not clean is read cell by cell, which finds the fault."""

    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        self.grid = grid
        self.layout = find_layout(grid, options)
        if not self.layout.body:
            raise InputError("it has no rows of data; add some, or pass --header no")
        self.columns = Columns(self.layout, options, grid.index)
        self.decimal = self._decimal(options.decimal)
        self.parts: list[Array] = []
        self.labels = Labels()
        self.skipped = list(self.layout.titles)
        self.last = self.layout.body[-1]

    def read(self) -> Contents:
        self._add_rows(self.layout.body)
        for block in self.grid.rest:
            frame = block.frame(self.columns.width, self.columns.numeric, self.decimal)
            if frame is None or not self._add_frame(frame, block.last_line):
                self._add_rows(block.rows())
            progress.advance("reading data", round(100 * block.share), 100)

        columns = self.columns
        count = len(columns.features)
        X = np.empty((sum(map(len, self.parts)), count))
        np.concatenate([part[:, :count] for part in self.parts], out=X)
        weight = None if columns.weight is None else np.concatenate([part[:, count] for part in self.parts])
        classes = self.labels.classes(self.decimal)
        self._refuse_totals(X, classes)
        names = [columns.names[c] or f"column {c + 1}" for c in columns.features]
        return Contents(
            self.grid.format
            + ", decimal comma" * (self.decimal == ",")
            + ", no header" * (not self.layout.names),
            X,
            classes,
            NO_LABEL if columns.label is None else columns.name(columns.label),
            weight,
            names if self.layout.names else None,
            notes=self._notes(X),
        )

    def _decimal(self, choice: str | None) -> str | None:
        """The decimal mark, or None if nothing shows it; then a cell such as 1.234 is refused."""
        if choice:
            if choice.lower() not in _MARKS:
                raise InputError(f"--decimal {quoted(choice)} is not valid; pass point or comma")
            return _MARKS[choice.lower()]
        rows = [row.cells for row in self.layout.body if len(row.cells) >= self.columns.width]
        cells = [cells[column] for cells in rows for column in self.columns.numeric]
        if mark := decimal_mark(cells) or decimal_mark(self.columns.label_of(cells) for cells in rows):
            return mark
        # Spreadsheets that write a thousand as 1.000 do not separate cells with commas or spaces.
        return "." if self.grid.delimiter in (",", " ") and not any("," in cell for cell in cells) else None

    def _add_frame(self, frame: "DataFrame", last_line: int) -> bool:
        """Take the block if all of it is sound."""
        import polars as pl

        columns = self.columns
        series = frame.get_columns()  # on a wide table, much quicker than a selection
        numeric = pl.DataFrame([series[column] for column in columns.numeric])
        label = pl.ones(len(frame), eager=True) if columns.label is None else series[columns.label]
        kinds = set(numeric.dtypes)
        castable = all(kind.is_float() or kind.is_integer() or kind == pl.Boolean for kind in kinds)
        if not castable or label.dtype.is_nested() or frame.is_empty():
            return False
        values = (numeric if kinds == {pl.Float64()} else numeric.cast(pl.Float64)).to_numpy(order="c")
        distinct = label.unique().sort()
        spellings = [as_cell(value) for value in distinct]
        if (
            not self._sound(values).all()
            or any(label_fault(text) or '"' in text or "\n" in text for text in spellings)
            or any(frame.to_series(column).count() for column in columns.blank)
        ):
            return False
        self.parts.append(values)
        self.labels.extend(spellings, distinct.search_sorted(label).to_numpy())
        self.last = TextRow(last_line, [as_cell(value) for value in frame.row(-1)])
        return True

    def _add_rows(self, rows: list[TextRow]) -> None:
        self.skipped += [row for row in rows if row.is_comment]
        if not (rows := [row for row in rows if not row.is_comment]):
            return
        columns = self.columns
        shaped = next((index for index, row in enumerate(rows) if self._shape_fault(row)), len(rows))
        grid = [row.cells for row in rows[:shaped]]
        values = np.column_stack([self._numbers(list(map(itemgetter(c), grid))) for c in columns.numeric])
        labels = [columns.label_of(cells) for cells in grid]
        faulty = [labels.index(text) for text in set(labels) if label_fault(text)]
        first = min([shaped, *faulty, *np.flatnonzero(~self._sound(values).all(axis=1))[:1]])
        if first < len(rows):
            raise self._fault(rows[first])
        self.parts.append(values)
        self.labels.extend(labels)
        self.last = rows[-1]

    def _numbers(self, cells: list[str]) -> Array:
        """NaN for each cell that is not a number."""
        if self.grid.delimiter and _PLAIN[self.decimal].fullmatch(joined := "\n".join(cells)):
            try:
                return np.fromiter(map(float, joined.replace(",", ".").split("\n")), float).reshape(
                    len(cells)
                )
            except ValueError:
                pass
        return np.array([number(cell, self.decimal) for cell in cells])

    def _sound(self, values: Array) -> Mask:
        sound = np.isfinite(values)
        if self.columns.weight is not None:
            sound[:, -1] &= values[:, -1] >= 0
        return sound

    def _shape_fault(self, row: TextRow) -> str | None:
        cells, width, blank = row.cells, self.columns.width, self.columns.blank
        if len(cells) == width and not blank:
            return None
        if any(cells[width:]) or any(column not in blank for column in range(len(cells), width)):
            return f"has {len(cells)} cells where the others have {width}; correct the row or delete it"
        for column in blank:
            if column < len(cells) and cells[column]:
                return f"has a value in the empty column {column + 1}; delete it, or pass --drop {column + 1}"
        return None

    def _fault(self, row: TextRow) -> InputError:
        columns = self.columns
        place = f"{self.grid.unit} {row.line}"
        numeric = [row.cells[column] for column in columns.numeric if column < len(row.cells)]
        if _SUMMARY.fullmatch(fold(row.filled[0] if row.filled else "")):
            return self._totals(row)
        if row.cells == self.layout.names:
            return InputError(f"{place} repeats the header; delete it")
        if not any(map(is_number, row.cells)) and not all(is_missing(cell) for cell in numeric):
            return InputError(
                f"{place} ({row}) has no numbers; correct it, delete it if it holds units or a note, "
                f"or pass --header {row.line} if it names the columns"
            )
        if fault := self._shape_fault(row):
            return InputError(f"{place} ({row}) {fault}")
        for column in columns.numeric:
            value = number(row.cells[column], self.decimal)
            if not math.isfinite(value) or (column == columns.weight and value < 0):
                return InputError(f"{place}, {columns.show(column)}: {self._cell_fault(row, column)}")
        assert columns.label is not None
        return InputError(f"{place}, {columns.show(columns.label)}: {label_fault(row.cells[columns.label])}")

    def _cell_fault(self, row: TextRow, column: int) -> str:
        cell, name = row.cells[column], self.columns.argument(column)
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

    def _refuse_totals(self, X: Array, classes: Classes) -> None:
        """A last row of totals says so, or is the sum of the others and in a class of its own."""
        alone = (classes.of_row == classes.of_row[-1]).sum() == 1 and len(classes.values) > 2
        named = [column for column, cell in enumerate(self.last.cells) if _SUMMARY.fullmatch(fold(cell))]
        if any(
            column in self.columns.identifiers or (alone and column == self.columns.label) for column in named
        ):
            raise self._totals(self.last)
        with np.errstate(all="ignore"):
            if alone and len(X) > 4 and X[-1].any() and np.allclose(X[:-1].sum(axis=0), X[-1], 1e-6, 0):
                raise self._totals(self.last)

    def _totals(self, row: TextRow) -> InputError:
        return InputError(f"{self.grid.unit} {row.line} ({row}) looks like a row of totals; delete it")

    def _notes(self, X: Array) -> dict[str, str]:
        columns = self.columns
        counters = np.flatnonzero((np.diff(X[:1000], axis=0) == 1).all(axis=0) & (len(X) >= 10))
        left_out = [f"{self.grid.unit} {row.line} ({row})" for row in self.skipped[:5]]
        return {
            "weight column": "" if columns.weight is None else columns.name(columns.weight),
            "skipped": listed(left_out, limit=4),
            "index columns": listed(f"{columns.name(column)} (left out)" for column in columns.identifiers),
            "empty columns": listed(map(columns.name, columns.blank)),
            "dropped columns": listed(map(columns.name, columns.dropped)),
            "note": listed(
                f"{columns.show(c)} counts the rows; pass --drop {columns.argument(c)} if it is an index"
                for c in (columns.features[index] for index in counters)
            ),
        }
