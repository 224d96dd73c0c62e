"""Delimited text: its encoding, its delimiter and its cells."""

import re

import numpy as np
import polars as pl

from ...errors import InputError
from .cells import is_number
from .dataset import quoted
from .grid import END, Grid, without_empty_rows

HEAD_LINES = 1000  # that show the delimiter and the width
DELIMITERS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}  # of equals, the first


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
        except LookupError, UnicodeError:
            raise InputError(f"it is not {encoding} text; pass its --encoding, such as cp1252") from None
    if b"\r" in raw:
        raw = raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if (zero := raw.find(b"\0")) >= 0:
        line = raw.count(b"\n", 0, zero) + 1
        raise InputError(f"line {line} has a NUL character; remove it, or pass the file's --encoding")
    return raw, encoding or "ASCII"


def text_grid(text: bytes, encoding: str, delimiter: str | None) -> Grid:
    if hint := re.match(rb"sep=([,;\t| ])(?=\n)", text):  # Excel's way to name the delimiter
        delimiter, text = delimiter or hint[1].decode(), text[hint.end() :]
    head = re.match(rb"(?:.*\n?){0,%d}" % HEAD_LINES, text)
    assert head
    lines = re.sub(r'"[^"]*"', "q", head[0].decode()).split("\n")
    mark = _named(delimiter) if delimiter else _delimiter(lines)
    if mark == " ":
        text, width = _squeezed(text), max(len(line.split()) for line in lines)
    else:
        width = max(line.count(mark) for line in lines) + 1
    if (width + 2) * (count := _count(text, "\n") + 1) > 20 * len(text) + 10**6:
        raise InputError(f"a few of its lines have {width:,} cells, far more than the rest; delete those")
    ending = f"{mark}{END}\n".encode()
    try:
        cells = pl.read_csv(
            text.replace(b"\n", ending) + (b"" if text.endswith(b"\n") else ending),
            has_header=False,
            separator=mark,
            schema={str(column): pl.String for column in range(width + 2)},
            truncate_ragged_lines=True,
            missing_columns="insert",
        )
    except pl.exceptions.PolarsError:
        odd = next((f"line {n}" for n, line in enumerate(text.split(b"\n"), 1) if line.count(b'"') % 2), "it")
        raise InputError(f"{odd} cannot be split into cells; check its quotes") from None
    numbers = np.arange(1, len(cells) + 1)
    if len(cells) < count - text.endswith(b"\n"):  # some cells hold line ends
        cells = cells.select(pl.all().str.replace_all(ending.decode(), "\n", literal=True))
        inside = cells.select(pl.sum_horizontal(pl.all().str.count_matches("\n"))).to_series().to_numpy()
        numbers[1:] += np.cumsum(inside[:-1], dtype=np.intp)
    name = next((name for name in DELIMITERS if DELIMITERS[name] == mark), repr(mark))
    return Grid(f"{name}-separated text, {encoding}", *without_empty_rows(cells, numbers), delimiter=mark)


def _named(delimiter: str) -> str:
    mark = (DELIMITERS | {r"\t": "\t"}).get(delimiter.lower(), delimiter)
    if len(mark) != 1 or not mark.isascii() or mark in f'"\r\n{END}':
        raise InputError(
            f"--delimiter {quoted(delimiter)} is not valid; pass one character or {', '.join(DELIMITERS)}"
        )
    return mark


def _delimiter(head: list[str]) -> str:
    """Of the marks in most late rows: one that fits a header, and leaves fewest digits outside numbers."""
    lines = [line.strip(" ") for line in head if re.search(r"\d", line) and not line.startswith("#")]
    words = [line for line in head[:20] if not re.search(r"\d", line)]
    last = [line[:2000] for line in lines[-20:]]

    def misfit(mark: str) -> tuple[bool, int]:
        named = any(line.count(mark) == last[-1].count(mark) > 0 for line in words)
        cells = [cell.strip() for line in last for cell in line.split(mark)]
        return not named, sum(bool(re.search(r"\d", cell)) and not is_number(cell) for cell in cells)

    present = [
        mark for mark in DELIMITERS.values() if 2 * sum(mark in line for line in last) >= len(last) > 0
    ]
    mark = min(present, key=misfit, default=",")
    full = max((len(line.split()) for line in last), default=0)
    tabs = {line.strip().count("\t") for line in lines if " " not in line and len(line.split()) == full}
    return " " if mark == "\t" and len(tabs) > 1 else mark  # full rows differ, so its tabs only align them


def _count(text: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(character)))  # faster than bytes.count


def _squeezed(text: bytes) -> bytes:
    """Aligned columns, with one space between cells and none around the row."""
    codes = np.frombuffer(b"\n" + text.replace(b"\t", b" ") + b"\n", np.uint8)
    for here, neighbour in ((slice(1, None), slice(-1)), (slice(-1), slice(1, None))):
        spare = np.zeros(len(codes), bool)
        spare[here] = (codes[here] == ord(" ")) & (codes[neighbour] <= ord(" "))
        codes = codes[~spare] if spare.any() else codes
    return codes[1:].tobytes()
