"""From labels as they are spelled to classes, and from there to the finished data set."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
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


@dataclass(frozen=True)
class Labels:
    values: NDArray[Any]  # one for each class: numbers if all are, else str
    of_row: Indices
    decimal: str | None = "."
    merged: Sequence[list[str]] = ()  # the spellings of each class that has several
    unclear: str | None = None  # one such as 1,234, which names a class but gives no one number

    @classmethod
    def of_numbers(cls, numbers: NDArray[Any]) -> Labels:
        values, of_row = np.unique(numbers + 0.0, return_inverse=True)
        whole = (values % 1 == 0).all() and abs(values).max() < 2**53
        return cls(values.astype(np.int64) if whole else values, of_row)

    @classmethod
    def of(cls, spellings: list[str], picks: NDArray[Any], decimal: str | None) -> Labels:
        """Of `spellings[picks]`. One number, or one word apart from case and spaces, is one class."""
        uses: Counter[str] = Counter()
        for text, count in zip(spellings, np.bincount(picks).tolist(), strict=True):
            uses[text] += count
        groups: dict[float | str, list[str]] = {}
        for text in sorted(uses, key=lambda text: (-uses[text], text)):
            groups.setdefault(_meaning(text, decimal), []).append(text)
        class_of = {text: index for index, group in enumerate(groups.values()) for text in group}
        of_row = np.array([class_of[text] for text in spellings])[picks]
        if all(isinstance(meaning, float) for meaning in groups):
            unclear = next((text for text in uses if len(readings(text, decimal)) != 1), None)
            return replace(cls.of_numbers(np.array(list(groups))[of_row]), decimal=decimal, unclear=unclear)
        values = np.array([group[0] for group in groups.values()])
        folded = np.array([fold(value) for value in values])
        mixed_case = any(len({_capitals(text) for text in group}) > 1 for group in groups.values())
        if mixed_case and (values.argsort() != folded.argsort()).any():
            values = folded  # a stray capital must not decide which class is positive
        return cls(values, of_row, decimal, [group for group in groups.values() if len(group) > 1])

    def rows_of(self, choice: Sequence[str]) -> Indices:
        """The rows of the two chosen classes."""
        meanings = [
            _meaning(one, self.decimal) if isinstance(one, str) else one for one in self.values.tolist()
        ]
        wanted = [_meaning(text, self.decimal) for text in choice]
        if len(wanted) != 2 or wanted[0] == wanted[1]:
            raise InputError("--classes needs two different labels; pass them as A,B")
        for text, meaning in zip(choice, wanted, strict=True):
            if meaning not in meanings:
                known = listed(map(_shown, np.sort(self.values)))
                raise InputError(f"--classes names {quoted(text)}, which no row has; choose from {known}")
        return np.flatnonzero(np.isin(self.of_row, [meanings.index(meaning) for meaning in wanted]))

    def require_order(self, guess: str) -> None:
        """The larger label is positive, and a wrong guess at the code page could change which that is."""
        starts = [re.sub(r"(?s)[^\0-~].*", "…", str(value)) for value in self.values[:1000]]
        if len(set(starts)) < len(starts):
            raise InputError(
                f"the order of its labels depends on its code page, which may be {guess}; "
                "pass that or the right one as --encoding, or save it as UTF-8"
            )


@dataclass
class Contents:
    """All the rows of a file, and what its reader has to say about them."""

    format: str
    X: Matrix
    labels: Labels
    label_source: str
    sample_weight: Array | None = None
    feature_names: list[str] | None = None
    first_index: int = 1
    notes: dict[str, str] = field(default_factory=dict)

    def dataset(self, choice: Sequence[str] | None) -> Dataset:
        classes = self.labels
        X, of_row, weight = self.X, classes.of_row, self.sample_weight
        rows, kept = f"{len(of_row):,}", None
        if choice is not None:
            kept = classes.rows_of(choice)
            X, of_row, weight = X[kept], of_row[kept], None if weight is None else weight[kept]
            rows = f"{len(kept):,} of {rows}, chosen by --classes"

        counts = np.bincount(of_row, minlength=len(classes.values))
        order = classes.values.argsort()
        present = order[counts[order] > 0]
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
            "merged labels": listed(" = ".join(map(quoted, group[:5])) for group in classes.merged),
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
            classes.unclear,
        )


def _meaning(label: str, decimal: str | None) -> float | str:
    values = readings(label, decimal) or readings(label)
    return min(values, key=abs) + 0.0 if values else fold(label)  # as a label, 1.000 is one


def _capitals(label: str) -> int:
    return sum(map(str.isupper, label))


def _shown(value: Any) -> str:
    return quoted(str(value)) if isinstance(value, str) else str(value)
