"""From labels as they are spelled to classes, and from there to the finished data set."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Array, Indices, Matrix
from ...errors import InputError
from .cells import ABSENT, fold, is_infinite, readings
from .dataset import Dataset, listed, quoted

MAX_LABEL_LENGTH = 200
NO_LABEL = "none"  # as the label column


def label_fault(label: str) -> str | None:
    """Why this cannot be a label."""
    if fold(label) in ABSENT or is_infinite(label) or any(map(math.isinf, readings(label))):
        return f"the label is missing ({quoted(label)}); fill it in or delete the row"
    if len(label) > MAX_LABEL_LENGTH:
        return f"the label has over {MAX_LABEL_LENGTH} characters; shorten it or choose another --label"
    return None


class Labels:
    """One label for each row, gathered a block at a time."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = {}
        self._blocks: list[Indices] = []

    def extend(self, spellings: Iterable[str], picks: NDArray[Any] | None = None) -> None:
        """Add a row for each of `spellings`, or for each of `spellings[picks]`."""
        codes = np.array([self._codes.setdefault(text, len(self._codes)) for text in spellings], np.intp)
        self._blocks.append(codes if picks is None else codes[picks])

    def classes(self, decimal: str | None) -> "Classes":
        """Spellings of one number, or of one word apart from case and spaces, are one class."""
        codes = np.concatenate(self._blocks)
        uses = np.bincount(codes).tolist()
        groups: dict[float | str, list[str]] = {}
        for text in sorted(self._codes, key=lambda text: (-uses[self._codes[text]], text)):
            groups.setdefault(_meaning(text, decimal), []).append(text)

        values: NDArray[Any]
        if all(isinstance(meaning, float) for meaning in groups):
            values = np.array(list(groups))
            if (values % 1 == 0).all() and abs(values).max() < 2**53:
                values = values.astype(np.int64)
        else:
            values = np.array([spellings[0] for spellings in groups.values()])
            folded = np.array([fold(value) for value in values])
            mixed_case = any(len({_capitals(text) for text in group}) > 1 for group in groups.values())
            if mixed_case and (values.argsort() != folded.argsort()).any():
                values = folded  # a stray capital must not decide which class is positive
        class_of = np.empty(len(self._codes), np.intp)
        for index, spellings in enumerate(groups.values()):
            class_of[[self._codes[text] for text in spellings]] = index
        return Classes(values, class_of[codes], groups, decimal)


@dataclass(frozen=True)
class Classes:
    values: NDArray[Any]  # one for each class
    of_row: Indices
    spellings: dict[float | str, list[str]]  # by meaning, in the order of `values`
    decimal: str | None

    def unclear(self) -> str | None:
        """A label whose comma may be a decimal mark or stand between thousands."""
        texts = (text for group in self.spellings.values() for text in group if "," in text)
        return next((text for text in texts if len(readings(text, self.decimal)) > 1), None)

    def rows_of(self, choice: Sequence[str]) -> Indices:
        """The rows of the two chosen classes."""
        meanings = list(self.spellings)
        wanted = [_meaning(text, self.decimal) for text in choice]
        if len(wanted) != 2 or wanted[0] == wanted[1]:
            raise InputError("--classes needs two different labels; pass them as A,B")
        for text, meaning in zip(choice, wanted, strict=True):
            if meaning not in meanings:
                known = listed(map(_shown, np.sort(self.values)))
                raise InputError(f"--classes names {quoted(text)}, which no row has; choose from {known}")
        return np.flatnonzero(np.isin(self.of_row, [meanings.index(meaning) for meaning in wanted]))


@dataclass
class Contents:
    """All the rows of a file, and what its reader has to say about them."""

    format: str
    X: Matrix
    classes: Classes
    label_source: str
    sample_weight: Array | None = None
    feature_names: list[str] | None = None
    first_index: int = 1
    notes: dict[str, str] = field(default_factory=dict)

    def dataset(self, choice: Sequence[str] | None) -> Dataset:
        classes = self.classes
        X, of_row, weight = self.X, classes.of_row, self.sample_weight
        rows, kept = f"{len(of_row):,}", None
        if choice is not None:
            kept = classes.rows_of(choice)
            X, of_row, weight = X[kept], of_row[kept], None if weight is None else weight[kept]
            rows = f"{len(kept):,} of {rows}, chosen by --classes"

        counts = np.bincount(of_row, minlength=len(classes.values))
        present = [index for index in classes.values.argsort() if counts[index]]
        summary = listed((f"{_shown(classes.values[i])} ({counts[i]:,})" for i in present), limit=12)
        if len(present) == 2:
            summary += f"; {_shown(classes.values[present[1]])} is positive"
        names = f" ({listed(map(quoted, self.feature_names))})" if self.feature_names else ""
        understood = {
            "format": self.format,
            "rows": rows,
            "features": f"{X.shape[1]:,}{names}",
            "label column": self.label_source,
            "classes": summary,
            "merged labels": listed(
                " = ".join(map(quoted, group[:5])) for group in classes.spellings.values() if len(group) > 1
            ),
        } | self.notes
        understood = {topic: text for topic, text in understood.items() if text}
        y = classes.values[of_row]
        return Dataset(
            X,
            y,
            weight,
            self.feature_names,
            self.first_index,
            understood,
            kept,
            self.label_source != NO_LABEL,
            classes.unclear(),
        )


def _meaning(label: str, decimal: str | None) -> float | str:
    values = readings(label, decimal) or readings(label)
    return min(values, key=abs) + 0.0 if values else fold(label)  # as a label, 1.000 is one


def _capitals(label: str) -> int:
    return sum(map(str.isupper, label))


def _shown(value: Any) -> str:
    return quoted(str(value)) if isinstance(value, str) else str(value)
