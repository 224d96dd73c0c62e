"""Which column is the label, which the weight, and which are features."""

import re
from collections.abc import Sequence
from contextlib import suppress

from ...errors import InputError
from .cells import fold, is_number
from .dataset import ReadOptions, listed, quoted
from .labels import NO_LABEL
from .layout import LABEL_NAMES, Layout

_UNNAMED = re.compile(r"|unnamed: \d+(\.\d+)?|\.\.\.1|level_\d")
_IDENTIFIER = re.compile(r"(?i:(.*[ _.])?id|index|idx|row|row[ _.]?names?|no\.?|nr\.?|#)|.*[a-z]I[Dd]")


class Columns:
    """The role of each column, by position from 0."""

    def __init__(
        self, layout: Layout, rows: list[list[str]], options: ReadOptions, index: Sequence[str]
    ) -> None:
        self.names = layout.names or [""] * layout.width
        self.width = layout.width
        self._index = index
        self._has_header = layout.names is not None
        self._rows = rows
        features = self._find_all(options.features, "--features")
        self.dropped = self._find_all(options.drop, "--drop")
        self.weight = self._find(options.weight, "--weight") if options.weight else None
        unlabelled = options.label == NO_LABEL and NO_LABEL not in self.names
        label = self._find(options.label, "--label") if options.label and not unlabelled else None

        taken = [column for column in (*features, *self.dropped, self.weight, label) if column is not None]
        if len(set(taken)) < len(taken):
            twice = next(column for column in taken if taken.count(column) > 1)
            raise InputError(
                f"{self.show(twice)} is chosen twice; name it once in --label, --features, --drop or --weight"
            )
        free = sorted(set(range(self.width)) - set(taken))
        self.blank = [c for c in free if not self.names[c] and not any(cells[c] for cells in self._rows)]
        self.identifiers = [c for c in free if c not in self.blank and self._is_identifier(c)]
        free = sorted(set(free) - {*self.blank, *self.identifiers})
        if len(free) < (not options.label) + (not features):
            raise InputError(
                "it needs a label column and at least one feature column; "
                "check --delimiter and --drop, or name the columns with --label and --features"
            )
        self.label = label if options.label else self._default_label(free)
        self.features = features or [column for column in free if column != self.label]

    @property
    def numeric(self) -> list[int]:
        return self.features if self.weight is None else [*self.features, self.weight]

    def label_of(self, cells: Sequence[str]) -> str:
        """Without a label column, all rows are of one class."""
        return "1" if self.label is None else cells[self.label]

    def name(self, column: int) -> str:
        return quoted(self.names[column]) if self.names[column] else str(column + 1)

    def show(self, column: int) -> str:
        return f"column {self.name(column)}"

    def argument(self, column: int) -> str:
        """What to type after a flag to choose this column."""
        name = self.names[column]
        return name if name.isidentifier() and self.names.count(name) == 1 else str(column + 1)

    def _default_label(self, free: list[int]) -> int:
        named = [column for column in free if fold(self.names[column]) in LABEL_NAMES]
        named = [column for column in named if fold(self.names[column]) != "y"] or named  # y may be an axis
        if len(named) > 1:
            raise InputError(
                f"{' and '.join(map(self.show, named[:2]))} could each be the label; "
                "choose one with --label, and --drop the other unless it is a feature"
            )
        label, names = (named or free)[-1], [fold(self.names[column]) for column in free]
        if fold(self.names[label]) == "y" != names[-1] and "x" in names and len(free) > 2:
            raise InputError(
                f"beside x, column 'y' could be a coordinate; pass --label {self.argument(free[-1])} "
                f"or --label {self.argument(label)}"
            )
        return label

    def _is_identifier(self, column: int) -> bool:
        name = self.names[column]
        if name in self._index or name.startswith("__index_level_"):
            return fold(name) not in LABEL_NAMES
        if self._has_header and _UNNAMED.fullmatch(fold(name)):
            return all(_UNNAMED.fullmatch(fold(one)) for one in self.names[:column])  # each level of an index
        if not _IDENTIFIER.fullmatch(name):
            return False
        cells = [cells[column] for cells in self._rows]
        whole = all(cell.removesuffix(".0").isdecimal() or not is_number(cell) for cell in cells)
        return whole and (name.lower() == "id" or len(set(cells)) == len(cells))

    def _find_all(self, choices: Sequence[str], flag: str) -> list[int]:
        """Each choice is a column, or a list of columns and ranges such as a,b,4-7."""
        found = []
        for choice in choices:
            with suppress(InputError):
                found.append(self._find(choice, flag))
                continue
            for part in choice.split(","):
                ends = re.fullmatch(r"\s*(\d+)-(\d+)\s*", part) if part not in self.names else None
                span = [self._find(end, flag) for end in (ends.groups() if ends else [part])]
                found += range(min(span), max(span) + 1)
        return found

    def _find(self, choice: str, flag: str) -> int:
        """A column by its name, else by its position from 1."""
        exact = [column for column, name in enumerate(self.names) if name and name == choice]
        found = exact or [c for c, name in enumerate(self.names) if name and fold(name) == fold(choice)]
        if len(found) > 1:
            places = listed(str(column + 1) for column in found)
            raise InputError(f"{flag} {quoted(choice)} names columns {places}; pass one of those positions")
        if found:
            return found[0]
        if re.fullmatch(r"\s*\d{1,9}\s*", choice) and 1 <= int(choice) <= self.width:
            return int(choice) - 1
        names = listed(quoted(name) for name in self.names if name)
        raise InputError(
            f"{flag} {quoted(choice)} is not a column; pass a position from 1 to {self.width}"
            + (f" or one of {names}" if names else "")
        )
