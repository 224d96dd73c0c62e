"""Where a table starts, and whether its first row names the columns."""

from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from ...errors import InputError
from .cells import fold, is_infinite, is_missing, is_number
from .dataset import ReadOptions, quoted
from .grid import Grid, TextRow

LABEL_NAMES = ("label", "class", "target", "y")
SAMPLE_CELLS = 4000
MAX_TITLES = 200


@dataclass(frozen=True)
class Layout:
    names: list[str] | None  # one for each column; "" where the header has none
    width: int
    titles: list[TextRow]
    body: list[TextRow]  # the rest of the grid's head


def find_layout(grid: Grid, options: ReadOptions) -> Layout:
    if grid.names is not None:
        return Layout(grid.names, len(grid.names), [], grid.head)
    return _Finder(grid, options).layout()


class _Finder:
    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        self.rows, self.unit, self.delimiter = grid.head, grid.unit, grid.delimiter
        self.choice = fold(options.header or "")
        self.label_names = set(LABEL_NAMES)
        if options.label and not options.label.isdecimal():
            self.label_names.add(fold(options.label))
        self.typical = typical = _typical(self.rows)
        if not typical:
            raise InputError("it has no rows of numbers; give each row numeric features and a label")
        self.width = len(typical[0].cells)
        self.least_filled = min(len(row.filled) for row in typical)
        self.numeric = [
            column
            for column, cells in enumerate(zip(*(row.cells for row in typical), strict=True))
            if all(map(is_number, cells))
            or 2 * sum(map(is_number, cells)) >= sum(not is_missing(cell) for cell in cells) > 0
        ]

    def layout(self) -> Layout:
        if self.choice.isdecimal():
            return self._from(self._chosen_line(), named=True)
        if self.choice not in ("", "yes", "no"):
            raise InputError(f"--header {quoted(self.choice)} is not valid; pass yes, no or a line number")
        above = list(takewhile(lambda row: not self._is_data(row), self.rows[:MAX_TITLES]))
        headers = [row for row in above if self._is_header(row)]
        if headers and self.choice != "no":
            return self._from(max(headers, key=self._merit), named=True)
        first = next((row for row in self.rows if not self._is_title(row)), self.rows[0])
        named = self.choice == "yes" if self.choice else self._numbers_are_names(first)
        return self._from(first, named=named)

    def _chosen_line(self) -> TextRow:
        for row in self.rows:
            if row.line == int(self.choice):
                return row
        raise InputError(f"--header {self.choice} is not a {self.unit} with names; pass its number, or no")

    def _from(self, first: TextRow, *, named: bool) -> Layout:
        """The table that begins at `first`."""
        start = self.rows.index(first)
        titles, body = self.rows[:start], self.rows[start + named :]
        if not named:
            return Layout(None, self.width, titles, body)
        if (names := self._names(first)) is None:
            raise InputError(
                f"{self.unit} {first.line} has {len(first.cells)} names for {self.width} columns; "
                "give each column one name, or pass --header with the header's line number, or --header no"
            )
        return Layout(names, self.width, titles, body)

    def _names(self, row: TextRow) -> list[str] | None:
        """The row's cells as one name for each column, if they fit."""
        names = [row.cells[0].lstrip("# ") or row.cells[0], *row.cells[1:]]  # numpy.savetxt adds a #
        if row.is_comment and len(names) == 1 and self.delimiter == " ":
            names = names[0].split()
        if len(names) >= self.width:
            return None if any(names[self.width :]) else names[: self.width]
        below = self._below(row)
        if not any(any(cells[len(names) :]) for cells in below):  # the rows end in delimiters
            return names + [""] * (self.width - len(names))
        if len(names) == self.width - 1 > 1 and not row.is_comment and _are_row_names([c[0] for c in below]):
            return ["", *names]  # R's write.table
        return None

    def _below(self, row: TextRow) -> list[list[str]]:
        return [other.cells for other in self.rows if other.line > row.line and not other.is_comment]

    def _is_data(self, row: TextRow) -> bool:
        cells = [row.cells[column] for column in self.numeric if column < len(row.cells)]
        mostly_numbers = 2 * sum(map(is_number, cells)) > len(self.numeric)
        return mostly_numbers and all(map(_is_value, cells)) and not row.is_comment

    def _is_header(self, row: TextRow) -> bool:
        """Whether the row is wide enough to name the columns, and all words, none of them a class."""
        cells = self._names(row) or []
        names = [name for name in cells if not is_missing(name)]
        if len(names) < max(2, self.least_filled - 1) or any(map(_is_value, names)):
            return False
        return not any(
            name and name == cell and fold(name) not in self.label_names
            for other in self.typical
            for name, cell in zip(cells, other.cells, strict=True)
        )

    def _merit(self, row: TextRow) -> tuple[bool, bool, int, int]:
        """Ranks headers. Of equals the first wins, lest data be skipped; of comments, the last."""
        names = set(map(fold, self._names(row) or ())) - {""}
        order = row.line if row.is_comment else -row.line
        return not row.is_comment, bool(names & self.label_names), len(names), order

    def _is_title(self, row: TextRow) -> bool:
        """Whether a row above a table without a header of words can be skipped."""
        cells = row.filled
        if row.is_comment or self._is_data(row):
            return row.is_comment
        if cells[0].isdecimal() and cells[1:2] == [str(self.width - 1)] and len(cells) > 3:
            return not any(map(is_number, cells[2:]))  # scikit-learn's: rows, features, class names
        if any(map(_is_value, cells)) or any(cells[0] in below for below in self._below(row)):
            return False  # a row of data with its features missing
        return self.choice == "no" or (len(cells) == 1 and not cells[0][0].isdecimal())

    def _numbers_are_names(self, row: TextRow) -> bool:
        """Whether a first row that is not plainly a header is one."""
        if not any(map(_is_value, row.filled)) and len(row.cells) != self.width:
            return True
        if self._names(row) is None:
            return False
        columns = list(zip(*self._below(row), strict=False))
        words = {
            fold(cell): Counter(column)
            for cell, column in zip(row.cells, columns, strict=False)
            if not (_is_value(cell) or fold(cell) in map(fold, column))
        }
        if any(word in self.label_names and not _is_letter_class(word, words[word]) for word in words):
            return True
        numbers = [cell for cell in row.cells if is_number(cell)]
        counts_up = len(numbers) > 1 and numbers == [str(count) for count in range(len(numbers))]
        strangers = [column for column in words.values() if _are_classes(column)]
        if counts_up and (not row.cells[0] or strangers or not self._is_data(row)):  # pandas' default names
            return True
        if counts_up and numbers == row.filled and columns:
            last = set(columns[min(len(numbers), len(columns)) - 1])
            if (len(last) > 1 and not {numbers[-1], numbers[-1] + ".0"} & last) or len(numbers) > 5:
                return True
        elif not strangers and (self._is_data(row) or not words):
            return False
        raise InputError(
            f"{self.unit} {row.line} ({row}) could be column names or data; pass --header yes or --header no"
        )


