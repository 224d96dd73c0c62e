"""Labels as a model and a data file spell them: 1, 1.0, "1" and True are one label, as are Yes and yes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..arrays import Array, Indices
from ..errors import InputError


def distinct(y: Any) -> tuple[list[Any], Indices]:
    """The labels in order, and each row's position among them."""
    try:
        labels, codes = np.unique(y, return_inverse=True)
    except TypeError:
        raise InputError("y has missing labels or labels of mixed kinds; use numbers or words") from None
    if (labels != labels).any():
        raise InputError("y holds NaN; remove those rows or fill in their labels")
    if len(labels) < 2:
        raise InputError(f"y has only the labels {labels.tolist()}; give all the rows that were trained on")
    return labels.tolist(), codes


def positions(wanted: Sequence[Any], known: Sequence[Any]) -> list[int]:
    """Where each of `wanted` is in `known`, or −1. Another spelling counts if it fits only one."""
    exact = {label: position for position, label in enumerate(known)}
    loose: dict[Any, int] = {}
    for position, label in enumerate(known):
        loose[_meaning(label)] = -1 if _meaning(label) in loose else position
    return [exact.get(label, loose.get(_meaning(label), -1)) for label in wanted]


def class_factors(class_weight: Mapping[Any, Any] | None, classes: Sequence[Any]) -> Array:
    """The weight of each class."""
    factors = np.ones(len(classes))
    given = dict(class_weight or {})
    for (label, weight), position in zip(given.items(), positions(list(given), classes), strict=True):
        if position < 0:
            raise InputError(f"--class-weight names {label!r}; choose from the labels {listed(classes)}")
        factors[position] = weight
    return factors


def shown(label: Any) -> str:
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def listed(labels: Sequence[Any]) -> str:
    return ", ".join(map(shown, labels[:10])) + (", …" if len(labels) > 10 else "")


def _meaning(label: Any) -> Any:
    if not isinstance(label, str | bytes):
        return label
    text = (label.decode(errors="replace") if isinstance(label, bytes) else label).strip().casefold()
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return {"true": 1, "false": 0}.get(text, text)


def with_whole_numbers(y: Any) -> Any:
    """The labels as LIBSVM and LIBLINEAR take them: cut to integers."""
    return np.trunc(y) if y.dtype.kind == "f" else y
