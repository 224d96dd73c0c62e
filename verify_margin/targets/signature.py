"""What can be told about a target without running it."""

import inspect
import numbers
import sys
from annotationlib import Format
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from ..errors import InputError
from . import names
from .arguments import is_known
from .keys import keys_read
from .scanning import parts_of, undecorated

REQUIRED, OBJECT = "<required>", "<object>"  # stand-ins for values that are not plain
ATTRIBUTES = "<attributes>"  # in place of a method that takes the data: its caller sets them


@dataclass(frozen=True)
class Entrance:
    """One way to train a target."""

    method: str | None  # None: calling the target itself is all
    data: tuple[str, ...]  # the names of X and y, or of one table, or "problem"
    data_method: str | None  # the one that takes them, if they come before training: __init__, or another
    parameters: dict[str, Any]  # the other arguments, with their defaults
    shows_locals: bool = False  # for a function that returns no model
    made_with: tuple[str, ...] = ()  # the constructor's names for X and y, if it requires them as well
    takes_more: bool = False  # it has **kwargs, which may go to its kernel


@dataclass(frozen=True)
class KernelFunction:
    """A kernel that is a function or a class: the target's own, or ours if there is no `name`."""

    name: str | None
    parameters: dict[str, Any] = field(default_factory=dict)
    use: str = "as it is"  # or "bound" to its parameters, or "called" with them
    ours: Any = None


@dataclass(frozen=True)
class Signature:
    lineage: tuple[str, ...]  # "module.Name" of the function, or of the class and its bases
    is_function: bool
    entrances: list[Entrance]  # the likeliest first
    chosen: dict[str, Any]  # arguments that the user, or an instance, has set
    constants: dict[str, Any]  # plain attributes, and the globals that its code reads
    literals: frozenset[Any]  # the short strings and the numbers in its code
    mentions: frozenset[str]  # its own name, and those that its code uses
    kernels: list[KernelFunction]  # beside it
    declared: dict[str, str]  # a program's own word on its objective


def signature_of(target: Any, method: str | None, params: dict[str, Any]) -> Signature:
    inner = target.func if isinstance(target, partial) else target
    owner = inner if hasattr(inner, "__qualname__") else type(inner)
    attributes = {
        name: _plain(inspect.getattr_static(target, name, None)) for name in dir(target) if "__" not in name
    }
    declared = parameters_of(owner) if owner is not inner else {}  # an instance was made with these
    declared = {name: value for name, value in declared.items() if value != REQUIRED or name in attributes}
    chosen = {
        name: value for name in declared if (value := attributes.get(name, declared[name])) != declared[name]
    }
    given = (target.keywords if isinstance(target, partial) else {}) | params
    parts = list(parts_of(owner, set(), 4))
    constants = dict(part for part in parts if isinstance(part, tuple)) | attributes
    return Signature(
        lineage=lineage_of(owner),
        is_function=inspect.isroutine(inner),
        entrances=_entrances(target, method, declared),
        chosen=chosen | {name: _plain(value) for name, value in given.items()},
        constants={
            name: value
            for name, value in constants.items()
            if isinstance(value, int | float | str) and value != OBJECT
        },
        literals=frozenset(part for part in parts if not isinstance(part, tuple | CodeType)),
        mentions=frozenset(
            [
                owner.__name__,
                *(name for part in parts if isinstance(part, CodeType) for name in part.co_names),
            ]
        ),
        kernels=[
            KernelFunction(name, parameters_of(value)) for name, value in kernels_beside(target).items()
        ],
        declared=getattr(target, "declared_objective", {}),
    )


def _entrances(target: Any, method: str | None, declared: dict[str, Any]) -> list[Entrance]:
    is_class = isinstance(target, type)
    public = [
        name
        for name in dir(target)
        if name[0] != "_" and inspect.isroutine(inspect.getattr_static(target, name))
    ]
    if method and not callable(getattr(target, method, None)):
        raise InputError(
            f"the target has no method {method!r}; pass --map fit=NAME with one of {', '.join(public)}"
        )
    made, found = parameters_of(target) if is_class else {}, []
    others = [name for name in public if not names.first([name], f"{names.PREDICT} {names.DECISION} score")]
    likely = names.ranked(public, f"{names.FIT} {names.MAY_FIT}") or others[: len(others) == 1]
    for name in [method] if method else [*likely[:4], *[None] * callable(target)]:
        called = _of_method(target, name) if name else {} if is_class else parameters_of(target)
        loaders = {one: _of_method(target, one) for one in names.ranked(public, names.LOAD) if one != name}
        takers = [(None, called), ("__init__", made), *loaders.items()]
        if not _data_in(called):  # a constructor's unknown arguments are less likely to be the data
            takers.sort(key=lambda pair: pair[0] == "__init__" and not _named_data(made))
        for taker, parameters in takers:
            if data := _data_in(parameters):
                every = declared | made | called | parameters
                required = {key: made[key] for key in made if made[key] == REQUIRED}
                again = _named_data(required) if taker != "__init__" and len(data) == 2 else ()
                rest = {key: every[key] for key in every if key not in data + again}
                trains = declared_by(getattr(target, name) if name else target)
                more = any(one.kind is one.VAR_KEYWORD for one in trains)
                found.append(Entrance(name, data, taker, rest, made_with=again, takes_more=more))
                break
    if not found and is_class and likely:
        used = getattr(getattr(getattr(target, likely[0]), "__code__", None), "co_names", ())
        if data := _named_data(dict.fromkeys(used)):
            found.append(Entrance(likely[0], data, ATTRIBUTES, made | _of_method(target, likely[0])))
    if found and inspect.isfunction(target):
        found.append(replace(found[0], shows_locals=True))
    if not found:
        others = [name for name in others if name not in likely]
        option = (
            f"--map fit={others[0]}" if others and not method else "a function fit(X, y, C) that trains it"
        )
        raise InputError(f"it is not clear where the target takes X and y; pass {option}")
    return found


