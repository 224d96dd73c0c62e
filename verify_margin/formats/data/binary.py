"""Formats that store numbers as numbers: spreadsheets, Parquet and npz."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...errors import InputError
from .cells import as_cell, fold
from .dataset import ReadOptions, listed, quoted
from .grid import Grid, TextBlock, TextRow
from .labels import Contents, Labels, label_fault

if TYPE_CHECKING:
    from polars import DataFrame

MAX_UNPACKED_BYTES = 4_000_000_000
HEAD_CELLS = 20_000
BLOCK_CELLS = 1 << 20


@contextmanager
def _opening(kind: str) -> Iterator[None]:
    """Libraries raise errors of many types on a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        reason = str(error).partition("\n")[0][:100]
        raise InputError(f"it cannot be read as {kind} ({reason}); save it again") from None


def _require_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"it unpacks to {size / 1e6:,.0f} MB "
            f"and the limit is {MAX_UNPACKED_BYTES / 1e6:,.0f} MB; use fewer rows"
        )


def is_npz(path: Path) -> bool:
    """Whether a zip archive holds arrays, not a spreadsheet."""
    with _opening("a spreadsheet or npz file"), zipfile.ZipFile(path) as archive:
        _require_size(sum(member.file_size for member in archive.infolist()))
        return all(name.endswith(".npy") for name in archive.namelist())


def sheet_grid(path: Path, choice: str | None) -> Grid:
    from python_calamine import CalamineWorkbook

    with _opening("a spreadsheet"), path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        if choice:
            places = [name for place, name in enumerate(names, 1) if str(place) == choice]
            if not (chosen := [name for name in names if fold(name) == fold(choice)] or places):
                known = listed(map(quoted, names))
                raise InputError(f"--sheet {quoted(choice)} is not a sheet; choose from {known}")
            names = chosen[:1]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in names
        }
    tables = [
        name
        for name in names
        if sum(float in map(type, row) or int in map(type, row) for row in sheets[name]) > 1
    ]
    tables = tables or [name for name in names if sheets[name]] or names
    if len(tables) > 1:
        raise InputError(f"sheets {listed(map(quoted, tables))} each hold data; choose one with --sheet")
    rows = (TextRow(line, list(map(as_cell, row))) for line, row in enumerate(sheets[tables[0]], 1))
    return Grid(f"spreadsheet, sheet {quoted(tables[0])}", [row for row in rows if any(row.cells)])


def parquet_grid(path: Path) -> Grid:
    import polars as pl

    with _opening("Parquet"), path.open("rb") as file:
        index = json.loads(pl.read_parquet_metadata(file).get("pandas", "{}")).get("index_columns", [])
        file.seek(0)
        scan = pl.scan_parquet(file)
        schema = scan.collect_schema()
        _require_size(8 * len(schema) * scan.select(pl.len()).collect().item())
        frame = scan.with_columns(pl.col(pl.Categorical, pl.Enum).cast(pl.String)).collect()
    head, step = (max(20, cells // max(1, frame.width)) for cells in (HEAD_CELLS, BLOCK_CELLS))

    def block(start: int) -> TextBlock:
        part = frame.slice(start, step)
        end = start + len(part)
        return TextBlock(partial(_frame_rows, part, start + 1), lambda *_: part, end, end / len(frame))

    rest = map(block, range(head, len(frame), step))
    return Grid("Parquet", _frame_rows(frame.head(head), 1), rest, names=frame.columns, index=index)


def _frame_rows(frame: "DataFrame", first: int) -> list[TextRow]:
    return [TextRow(line, list(map(as_cell, row))) for line, row in enumerate(frame.iter_rows(), first)]


def read_npz(path: Path, options: ReadOptions) -> Contents:
    options.refuse("features", "drop", kind="an npz file")
    with _opening("npz"), np.load(path, allow_pickle=False) as archive:
        label = options.label or "y"
        X, y = _array(archive, "X"), _array(archive, label)
        weight = _array(archive, options.weight) if options.weight else None
        used = {fold(name) for name in ("X", label, options.weight or "")}
        unused = listed(f"array {quoted(name)}" for name in archive.files if fold(name) not in used)
    if X.ndim != 2 or 0 in X.shape:
        raise InputError(f"X has shape {X.shape}; save it as rows × features")
    distinct, picks = np.unique(_per_row(y, label, len(X)), return_inverse=True)
    values = distinct.tolist()
    spellings = [
        as_cell(text.decode(errors="replace") if isinstance(text, bytes) else text) for text in values
    ]
    for index, text in enumerate(spellings):
        if fault := label_fault(text):
            raise InputError(f"{label}[{np.argmax(picks == index)}]: {fault}")
    labels = Labels()
    labels.extend(spellings, picks)
    notes = {"skipped": unused}
    if weight is not None and options.weight:
        weight = _finite(_per_row(weight, options.weight, len(X)), options.weight)
        notes["weight column"] = f"array {quoted(options.weight)}"
    return Contents(
        "npz", _finite(X, "X"), labels.classes("."), f"array {quoted(label)}", weight, notes=notes
    )


def _array(archive: Any, name: str) -> Any:
    found = [key for key in archive.files if key == name] or [
        k for k in archive.files if fold(k) == fold(name)
    ]
    if not found:
        known = listed(map(quoted, archive.files))
        raise InputError(
            f"it has no array {quoted(name)}, only {known}; save it with numpy.savez(path, X=X, y=y)"
        )
    try:
        return archive[found[0]]
    except ValueError as error:
        if "pickle" not in str(error):
            raise
        raise InputError(
            f"array {quoted(name)} is pickled, and loading it could run code; "
            "save it after .astype(float) or .astype(str)"
        ) from None


def _per_row(array: Any, name: str, count: int) -> Any:
    if array.shape not in ((count,), (count, 1)) or array.dtype.kind not in "biufUS":
        raise InputError(
            f"X has {count} rows but {name} is {array.dtype} of shape {array.shape}; "
            "save one number or word for each row"
        )
    return array.ravel()


def _finite(array: Any, name: str) -> Any:
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} holds {array.dtype}, not real numbers; save it after .astype(float)")
    array = np.ascontiguousarray(array, dtype=np.float64)
    if not (finite := np.isfinite(array)).all():
        place = [int(index) for index in np.unravel_index(finite.argmin(), array.shape)]
        raise InputError(f"{name}{place} is {array[tuple(place)]}; fill in the value or delete the row")
    return array