def _typical(rows: list[TextRow]) -> list[TextRow]:
    """Some rows of equal width that are surely data: late ones, well filled, with numbers."""
    count = max(8, SAMPLE_CELLS // max((len(row.cells) for row in rows), default=1))
    sample = [row for row in rows[-count:] if not row.is_comment and any(map(is_number, row.cells))]
    widths: Counter[int] = Counter()
    for row in reversed(sample):
        widths[len(row.cells)] += sum(map(is_number, row.cells))
    sample = [row for row in sample if len(row.cells) == widths.most_common(1)[0][0]]
    if not sample:
        return []
    usual = sorted(len(row.filled) for row in sample)[len(sample) // 2]
    return [row for row in sample if len(row.filled) >= usual]


def _is_value(cell: str) -> bool:
    """Whether a numeric column could hold this, if only by accident."""
    return is_number(cell) or is_missing(cell) or is_infinite(cell)


def _is_letter_class(word: str, values: Counter[str]) -> bool:
    """Whether y is a class here, beside n or x."""
    return len(word) == 1 and all(len(value) == 1 and value.isalpha() for value in values)


def _are_classes(values: Counter[str]) -> bool:
    return 2 <= len(values) <= values.total() / 2


def _are_row_names(cells: list[str]) -> bool:
    if len(set(cells)) < len(cells):
        return False
    if all(cell.isdecimal() for cell in cells):
        counted = [str(count) for count in range(len(cells) + 1)]
        return len(cells) >= 10 or cells in (counted[:-1], counted[1:])
    return not any(map(is_number, cells))
