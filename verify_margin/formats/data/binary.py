"""Formats that a library opens in one call: archives, spreadsheets, Parquet and ARFF."""

import bz2
import gzip
import io
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl

from ...errors import InputError
from .cells import decimal_mark, fold, readings
from .dataset import ReadOptions, listed, quoted
from .grid import Grid, without_empty_rows

MAX_UNPACKED_BYTES = 4_000_000_000


@contextmanager
def opening(kind: str) -> Iterator[None]:
    """Libraries raise errors of many types on a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        reason = str(error).partition("\n")[0][:100]
        raise InputError(f"it cannot be read as {kind} ({reason}); save it again") from None


def require_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"it unpacks to {size / 1e6:,.0f} MB "
            f"and the limit is {MAX_UNPACKED_BYTES / 1e6:,.0f} MB; use fewer rows"
        )


def unpacked(raw: bytes, limit: int) -> bytes:
    """The content of a gzip or bzip2 file; anything else as it is."""
    if not re.match(rb"\x1f\x8b|BZh\d1AY&SY", raw):
        return raw
    with opening("a compressed file"), (bz2.open if raw[:1] == b"B" else gzip.open)(io.BytesIO(raw)) as file:
        content = io.BytesIO()  # one read would reserve all of the limit
        while content.tell() <= limit and (part := file.read(1 << 22)):
            content.write(part)
    if content.tell() > limit:
        raise InputError(f"it unpacks to more than the limit of {limit / 1e6:,.0f} MB; use fewer rows")
    return content.getvalue()


def is_npz(raw: bytes) -> bool:
    """Whether a zip archive holds arrays, not a spreadsheet."""
    with opening("a spreadsheet or npz file"), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        require_size(sum(member.file_size for member in archive.infolist()))
        return all(name.endswith(".npy") for name in archive.namelist())


def sheet_grid(raw: bytes, options: ReadOptions) -> Grid:
    from python_calamine import CalamineWorkbook

    with opening("a spreadsheet"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        names = book.sheet_names
        if choice := options.sheet:
            places = [name for place, name in enumerate(names, 1) if str(place) == choice]
            if not (chosen := [name for name in names if fold(name) == fold(choice)] or places):
                known = listed(map(quoted, names))
                raise InputError(f"--sheet {quoted(choice)} is not a sheet; choose from {known}")
            names = chosen[:1]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False, preserve_errors=True
            )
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
    rows = sheets[tables[0]] or [[""]]
    typed = [cell.strip() for row in rows for cell in row if isinstance(cell, str)]
    decimal = options.decimal or decimal_mark(typed)
    if not decimal and (unclear := [cell for cell in typed if len(readings(cell)) > 1]):
        raise InputError(
            f"the text {quoted(unclear[0])} could be either of two numbers; pass --decimal point or comma"
        )

    def written(cell: Any) -> str:
        is_float = isinstance(cell, float)
        return (
            str(cell).removesuffix(".0").replace(".", decimal or ".")
            if is_float
            else str(getattr(cell, "value", cell))
        )

    cells = pl.DataFrame([list(map(written, row)) for row in rows], orient="row")
    cells, lines = without_empty_rows(cells, np.arange(1, len(rows) + 1))
    return Grid(f"spreadsheet, sheet {quoted(tables[0])}", cells, lines, decimal=decimal or ".")


def parquet_grid(raw: bytes) -> Grid:
    with opening("Parquet"):
        index = json.loads(pl.read_parquet_metadata(io.BytesIO(raw)).get("pandas", "{}")).get(
            "index_columns", []
        )
        scan = pl.scan_parquet(io.BytesIO(raw))
        require_size(8 * len(scan.collect_schema()) * scan.select(pl.len()).collect().item())
        return _typed_grid("Parquet", scan.collect(), index)


def arff_grid(text: bytes) -> Grid:
    from scipy.io.arff import loadarff

    header, *data = re.split(r"(?im)^(\s*@data)", re.sub(r"(?m)^\s*%.*", "", text.decode()), maxsplit=1)
    body = "".join(data).replace("'", '"')  # SciPy knows only the quotes that the first row has
    width = len(re.findall(r"(?im)^\s*@attribute", header))
    for row in re.sub(r'".*?"', "", body).splitlines():  # it would drop a row's extra values
        if "{" in row or row.count(",") >= width:
            raise InputError(
                f"the row {quoted(row)} is sparse, weighted or too long; give each attribute one value"
            )
    with opening("ARFF with numeric and nominal attributes"):
        rows = loadarff(io.StringIO(header + body))[0]
        columns = {
            name: rows[name].astype(str) if rows[name].dtype.kind == "S" else rows[name].copy()
            for name in rows.dtype.names
        }
        return _typed_grid("ARFF", pl.DataFrame(columns), [])


def _typed_grid(format: str, frame: pl.DataFrame, index: list[str]) -> Grid:
    """Numbers stay as they are stored. Anything else, such as a date, is its text."""
    cells = frame.with_columns(
        pl.Series(one.name, ["" if cell is None else str(cell) for cell in one.to_list()], pl.String)
        for one in frame
        if not (one.dtype.is_numeric() or one.dtype in (pl.Boolean, pl.String))
    )
    return Grid(format, cells, np.arange(1, len(frame) + 1), decimal=".", names=frame.columns, index=index)
