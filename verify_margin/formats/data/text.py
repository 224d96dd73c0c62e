"""Delimited text: its encoding, its delimiter and its rows."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ...errors import InputError
from .dataset import quoted
from .grid import Grid, TextBlock, TextRow

if TYPE_CHECKING:
    from polars import DataFrame

HEAD_BYTES = 1 << 17
HEAD_LINES = 20
BLOCK_BYTES = 1 << 23
SMALL_BYTES = 1 << 20  # less than this is read before Polars could be imported
DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}


def decode(raw: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8 with Unix line ends, and the encoding that it had."""
    if encoding or not raw.isascii() or b"\0" in raw:
        import chardet

        era = chardet.EncodingEra.MODERN_WEB  # Unicode and the Windows code pages
        encoding = (
            encoding
            or chardet.detect(raw, encoding_era=era, max_bytes=len(raw), prefer_superset=True)["encoding"]
        )
        if encoding is None:
            raise InputError("it is not text or a known format; unpack it, or save it as CSV")
        try:
            raw = raw.decode(encoding).removeprefix("\ufeff").encode()
        except (LookupError, UnicodeError):
            raise InputError(f"it is not {encoding} text; pass its --encoding, such as cp1252") from None
    if b"\r" in raw:
        raw = raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if (zero := raw.find(b"\0")) >= 0:
        line = raw.count(b"\n", 0, zero) + 1
        raise InputError(f"line {line} has a NUL character; remove it, or pass the file's --encoding")
    return raw, encoding or "ASCII"


def text_grid(text: bytes, encoding: str, delimiter: str | None) -> Grid:
    end = 0
    for _ in range(HEAD_LINES):
        end = _row_end(text, end, end)
    end = _row_end(text, end, HEAD_BYTES)
    head = text[:end]
    if hint := re.match(rb"sep=([,;\t| ])\n", head):  # Excel's way to name the delimiter
        delimiter, head = delimiter or hint[1].decode(), head[hint.end() - 1 :]
    delimiter = _named(delimiter) if delimiter else _delimiter(head.decode())
    name = next((name for name, mark in DELIMITERS.items() if mark == delimiter), repr(delimiter))
    rest = _blocks(text, end, head.count(b"\n") + 1, delimiter)
    return Grid(f"{name}-separated text, {encoding}", _rows(head, 1, delimiter), rest, delimiter=delimiter)


def _named(delimiter: str) -> str:
    mark = (DELIMITERS | {r"\t": "\t"}).get(delimiter.lower(), delimiter)
    if len(mark) != 1 or not mark.isascii() or mark in '"\r\n':
        raise InputError(
            f"--delimiter {quoted(delimiter)} is not valid; pass one character or {', '.join(DELIMITERS)}"
        )
    return mark


def _delimiter(head: str) -> str:
    """The delimiter of the last rows that hold a digit, since titles come first."""
    lines = [line for line in head.split("\n") if re.search(r"\d", line) and not line.startswith("#")]
    lines = [re.sub(r'"[^"]*"', '"q"', line)[:2000].strip(" ") for line in lines[-20:]]
    present = [
        mark for mark in DELIMITERS.values() if 2 * sum(mark in line for line in lines) >= len(lines) > 0
    ]
    if present == [",", " "] and all(map(_has_decimal_commas, lines[-2:])):
        return " "
    if len(marks := [mark for mark in present if mark != " "]) < 2:
        return (marks or present or [","])[0]
    from clevercsv.detect import Detector

    dialect = Detector().detect("\n".join(lines), delimiters=marks)
    if dialect is None or not dialect.delimiter:
        raise InputError(f"its rows could be split at {' or '.join(map(repr, marks))}; pass --delimiter")
    return str(dialect.delimiter)


def _has_decimal_commas(line: str) -> bool:
    return all(re.fullmatch(r"[+-]?\d+,\d+([eE][+-]?\d+)?", word) for word in line.split() if "," in word)


def _row_end(text: bytes, start: int, least: int) -> int:
    """The first line end from `least` on that is outside quotes; a row begins at `start`."""
    end = text.find(b"\n", max(start, least)) + 1 or len(text)
    inside = text.find(b'"', start, end) >= 0 and text.count(b'"', start, end) % 2 == 1
    while inside and (quote := text.find(b'"', end)) >= 0:
        start, end = end, text.find(b"\n", quote) + 1 or len(text)
        inside = text.count(b'"', start, end) % 2 == 0
    return end


def _blocks(text: bytes, start: int, line: int, delimiter: str) -> Iterator[TextBlock]:
    while start < len(text):
        end = _row_end(text, start, start + BLOCK_BYTES)
        block = text[start:end]
        frame = partial(_frame, block, delimiter) if len(text) > SMALL_BYTES else lambda *_: None
        following = line + _count(block, "\n")
        last_line = following - (len(block) - len(block.rstrip(b"\n")))
        yield TextBlock(partial(_rows, block, line, delimiter), frame, last_line, end / len(text))
        start, line = end, following


def _count(block: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))  # faster than bytes.count


def _rows(block: bytes, line: int, delimiter: str) -> list[TextRow]:
    """The rows that are not empty, numbered from `line`."""
    lines: Iterator[str] = io.StringIO(block.decode())
    if delimiter == " ":
        lines = (text.replace("\t", " ").strip() + "\n" for text in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, first = [], line
    try:
        for cells in reader:
            if any(cells := list(map(str.strip, cells))):
                if delimiter == " " and cells[0] == "#":
                    cells = [" ".join(cells)]
                rows.append(TextRow(line, cells))
            line = first + reader.line_num
    except csv.Error as error:
        raise InputError(f"line {line} cannot be split into cells ({error}); check its quotes") from None
    return rows


def _frame(
    block: bytes, delimiter: str, width: int, numeric: list[int], decimal: str | None
) -> "DataFrame | None":
    """The block as Polars reads it, wherever that agrees with reading it cell by cell."""
    import polars as pl

    if delimiter == " " and b'"' not in block:
        block = _squeezed(block)
    if b"#" in block and re.search(rb"(?m)^ *#[ #]", block):  # a comment
        return None
    kinds = dict.fromkeys(numeric, pl.Float64 if decimal else pl.Int64)
    try:
        frame = pl.read_csv(
            block.strip(b"\n"),
            has_header=False,
            separator=delimiter,
            decimal_comma=decimal == ",",
            schema={str(column): kinds.get(column, pl.String) for column in range(width)},
        )
    except pl.exceptions.PolarsError:
        return None
    if decimal == "," and b"." in block:  # Polars would read 1.234 as a decimal here too
        in_text = frame.select(pl.col(pl.String).str.count_matches(".", literal=True).sum()).row(0)
        if sum(in_text) != _count(block, "."):
            return None
    if frame.to_series(numeric[0]).has_nulls():
        frame = frame.filter(~pl.all_horizontal(pl.all().is_null()))  # empty rows
    # Polars pads a short row with nulls.
    padded = frame[:, -1].has_nulls() and _count(block, delimiter) != len(frame) * (width - 1)
    return None if padded else frame


def _squeezed(block: bytes) -> bytes:
    """Aligned columns, with one space between cells and none around the row."""
    codes = np.frombuffer(b"\n" + block.replace(b"\t", b" ") + b"\n", np.uint8)
    for here, neighbour in ((slice(1, None), slice(-1)), (slice(-1), slice(1, None))):
        spare = np.zeros(len(codes), bool)
        spare[here] = (codes[here] == ord(" ")) & (codes[neighbour] <= ord(" "))
        codes = codes[~spare] if spare.any() else codes
    return codes.tobytes()
