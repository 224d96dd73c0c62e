"""What a target's code holds: its literals and numbers, and the names that it reads and returns."""

import ast
import dis
import inspect
import sys
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from . import locating, names


def parts_of(value: Any, seen: set[int], depth: int) -> Iterator[Any]:
    """The code and literals of a class or function and of what it uses, and (name, number) for variables."""
    if isinstance(value, int | float) or (isinstance(value, str) and len(value) < 30):
        yield value
    if depth < 0 or id(value) in seen:
        return
    seen.add(id(value))
    inner: list[Any] = []
    if isinstance(value, type):
        inner = [
            part for base in value.__mro__[:-1] for name, part in vars(base).items() if name != "__doc__"
        ]
    elif isinstance(value, FunctionType):
        value = undecorated(value)
        used = {name: value.__globals__.get(name) for name in globals_read(value.__code__)}
        yield from ((name, part) for name, part in used.items() if isinstance(part, int | float))
        with suppress(OSError, SyntaxError):  # the compiler drops a branch that a bug has made dead
            nodes = ast.walk(ast.parse(textwrap.dedent(inspect.getsource(value))))
            yield from (
                node.value
                for node in nodes
                if isinstance(node, ast.Constant) and names.kernel_kind(str(node.value))
            )
        modules = [part for part in used.values() if isinstance(part, ModuleType)]
        used |= {
            name: vars(one)[name]
            for one in modules
            for name in value.__code__.co_names
            if _is_users(vars(one).get(name))
        }
        nearby = [
            p
            for p in used.values()
            if getattr(p, "__module__", value.__module__) == value.__module__ or _is_users(p)
        ]
        inner = [
            value.__code__,
            *(value.__defaults__ or ()),
            *(p for p in nearby if not isinstance(p, ModuleType)),
        ]
    elif isinstance(value, CodeType):
        yield value
        for load, store in pairwise(dis.get_instructions(value)):
            if store.opname.startswith(("STORE_FAST", "STORE_DEREF")) and load.opname in (
                "LOAD_CONST",
                "LOAD_SMALL_INT",
            ):
                yield from [(_variables(store)[0], load.argval)] if _variables(store)[0] != "c" else []
        inner, depth = list(value.co_consts), depth + 1
    elif isinstance(value, staticmethod | classmethod):
        inner = [value.__func__]
    elif isinstance(value, dict | tuple | list | set | frozenset) and len(value) < 50:
        inner = list(value)
    for part in inner:
        yield from parts_of(part, seen, depth - 1)


def _is_users(value: Any) -> bool:
    file = getattr(sys.modules.get(str(getattr(value, "__module__", ""))), "__file__", None)
    return bool(file and locating.is_users(file))


def globals_read(code: CodeType) -> Iterator[str]:
    yield from (
        step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")
    )
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from globals_read(constant)


def returned_names(function: Any) -> tuple[str, ...]:
    """The variables in `return objective, w, b`, or in `return w`, if every return is written so."""
    steps = (
        list(dis.get_instructions(function))
        if inspect.isfunction(function) or inspect.ismethod(function)
        else []
    )
    found, loaded = set[tuple[str, ...]](), list[str]()
    for step, following in pairwise(steps):
        if (step.opname, following.opname) == ("BUILD_TUPLE", "RETURN_VALUE"):
            found.add(tuple(loaded[-step.argval :]) if len(loaded) >= step.argval else ())
        elif following.opname == "RETURN_VALUE" and step.opname.startswith("LOAD_FAST"):
            found.add(_variables(step)[-1:])
        if step.opname == "LOAD_ATTR" and loaded:
            loaded[-1] = step.argval
        else:
            loaded = (
                [*loaded, *_variables(step)]
                if "LOAD_FAST" in step.opname or step.opname == "LOAD_DEREF"
                else []
            )
    return found.pop() if len(found) == 1 else ()


def _variables(step: dis.Instruction) -> tuple[str, ...]:
    """One instruction may name two."""
    return step.argval if isinstance(step.argval, tuple) else (step.argval,)


def undecorated(function: Any) -> Any:
    """A wrapper that takes only *args and **kwargs has the arguments of the one function that it holds."""
    plain = getattr(function, "__func__", function)
    if not inspect.isfunction(plain) or plain.__code__.co_argcount or not plain.__closure__:
        return function
    held = list(filter(inspect.isfunction, inspect.getclosurevars(plain).nonlocals.values()))
    if len(held) != 1 or held[0] is plain:
        return function
    return undecorated(held[0] if plain is function else MethodType(held[0], function.__self__))
