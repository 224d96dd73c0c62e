"""Tells the formats apart, by content before suffix."""

import re
from collections.abc import Sequence
from pathlib import Path

from ... import progress
from ...errors import InputError
from ...files import PathLike, existing
from . import arrays, binary, svmlight
from .dataset import Dataset, ReadOptions, quoted
from .labels import Contents
from .table import DataTable
from .text import decode, text_grid

MAX_BYTES = 2_000_000_000
DECIMAL_MARKS = {".": ".", "point": ".", ",": ",", "comma": ","}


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
    if decimal and decimal.lower() not in DECIMAL_MARKS:
        raise InputError(f"--decimal {quoted(decimal)} is not valid; pass point or comma")
    decimal = DECIMAL_MARKS.get((decimal or "").lower())
    options = ReadOptions(
        label, features, drop, classes or None, weight, header, delimiter, decimal, sheet, encoding
    )
    path = existing(path, limit=MAX_BYTES)
    try:
        return _contents(path, options).dataset(options.classes)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _contents(path: Path, options: ReadOptions) -> Contents:
    progress.advance("reading data", 0)
    raw = binary.unpacked(path.read_bytes(), MAX_BYTES)
    is_zip = raw.startswith(b"PK\x03\x04")
    is_npz = is_zip and binary.is_npz(raw)
    if (is_zip and not is_npz) or raw.startswith(b"\xd0\xcf\x11\xe0"):  # the latter is xls
        return DataTable(binary.sheet_grid(raw, options), options).read()
    options.refuse("sheet", kind="a file that is not a spreadsheet")
    if is_npz or re.match(rb"MATLAB \d\.\d MAT-file", raw):
        return (arrays.read_npz if is_npz else arrays.read_mat)(raw, options)
    if raw.startswith(b"PAR1\x15"):
        return DataTable(binary.parquet_grid(raw), options).read()
    if raw.startswith((b"svm_type ", b"solver_type ")):
        raise InputError("it is a model, not data; the order is check-model MODEL DATA")
    text, encoding = decode(raw, options.encoding)
    if not text or text.isspace():
        raise InputError("it is empty; give each row numeric features and a label")
    if re.match(rb"(?i)(?:\s|%.*)*+@relation\s", text):
        contents = DataTable(binary.arff_grid(text), options).read()
    elif svmlight.is_svmlight(text) or (
        set(map(str.lower, path.suffixes)) & set(svmlight.SUFFIXES) and b":" in text
    ):
        contents = svmlight.read_svmlight(text, options)
    else:
        contents = DataTable(text_grid(text, encoding, options.delimiter), options).read()
    if not (options.encoding or encoding.lower().startswith(("ascii", "utf"))):
        contents.labels.require_order(encoding)
    return contents
