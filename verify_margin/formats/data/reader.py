"""Tells the formats apart, by content before suffix."""

from collections.abc import Sequence
from pathlib import Path

from ...errors import InputError
from ...files import PathLike, existing
from . import binary, svmlight
from .dataset import Dataset, ReadOptions
from .labels import Contents
from .table import DataTable
from .text import decode, text_grid

MAX_BYTES = 2_000_000_000


def read_data(
    path: PathLike,
    *,
    label: str | None = None,
    features: Sequence[str] = (),
    drop: Sequence[str] = (),
    classes: Sequence[str] | None = None,
    weight: str | None = None,
    header: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Read labelled rows. Each option is the text that follows its flag on the command line.

    A column is a name or a position from 1; `features` and `drop` also take lists and ranges ("a,b,4-7").
    The label column is `label`, else the one named label, class, target or y, else the last; a table
    without one needs "none".
    `classes` keeps the rows of two labels. `header` is "yes", "no" or a line number, and `decimal` is
    "point" or "comma". Anything missing, not numeric or ambiguous raises InputError.
    """
    features, drop = ([choice] if isinstance(choice, str) else choice for choice in (features, drop))
    classes = classes.split(",") if isinstance(classes, str) else classes
    options = ReadOptions(
        label, features, drop, classes or None, weight, header, delimiter, decimal, sheet, encoding
    )
    path = existing(path, limit=MAX_BYTES)
    try:
        return _contents(path, options).dataset(options.classes)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _contents(path: Path, options: ReadOptions) -> Contents:
    raw = path.read_bytes()
    is_zip = raw.startswith(b"PK\x03\x04")
    is_npz = is_zip and binary.is_npz(path)
    if (is_zip and not is_npz) or raw.startswith(b"\xd0\xcf\x11\xe0"):  # the latter is xls
        return DataTable(binary.sheet_grid(path, options.sheet), options).read()
    options.refuse("sheet", kind="a file that is not a spreadsheet")
    if is_npz:
        return binary.read_npz(path, options)
    if raw.startswith(b"PAR1\x15"):
        return DataTable(binary.parquet_grid(path), options).read()
    if raw.startswith((b"svm_type ", b"solver_type ")):
        raise InputError("it is a model, not data; the order is check-model MODEL DATA")
    raw, encoding = decode(raw, options.encoding)
    if not raw or raw.isspace():
        raise InputError("it is empty; give each row numeric features and a label")
    if svmlight.is_svmlight(raw) or (path.suffix.lower() in svmlight.SUFFIXES and b":" in raw):
        return svmlight.read_svmlight(raw, options)
    return DataTable(text_grid(raw, encoding, options.delimiter), options).read()
