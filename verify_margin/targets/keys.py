"""An argument stands for the settings in it: `settings["C"]` or `settings.C` is the argument `settings.C`."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from . import locating, names


def keys_read(function: Any, argument: str) -> list[str]:
    """Those that the code of its module reads from that name, or from an attribute that it is kept in."""
    inner = getattr(function, "__init__" if isinstance(function, type) else "__func__", function)
    return _keys(inner, argument) if inspect.isfunction(inner) else []


class Settings(dict[str, Any]):
    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def packed(arguments: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in arguments.items():
        holder, _, key = name.partition(".")
        found[holder] = Settings(found.get(holder, {}) | {key: value}) if key else value
    return found


@cache
def _keys(function: Any, argument: str) -> list[str]:
    nodes = _module_of(function) if locating.is_users(function.__code__.co_filename) else []
    holders = {argument} | {
        ast.unparse(node.targets[0])
        for node in nodes
        if isinstance(node, ast.Assign) and getattr(node.value, "id", "") == argument
    }
    uses = [
        (node.slice.value, isinstance(node.ctx, ast.Store))
        for node in nodes
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant)
        if isinstance(node.slice.value, str) and ast.unparse(node.value) in holders
    ]
    attributes = [
        (node.attr, isinstance(node.ctx, ast.Store))
        for node in nodes
        if isinstance(node, ast.Attribute)
        and ast.unparse(node.value) in holders
        and not hasattr(dict, node.attr)
    ]
    uses += attributes if names.first([argument], names.HOLDER) else []
    return [key for key in dict(uses) if (key, True) not in uses]


@cache
def _module_of(function: Any) -> list[ast.AST]:
    """The syntax of the function, and of the functions and methods that are defined beside it."""

    def functions(space: Any) -> Iterator[Any]:
        for value in list(space.values()):
            if getattr(value, "__module__", None) == function.__module__:
                yield from (
                    functions(vars(value))
                    if isinstance(value, type) and space is function.__globals__
                    else [value]
                )

    nodes: list[ast.AST] = []
    for one in dict.fromkeys(filter(inspect.isfunction, [function, *functions(function.__globals__)])):
        with suppress(OSError, SyntaxError):
            nodes += ast.walk(ast.parse(textwrap.dedent(inspect.getsource(one))))
    return [node for node in nodes if isinstance(node, ast.Assign | ast.Subscript | ast.Attribute)]
