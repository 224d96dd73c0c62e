"""The ways in which a trained target can be asked for predictions."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from . import names
from .signature import REQUIRED, parameters_of

if TYPE_CHECKING:
    from .driving import Call


def methods_of(
    target: Any, model: Any, result: Any, known: dict[str, Any], call: Call
) -> dict[str, Callable[[Any], Any]]:
    """The likeliest way to get decision values, and labels. Other arguments are filled in by their names."""
    found: dict[str, Any] = {
        name: value for name, value in getattr(target, "__globals__", {}).items() if inspect.isfunction(value)
    }
    own = {"result": result} if callable(result) else {}
    for holder in (model, result):
        own |= {
            name: value
            for name in dir(holder)
            if _is_asked(name, call) and callable(value := getattr(holder, name, None))
        }
    beside = {name: found[name] for name in found if _is_asked(name, call) and model is None}
    bound, scoring = dict[str, Any](), dict[str, Any]()
    for name, method in (own or beside).items():
        required = [key for key, default in parameters_of(method).items() if default == REQUIRED]
        if (
            own
            and len(required) == 2
            and names.first(required[1:], f"{names.LABELS} {names.HELD_OUT_LABELS}")
        ):
            scoring[name] = partial(_with_any_labels, method, call.input.labels[1])
            continue
        filled = {key: known[key] for key in required if key in known and key not in call.entrance.data[:1]}
        if len(required) - len(filled) > 1:
            filled |= {key: known[key] for key in required if key in known}
        rest = [key for key in required if key not in filled]
        if len(rest) == 1 and filled and not names.first(rest, f"{names.W} {names.B} {names.ALPHA}"):
            bound[name] = partial(
                lambda f, given, key, rows: f(**given, **{key: rows}), method, filled, rest[0]
            )
        elif own and len(rest) <= 1 and not filled:
            bound[name] = method
    bound = bound if names.first(bound, names.PREDICT) else bound | scoring
    best = [*names.ranked(bound, names.DECISION)[:1], *names.ranked(bound, names.PREDICT)[:1]]
    return {name: bound[name] for name in best or bound} if call.only_method != "none" else {}


def _with_any_labels(method: Callable[..., Any], label: Any, rows: Any) -> Any:
    """For a method that scores its predictions as it makes them."""
    return method(rows, np.full(len(np.atleast_2d(rows)), label))


def _is_asked(name: str, call: Call) -> bool:
    return (
        name == call.only_method
        if call.only_method
        else name[0] != "_" and bool(names.first([name], f"{names.DECISION} {names.PREDICT}"))
    )
