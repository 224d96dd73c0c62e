"""What can be told about a target without running it."""

import inspect
import numbers
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from ...errors import InputError
from . import names
from .bytecode import returned_names, written_costs
from .errors import unclear

REQUIRED, OBJECT = "<required>", "<object>"  # stand-ins for defaults that are not plain values


@dataclass(frozen=True)
class Interface:
    name: str
    lineage: tuple[str, ...]  # "module.Name" of the function, or of the class and its bases
    is_function: bool
    takes_problem: bool  # it is called with a `Problem`
    parameters: dict[str, Any]  # all but the data, with their defaults
    chosen: dict[str, Any]  # those that an instance sets to something else
    constants: dict[str, Any]  # plain attributes that are not parameters
    words: frozenset[str]  # the strings in its code, which show the kernels that it knows
    kernels: dict[str, tuple[str, ...]]  # kernel functions and classes beside it, with their parameters
    predicts_beside: bool = False  # a function whose module has a predict, which may have its own convention


@dataclass(frozen=True)
class Shape:
    """How a target is made and fitted. Only the worker process holds one."""

    make: Callable[..., Any] | None  # the class, unless the target is a function or a ready instance
    fit: str | None  # the method, unless the target is a function or fits in its constructor
    make_parameters: dict[str, Any]
    fit_parameters: dict[str, Any]
    data: tuple[str, ...]  # the names of X and y, or of the problem
    data_to_make: bool
    returns: tuple[str, ...] = ()  # the names of the parts of a function's result


def shape_of(target: Any, method: str | None) -> Shape:
    is_class = isinstance(target, type)
    method = method or names.first(filter(lambda name: not name.startswith("_"), dir(target)), names.FIT)
    if method and not callable(getattr(target, method, None)):
        raise InputError(f"the target has no method {method!r}; name its training method with --map fit=NAME")
    if not method and not callable(target):
        raise InputError(f"the target is a {type(target).__name__}; name a class, an estimator or a function")
    made = parameters_of(target) if is_class else {}
    fitted = parameters_of(getattr(target, method) if method else target) if method or not is_class else {}
    if is_class and method and isinstance(inspect.getattr_static(target, method), FunctionType):
        fitted = dict(list(fitted.items())[1:])  # self
    make = target if is_class else None
    if list(fitted)[:1] == ["problem"]:
        return Shape(make, method, made, fitted, ("problem",), False)
    returns = returned_names(target)
    for to_make, parameters in ((False, fitted), (True, made)):
        rows, labels = names.first(parameters, names.ROWS), names.first(parameters, names.LABELS)
        if rows and labels:
            return Shape(make, method, made, fitted, (rows, labels), to_make, returns)
        if list(parameters.values())[:2] == [REQUIRED] * 2 and not names.first(
            list(parameters)[:2], names.SETTINGS
        ):
            return Shape(make, method, made, fitted, tuple(parameters)[:2], to_make, returns)
    raise unclear("it is not clear where the target takes X and y")


def describe(target: Any, shape: Shape) -> Interface:
    inner = target.func if isinstance(target, partial) else target
    is_function = shape.make is None and shape.fit is None
    owner = inner if hasattr(inner, "__qualname__") else type(inner)
    declared = parameters_of(owner) if shape.make is None and not is_function else {}
    parameters = declared | shape.make_parameters | shape.fit_parameters
    parameters = {name: default for name, default in parameters.items() if name not in shape.data}
    attributes = (
        {}
        if is_function
        else {name: _plain(inspect.getattr_static(target, name, None)) for name in dir(target)}
    )
    chosen = {
        name: attributes[name]
        for name in declared
        if attributes.get(name, parameters.get(name)) != parameters.get(name)
    }
    if isinstance(target, partial):
        chosen = {name: _plain(value) for name, value in target.keywords.items()}
    constants = written_costs(owner) | {
        name: value
        for name, value in attributes.items()
        if name not in parameters and not name.startswith("__") and value not in (OBJECT, None)
    }
    return Interface(
        name=owner.__qualname__,
        lineage=lineage_of(owner),
        is_function=is_function,
        takes_problem=shape.data == ("problem",),
        parameters=parameters,
        chosen=chosen,
        constants=constants,
        words=frozenset(_words(owner, set(), 4)),
        kernels={name: tuple(parameters_of(value)) for name, value in kernels_beside(target).items()},
        predicts_beside=bool(names.first(getattr(inner, "__globals__", ()), names.DECISION + names.PREDICT)),
    )


def lineage_of(owner: Any) -> tuple[str, ...]:
    return tuple(f"{kind.__module__}.{kind.__qualname__}" for kind in getattr(owner, "__mro__", [owner]))


def parameters_of(function: Callable[..., Any]) -> dict[str, Any]:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return {}
    found = {
        p.name: REQUIRED if p.default is p.empty else _plain(p.default)
        for p in parameters
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }
    if isinstance(function, type) and any(p.kind is p.VAR_KEYWORD for p in parameters):
        parents = [base for base in function.__mro__[1:-1] if "__init__" in vars(base)]
        inherited = parameters_of(parents[0]) if parents else {}  # **kwargs most likely go to the parent
        found = found | {
            name: default for name, default in inherited.items() if name not in found and default != REQUIRED
        }
    return found


def kernels_beside(target: Any) -> dict[str, Callable[..., Any]]:
    """Functions and classes named like kernels, in the target's module or on a class of kernels there."""
    inner = target.func if isinstance(target, partial) else target
    found = {}
    for owner in (*(inner if isinstance(inner, type) else type(inner)).__mro__[:-1], inner):
        module = sys.modules.get(getattr(owner, "__module__", ""))
        space = dict(vars(module)) if module else {}
        for name, holder in list(space.items()):
            if names.plain(name) in ("kernel", "kernels"):
                space |= {f"{name}.{part}": getattr(holder, part, None) for part in dir(holder)}
        for name, value in space.items():
            foreign = str(getattr(value, "__module__", "")).partition(".")[0] in ("sklearn", "verify_margin")
            if callable(value) and kernel_kind(name) and not foreign:
                found[name] = value
    return found


def kernel_kind(name: str) -> str | None:
    """The kind of kernel that a name like "gaussian_kernel" or "RBF" stands for."""
    word = names.plain(name).replace("kernel", "")
    return next((kind for kind, aliases in names.KERNEL_NAMES.items() if word in aliases), None)


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    return OBJECT


def _words(value: Any, seen: set[int], depth: int) -> Iterator[str]:
    """Short strings in a class or function, and in the functions and tables that it refers to."""
    if isinstance(value, str):
        yield from [value] if len(value) < 30 else []
    if depth < 0 or id(value) in seen:
        return
    seen.add(id(value))
    parts: list[Any] = []
    if isinstance(value, type):
        parts = [
            part for base in value.__mro__[:-1] for name, part in vars(base).items() if name != "__doc__"
        ]
    elif isinstance(value, FunctionType):
        used = [value.__globals__.get(name) for name in value.__code__.co_names]
        nearby = [part for part in used if getattr(part, "__module__", value.__module__) == value.__module__]
        parts = [value.__code__, *(value.__defaults__ or ()), *nearby]
    elif isinstance(value, CodeType):
        parts, depth = list(value.co_consts), depth + 1
    elif isinstance(value, staticmethod | classmethod):
        parts = [value.__func__]
    elif isinstance(value, dict | tuple | list | set | frozenset) and len(value) < 50:
        parts = list(value)
    for part in parts:
        yield from _words(part, seen, depth - 1)
