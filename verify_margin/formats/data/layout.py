"""Where a table starts, and whether its first row names the columns. In doubt, it asks for --header."""

from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from ...errors import InputError
from .cells import fold, is_infinite, is_missing, is_number
from .dataset import ReadOptions, quoted
from .grid import Grid, Row

LABEL_NAMES = ("label", "class", "target", "y")


@dataclass(frozen=True)
class Layout:
    names: list[str] | None  # one for each column; "" where the header has none
    width: int
    titles: list[Row]
    start: int  # the first row of data


def find_layout(grid: Grid, options: ReadOptions) -> Layout:
    if grid.names is not None:
        return Layout(grid.names, len(grid.names), [], 0)
    rows, choice = grid.head, fold(options.header or "")
    shape = _Shape(rows, {*LABEL_NAMES, fold(options.label or "y")})
    headers = [row for row in takewhile(lambda row: not shape.is_data(row), rows) if shape.is_all_names(row)]
    if choice not in ("", "yes", "no"):
        if not (chosen := [row for row in rows if str(row.line) == choice]):
            raise InputError(
                f"--header {quoted(choice)} is not valid; pass yes, no or the header's {grid.unit}"
            )
        first, named = chosen[0], True
    elif headers and choice != "no":  # the fullest; of equals the first, lest data be skipped
        plain = [row for row in headers if not row.is_comment] or headers[-1:]
        first, named = max(plain, key=lambda row: len(set(row.filled))), True
    else:
        first = next((row for row in rows if not shape.is_title(row, choice)), rows[0])
        if (verdict := choice == "yes" if choice else shape.is_header(first)) is None:
            raise InputError(
                f"{grid.unit} {first.line} ({first}) could be column names or data; "
                "pass --header yes or --header no"
            )
        named = verdict
    if (names := shape.names(first) if named else None) is None and named:
        raise InputError(
            f"{grid.unit} {first.line} has {len(first.cells)} names for {shape.width} columns; "
            "give each column one name, or pass --header with the header's line number, or --header no"
        )
    start = rows.index(first)
    return Layout(names, shape.width, rows[:start], start + named)


class _Shape:
    """What the rows of data look like, from late ones of the commonest width."""

    def __init__(self, rows: list[Row], label_names: set[str]) -> None:
        self.rows, self.label_names = [row for row in rows if not row.is_comment], label_names
        sample = [row for row in self.rows[-20:] if any(map(is_number, row.cells))]
        if not sample:
            raise InputError("it has no rows of numbers; give each row numeric features and a label")
        marked = [(row, list(map(is_number, row.cells))) for row in sample]
        widths = Counter[int]()
        for row, marks in marked[::-1]:
            widths[len(row.cells)] += sum(marks)
        self.width = widths.most_common(1)[0][0]
        sample = [row for row in sample if len(row.cells) == self.width]
        self.filled = sorted(len(row.filled) for row in sample)[len(sample) // 2]
        full = [marks for row, marks in marked if len(marks) == self.width and len(row.filled) >= self.filled]
        self.numeric = [c for c, marks in enumerate(zip(*full, strict=True)) if 2 * sum(marks) >= len(marks)]

    def below(self, row: Row, column: int) -> list[str]:
        return [one.cells[column] for one in self.rows if one.line > row.line and column < len(one.cells)]

    def names(self, row: Row) -> list[str] | None:
        """The row's cells as one name for each column, if they fit."""
        names = [row.cells[0].lstrip("# ") or row.cells[0], *row.cells[1:]]  # numpy.savetxt adds a #
        names = names[1:] if row.is_comment and names[0] == "#" else names
        if len(names) >= self.width:
            return None if any(names[self.width :]) else names[: self.width]
        if not any(any(self.below(row, column)) for column in range(len(names), self.width)):
            return names + [""] * (self.width - len(names))  # the rows end in delimiters
        if len(names) == self.width - 1 > 1 and not row.is_comment and _are_row_names(self.below(row, 0)):
            return ["", *names]  # R's write.table
        return None

    def is_data(self, row: Row) -> bool:
        cells = [row.cells[column] for column in self.numeric if column < len(row.cells)]
        mostly_numbers = 2 * sum(map(is_number, cells)) > len(self.numeric)
        return mostly_numbers and all(map(_is_value, cells)) and not row.is_comment

    def is_all_names(self, row: Row) -> bool:
        """Whether the row is wide enough to name the columns, and all words, none of them a class."""
        names = {column: name for column, name in enumerate(self.names(row) or []) if not is_missing(name)}
        indices = len([*takewhile(lambda cell: not cell, row.cells)])  # pandas leaves each level unnamed
        return len(names) >= max(2, self.filled - max(1, indices)) and not any(
            _is_value(name)
            or (
                column not in self.numeric
                and self.below(row, column).count(name) > (fold(name) in self.label_names)
            )
            for column, name in names.items()
        )

    def is_title(self, row: Row, choice: str) -> bool:
        """Whether a row above a table without a header of words can be skipped."""
        cells = row.filled
        if row.is_comment or self.is_data(row):
            return row.is_comment
        if cells[0].isdecimal() and cells[1:2] == [str(self.width - 1)] and len(cells) > 3:
            return not any(map(is_number, cells[2:]))  # scikit-learn's: rows, features, class names
        if any(map(_is_value, cells)) or any(cells[0] in one.cells for one in self.rows if one is not row):
            return False  # a row of data with its features missing
        return choice == "no" or (len(cells) == 1 and not cells[0][0].isdecimal())

    def is_header(self, row: Row) -> bool | None:
        """Of a first row that is not all words. None if it could be either."""
        if self.names(row) is None:
            return not any(map(_is_value, row.filled))
        words = {
            fold(cell): set(below)
            for column, cell in enumerate(row.cells)
            if not _is_value(cell) and fold(cell) not in map(fold, below := self.below(row, column))
        }
        if any(word in self.label_names and words[word] != {"n"} for word in words):
            return True
        strange = not self.is_data(row) or any(
            2 <= len(others) <= len(self.rows) / 2 for others in words.values()
        )
        numbers = [cell for cell in row.cells if is_number(cell)]
        if len(numbers) > 1 and numbers == [
            str(count) for count in range(len(numbers))
        ]:  # as pandas has them
            if strange or not row.cells[0] or len(numbers) > 5:
                return True
            if not words and numbers == row.filled:
                last = {cell.removesuffix(".0") for cell in self.below(row, len(numbers) - 1)}
                return True if len(last) == 2 and numbers[-1] not in last else None
        return None if words and strange else False


def _is_value(cell: str) -> bool:
    """Whether a numeric column could hold this, if only by accident."""
    return is_number(cell) or is_missing(cell) or is_infinite(cell)


def _are_row_names(cells: list[str]) -> bool:
    counted = [str(count) for count in range(len(cells) + 1)]
    whole = all(map(str.isdecimal, cells)) and (len(cells) >= 10 or cells in (counted[:-1], counted[1:]))
    return len(set(cells)) == len(cells) and (whole or not any(map(is_number, cells)))
