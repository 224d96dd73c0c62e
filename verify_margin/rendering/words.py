"""Numbers and foreign text, made fit to print."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction

from ..results import ByClass, Interval

# Control characters, lone surrogates, direction overrides and the two code points that XML forbids
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
MAX_DENOMINATOR = 1000
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def printable(text: str) -> str:
    """`text`, with whatever a terminal would obey or XML would refuse written as an escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return re.sub(r"\s*[\n\t]\s*", " ", printable(text)).strip()


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def number(value: ByClass, digits: int = 6) -> str:
    if isinstance(value, list):
        return f"({listing([number(one, digits) for one in value[:4]], len(value))})"
    if value is None or not math.isfinite(value):
        return "not finite"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value + 0.0:.{digits}g}")


def exact(value: ByClass, fractions: bool = False) -> str:
    """Every digit that the float holds; with `fractions`, a small fraction as that."""
    if isinstance(value, list):
        return f"({listing([exact(one, fractions) for one in value[:12]], len(value))})"
    if value is None or not math.isfinite(value):
        return number(value)
    return (fractions and fraction(value)) or repr(float(value) + 0.0)


def fraction(value: float, largest: int = MAX_DENOMINATOR) -> str:
    """The small fraction, such as 2/3, that rounds to exactly this float; empty if there is none."""
    if not abs(value) < 1e6:  # far from 0, floats are so coarse that some fraction would fit by chance
        return ""
    nearest = Fraction(value).limit_denominator(largest)
    return str(nearest) if float(nearest) == value else ""


def unrounded(value: ByClass, decimal: str) -> str:
    """`decimal`, unless that rounds a fraction so small that it is as easy to compare with."""
    small = fraction(value, 20) if isinstance(value, float) else ""
    return small if small and float(decimal) != value else decimal


def on_margin_scale(value: ByClass) -> str:
    """A value in units of functional margin, such as b: its first decimals matter however large it is."""
    large = isinstance(value, float | int) and 1e3 < abs(value) < 1e15
    return number(value, len(f"{value:.0f}".lstrip("-")) + 3 if large else 6)


def residual(value: float | None) -> str:
    return "" if value is None else number(value, 2 if value < 10 else 3)


def column(values: Sequence[float]) -> list[str]:
    """The values, with enough digits to tell them apart even far from the origin."""
    size, spread = max(map(abs, values)), max(values) - min(values)
    extra = round(math.log10(size / spread)) if 0 < spread < size else 0
    return [number(value, min(17, 4 + extra)) for value in values]


def listing(items: Sequence[str], total: int) -> str:
    """The first `items` of `total`."""
    return ", ".join(items) + (f", … ({total:,} in all)" if total > len(items) else "")


def proper(interval: Interval | None) -> Interval | None:
    """The interval, unless it is a single point."""
    return interval if interval and interval[0] != interval[1] else None


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{number(seconds * 1e3, 3)} ms" if seconds < 0.1 else f"{seconds:,.1f} s"


def feature(position: int) -> str:
    return "x" + str(position + 1).translate(_SUBSCRIPTS)
