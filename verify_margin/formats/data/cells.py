"""What the text of one cell means."""

import math
import re
import unicodedata
from collections.abc import Iterable

ABSENT = frozenset(
    {"", "na", "n/a", "<na>", "nan", "-nan", "null", "?"}
    | {"#n/a", "#value!", "#div/0!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"}
)
_NO_NUMBER = ABSENT | {"none", "missing", "-", "--", "—", "."}  # these could name a class
_TRUTH = {"true": 1.0, "false": 0.0}
_MARKS = str.maketrans("−–‐’", "---'")
_USUAL = re.compile(r"-?\d+(?:[.,]\d+)?(?:e[+-]\d+)?")  # a shortcut
_NUMBER = {
    decimal: re.compile(
        rf"[+-]?(?:\d+|(?!0)\d{{1,3}}(?P<group>[{group} '])\d{{3}}(?:(?P=group)\d{{3}})*|(?=[{decimal}]\d))"
        rf"(?:[{decimal}]\d*)?(?:e[+-]?\d+)?"
    )
    for decimal, group in (".,", ",.")
}


def fold(text: str) -> str:
    """`text` without differences of case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_MARKS).casefold().split())


def is_missing(cell: str) -> bool:
    return fold(cell) in _NO_NUMBER


def readings(cell: str, decimal: str | None = None) -> set[float]:
    """The numbers that `cell` can stand for. With no decimal mark given, 1.234 has two."""
    text = cell.lower().strip('"')  # quotes that follow a space are left in a cell
    if not text.isascii():
        if any(unicodedata.category(character) == "No" for character in text):
            return set()  # folding would turn 10² into 102
        text = fold(text)
    values = set()
    for mark in decimal or ".,":
        if match := _NUMBER[mark].fullmatch(text):
            values.add(float(text.replace(match["group"] or " ", "").replace(",", ".")))
    return values


def is_infinite(cell: str) -> bool:
    return fold(cell).lstrip("+-") in ("inf", "infinity", "∞")


def is_number(cell: str, truth: bool = True) -> bool:
    return bool(_USUAL.fullmatch(cell) or readings(cell)) or (truth and cell.lower() in _TRUTH)


def number(cell: str, decimal: str | None) -> float:
    """The nearest float64, or NaN unless `cell` is exactly one number."""
    values = readings(cell, decimal)
    return values.pop() if len(values) == 1 else _TRUTH.get(cell.lower(), math.nan)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark shown by the first cell that can be read in one way only."""
    for cell in cells:
        if ("." in cell or "," in cell) and bool(point := readings(cell, ".")) != bool(readings(cell, ",")):
            return "." if point else ","
    return None
