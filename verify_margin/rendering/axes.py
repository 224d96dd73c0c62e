"""Scales and their ticks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from . import words


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: dict[float, str]
    stretch: Callable[[float], float] = float

    def share(self, value: float) -> float:
        """How far along the axis `value` lies, from 0 to 1."""
        low = self.stretch(self.low)
        return (self.stretch(value) - low) / (self.stretch(self.high) - low)


def linear(label: str, low: float, high: float) -> Axis:
    """Round ticks. Far from the origin they count from an offset, which the label states."""
    unit = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 6.5 >= high - low)
    values = [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
    offset = 0.0
    if max(-low, high) > 1e3 * (high - low):
        offset = min(values, key=lambda value: len(f"{value:.14e}".partition("e")[0].rstrip("0")))
        label += f" {'−' if offset > 0 else '+'} {words.number(abs(offset), 15)}"
    ticks = {value: words.number(round((value - offset) / step) * step, 5) for value in values}
    return Axis(label, low, high, ticks)


def logarithmic(label: str, values: Sequence[float]) -> Axis:
    """Whole decades round the values, which are positive."""
    low = math.floor(math.log10(min(values)))
    high = max(low + 1, math.ceil(math.log10(max(values))))
    step = math.ceil((high - low) / 6)
    ticks = {
        10.0**k: f"{10.0**k:g}" if abs(k) < 3 else f"1e{k}" for k in range(low, high + 1) if k % step == 0
    }
    return Axis(label, 10.0**low, 10.0**high, ticks, math.log10)


def around_one(label: str, values: Sequence[float]) -> Axis:
    """For margins: linear very near 1 and logarithmic away from it, so that a small violation shows."""

    def stretch(value: float) -> float:
        return math.asinh((value - 1) / 0.02)

    low, high = 1 - 1.5 * max(1.0, 1 - min(values)), 1 + 1.5 * max(1.0, max(values) - 1)
    axis = Axis(label, low, high, {}, stretch)
    powers = [sign * 10.0**k for k in (1, 2, 3, 6, 12, 24, 48, 96) for sign in (1, -1)]
    for value in (1, 0, 2, 0.9, 1.1, *powers):
        if low <= value <= high and all(abs(axis.share(value) - axis.share(t)) > 0.09 for t in axis.ticks):
            axis.ticks[value] = words.number(value, 3)
    return axis