def _of_method(target: Any, name: str) -> dict[str, Any]:
    has_self = isinstance(target, type) and isinstance(inspect.getattr_static(target, name), FunctionType)
    return dict(list(parameters_of(getattr(target, name)).items())[has_self:])


def _named_data(parameters: dict[str, Any]) -> tuple[str, ...]:
    if list(parameters)[:1] == ["problem"]:
        return ("problem",)
    grams = [name for index, name in enumerate(parameters) if name != "k" or not index]  # k is often a count
    rows = names.first(parameters, names.ROWS) or names.first(grams, names.GRAM)
    labels = names.first((name for name in parameters if name != "T"), names.LABELS)  # T counts steps
    return (rows, labels) if rows and labels and parameters[labels] in (REQUIRED, None) else ()


def _data_in(parameters: dict[str, Any]) -> tuple[str, ...]:
    if named := _named_data(parameters):
        return named
    unknown = [
        name
        for name, value in parameters.items()
        if value == REQUIRED
        and not (names.first([name], f"{names.SETTINGS} {names.NU} d n m k") or is_known(name))
    ]
    order = list(parameters)
    return tuple(name for name in unknown[:2] if order.index(name) - order.index(unknown[0]) < 2)


def lineage_of(owner: Any) -> tuple[str, ...]:
    return tuple(f"{kind.__module__}.{kind.__qualname__}" for kind in getattr(owner, "__mro__", [owner]))


def declared_by(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """Annotations are not evaluated, since they may name what only a type checker imports."""
    try:
        return list(
            inspect.signature(undecorated(function), annotation_format=Format.STRING).parameters.values()
        )
    except TypeError, ValueError:
        return []


def parameters_of(function: Callable[..., Any]) -> dict[str, Any]:
    parameters = declared_by(function)
    found = {
        p.name: REQUIRED if p.default is p.empty else _plain(p.default)
        for p in parameters
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }
    for p in parameters:
        is_wanted = p.default is p.empty or (p.default is None and p.name.startswith("kernel"))
        if is_wanted and (keys := keys_read(function, p.name)):
            found.pop(p.name, None)
            found |= dict.fromkeys(
                (key if p.kind is p.VAR_KEYWORD else f"{p.name}.{key}" for key in keys), REQUIRED
            )
    if isinstance(function, type) and any(p.kind is p.VAR_KEYWORD for p in parameters):
        parents = [base for base in function.__mro__[1:-1] if "__init__" in vars(base)]
        inherited = parameters_of(parents[0]) if parents else {}  # **kwargs most likely go to the parent
        found |= {name: value for name, value in inherited.items() if name not in found and value != REQUIRED}
    return found


def positional(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(p.name for p in declared_by(function) if p.kind < p.VAR_POSITIONAL)


def kernels_beside(target: Any) -> dict[str, Callable[..., Any]]:
    """Functions and classes named like kernels, in the target's module or in a holder of kernels there."""
    inner, found = target.func if isinstance(target, partial) else target, dict[str, Any]()
    for owner in (*(inner if isinstance(inner, type) else type(inner)).__mro__[:-1], inner):
        space = dict(getattr(sys.modules.get(getattr(owner, "__module__", "")), "__dict__", {}))
        for name in names.ranked(list(space), "kernels?"):
            space |= {f"{name}.{part}": getattr(space[name], part, None) for part in dir(space[name])}
        for name, value in space.items():
            foreign = str(getattr(value, "__module__", "")).partition(".")[0] in (
                "sklearn",
                "verify_margin",
                "numpy",
            )
            found |= {name: value} if callable(value) and names.kernel_kind(name) and not foreign else {}
    return found


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    inner = getattr(value, "func", value)
    name = getattr(inner, "__qualname__", type(inner).__name__).replace(".<locals>", "")
    if callable(value) and (own := next(filter(names.kernel_kind, name.split(".")[::-1]), None)):
        held = (
            inspect.getclosurevars(value).nonlocals
            if inspect.isfunction(value)
            else getattr(value, "__dict__", {})
        )
        return KernelFunction(
            own, parameters_of(value) | {k: v for k, v in held.items() if isinstance(v, int | float)}
        )
    return OBJECT
