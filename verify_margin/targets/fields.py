"""The numbers that a trained target holds, each under a name."""

import inspect
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from ..arrays import Array, dense
from . import names

COUNT = ".count"  # ends the name of the field that counts a list of models
MONITOR = 4  # an id that no debugger, profiler or coverage tool has
MAX_FIELD = 1_000_000  # numbers


def fields_of(model: Any, parts: dict[str, Any]) -> Iterator[tuple[str, Array]]:
    """Every number that the model, the result and the objects in them hold."""
    found = dict(_attributes(model)) | parts | dict(_attributes(parts["result"]))
    for name, value in list(found.items()):
        found |= {name + part: inner for part, inner in _of_two_classes(value)}
    for name, value in list(found.items()):
        found |= {f"{name}.{key}": inner for key, inner in _attributes(value)} if name != "result" else {}
    return ((name, array) for name, value in found.items() if (array := numbers_in(value)) is not None)


@contextmanager
def last_locals(function: Any) -> Iterator[dict[str, Any]]:
    """The function's local variables, once it has returned. Nothing else is slowed down."""
    found, events = dict[str, Any](), sys.monitoring.events
    if (code := getattr(function, "__code__", None)) is None:
        yield found
        return
    sys.monitoring.use_tool_id(MONITOR, __name__)
    sys.monitoring.register_callback(
        MONITOR, events.PY_RETURN, lambda *_: found.update(sys._getframe(1).f_locals)
    )
    sys.monitoring.set_local_events(MONITOR, code, events.PY_RETURN)
    try:
        yield found
    finally:
        sys.monitoring.free_tool_id(MONITOR)


def _of_two_classes(value: Any) -> Iterator[tuple[str, Any]]:
    """Where each class has a score, f is half their difference. Where each has a model, it is the last's."""
    if (array := numbers_in(value)) is None:
        models = list(value.values()) if isinstance(value, Mapping) else value
        if isinstance(models, list) and models:
            yield ("[-1]", models[-1]) if len(models) <= 2 else (COUNT, len(models))
        if isinstance(models, list) and len(models) == 2:
            first, second = (dict(_attributes(one)) for one in models)
            pairs = {
                key: numbers_in([first.get(key), second[key]])
                for key in names.ranked(second, f"{names.W} {names.B}")
            }
            yield "[1 − 0]", {key: (pair[1] - pair[0]) / 2 for key, pair in pairs.items() if pair is not None}
    elif array.ndim <= 2:
        for part, scores in (("[1 − 0]", array), ("[:, 1 − 0]", array.T))[: array.ndim]:
            yield from [(part, (scores[1] - scores[0]) / 2)] if len(scores) == 2 else []


def _attributes(holder: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(holder, Mapping):
        yield from ((key, value) for key, value in holder.items() if isinstance(key, str))
    elif (
        hasattr(holder, "__dict__") + hasattr(holder, "__slots__")
        and not hasattr(holder, "shape")
        and not inspect.isroutine(holder)
    ):
        computed = [name for name in dir(type(holder)) if name[:2] != "__"]
        wanted = f"{names.W} {names.B} {names.ALPHA} {names.SUPPORT} {names.CONVERGED}"
        for name in (
            *getattr(holder, "__dict__", ()),
            *getattr(holder, "__slots__", ()),
            *names.ranked(computed, wanted),
        ):
            with suppress(Exception):  # a property that does not apply, like coef_ under a kernel
                yield name, getattr(holder, name)


def numbers_in(value: Any) -> Array | None:
    if isinstance(value, Mapping) and value and not any(isinstance(key, str) for key in value):
        value = list(value.values())  # by class
    if value is None or isinstance(value, str | Mapping):
        return None
    try:
        if isinstance(value, list) and len(set(map(np.ndim, value))) > 1:  # numbers and 1 × 1 arrays, mixed
            value = [np.asarray(entry).ravel() for entry in value]
        array = dense(value.detach() if hasattr(value, "detach") else value).astype(np.float64)
    except Exception:
        return None
    return array if array.size <= MAX_FIELD else None
