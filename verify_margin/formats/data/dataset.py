"""What the reader is asked, and what it returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from numpy.typing import NDArray

from ...arrays import Array, Indices, Matrix
from ...errors import InputError


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled rows, in the file's order."""

    X: Matrix  # sparse only for svmlight
    y: NDArray[Any]  # numbers if every label is one, else str
    sample_weight: Array | None
    feature_names: list[str] | None
    first_index: int  # the svmlight index of column 0 of X; 1 for other formats
    understood: dict[str, str]  # how the file was read, to show to the user
    rows: Indices | None = None  # their positions among the file's rows, if some were left out
    labelled: bool = True  # otherwise y is all ones
    unclear_label: str | None = None  # one such as 1,234, which names a class but gives no one number


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read_data`, each named after its flag."""

    label: str | None
    features: Sequence[str]
    drop: Sequence[str]
    classes: Sequence[str] | None
    weight: str | None
    header: str | None
    delimiter: str | None
    decimal: str | None
    sheet: str | None
    encoding: str | None

    def refuse(self, *names: str, kind: str) -> None:
        for name in names:
            if getattr(self, name):
                raise InputError(f"--{name} does not apply to {kind}; leave it out")


def quoted(text: str) -> str:
    """A user's text, short and on one line."""
    return repr(text if len(text) <= 40 else text[:40] + "…")


def listed(items: Iterable[str], limit: int = 8) -> str:
    shown = list(islice(items, limit + 1))
    return ", ".join(shown[:limit] + ["…"] * (len(shown) > limit))
