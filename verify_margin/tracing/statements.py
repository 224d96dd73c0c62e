"""What each statement of a function reads and writes, from its source."""

import ast
import linecache
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType
from typing import NamedTuple

from .trace import Location

Path = tuple[str, ...]  # self.model["w"] is ("self", "model", "w")
LOOPS = ast.For | ast.While


class Target(NamedTuple):
    path: Path
    reads: tuple[Path, ...]
    in_place: bool


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    location: Location
    guards: tuple["Statement", ...]  # the `if`s around it, and those before it that can jump past it
    loop: ast.stmt | None  # the outermost loop of its function that it belongs to
    reads: tuple[Path, ...] = ()
    targets: list[Target] = field(default_factory=list)
    parts: list[tuple[Path, ...]] = field(default_factory=list)  # the reads of each item of `return a, b`


def statements(code: CodeType, tree: ast.AST) -> list[Statement | None]:
    """The statement that each instruction belongs to, or nothing if the source has no such function."""
    spans = list(code.co_positions())
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            first, body = min(part.lineno for part in (node, *node.decorator_list)), node.body
        elif isinstance(node, ast.Lambda) and code.co_name == "<lambda>":
            first, body = node.lineno, [ast.copy_location(ast.Return(node.body), node.body)]
        else:
            continue
        if first == code.co_firstlineno:
            inner_first = list(_block(body, code, (), None))[::-1]
            return [next((s for s in inner_first if _covers(s.node, span)), None) for span in spans]
    return []


def parse(file: str) -> ast.AST:
    """The file or notebook cell as a tree, which is empty if its source is lost."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError):
        return ast.parse("")


def _covers(node: ast.stmt, span: tuple[int | None, ...]) -> bool:
    line, _, column, _ = span
    end = (node.end_lineno or 0, node.end_col_offset or 0)
    return (node.lineno, node.col_offset) <= (line or 0, column or 0) < end


def _block(
    body: list[ast.stmt], code: CodeType, guards: tuple[Statement, ...], loop: ast.stmt | None
) -> Iterator[Statement]:
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            continue
        statement = Statement(node, _location(node, code), guards, loop)
        if loop is None and isinstance(node, LOOPS):
            statement.loop = node
        _describe(statement)
        yield statement
        inside = (*guards, statement) if isinstance(node, ast.If) else guards
        for part in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
            for name in ("body", "orelse", "finalbody"):
                yield from _block(getattr(part, name, []), code, inside, statement.loop)
        if any(isinstance(part, ast.Continue | ast.Break | ast.Return) for part in ast.walk(node)):
            guards = inside


def _location(node: ast.stmt, code: CodeType) -> Location:
    head = getattr(node, "test", None) or getattr(node, "iter", node)
    lines = linecache.getlines(code.co_filename)[node.lineno - 1 : head.end_lineno]
    return Location(code.co_filename, node.lineno, code.co_name, textwrap.dedent("".join(lines)).strip())


def _describe(statement: Statement) -> None:
    found: list[Target] = []
    match statement.node:
        case ast.Assign(targets, value):
            found = [each for target in targets for each in _assigned(target, value)]
        case ast.AnnAssign(target, _, ast.expr() as value) | ast.For(target, value):
            found = list(_assigned(target, value))
        case ast.AugAssign(target, _, value):
            found = [Target(path, (path, *reads), True) for path, reads, _ in _assigned(target, value)]
        case ast.Expr(ast.Yield(ast.expr() as value)) | ast.Return(ast.expr() as value):
            statement.parts = [_reads(item) for item in getattr(value, "elts", ())]
        case ast.Expr(value):  # a call, which may change what it is given
            found = [Target(path, _reads(value), True) for path in _reads(value)]
        case ast.If(value) | ast.While(value):
            pass
        case _:
            return
    merged: dict[Path, Target] = {}
    for path, reads, in_place in found:  # a[i], a[j] = … is one write
        merged[path] = Target(path, reads + (merged[path].reads if path in merged else ()), in_place)
    statement.targets = list(merged.values())
    statement.reads = tuple(dict.fromkeys(_reads(value) + tuple(p for each in found for p in each.reads)))


def _assigned(target: ast.expr, value: ast.expr) -> Iterator[Target]:
    if isinstance(target, ast.Tuple | ast.List):
        items = getattr(value, "elts", [])
        for k, item in enumerate(target.elts):
            yield from _assigned(item, items[k] if len(items) == len(target.elts) else value)
    elif path := _path(target):
        yield Target(path, _reads(value), False)
    elif reads := _reads(target):
        yield Target(reads[0], reads + _reads(value), True)


def _path(node: ast.AST) -> Path:
    match node:
        case ast.Name(name):
            return (name,)
        case ast.Attribute(owner, key) | ast.Subscript(owner, ast.Constant(str(key))) if _path(owner):
            return (*_path(owner), key)
    return ()


def _reads(node: ast.AST) -> tuple[Path, ...]:
    match node:
        case ast.Attribute(_, "shape" | "size") | ast.Call(ast.Name("len") | ast.Attribute(_, "zeros_like")):
            return ()
    if path := _path(node):
        return (path,)
    return tuple(path for child in ast.iter_child_nodes(node) for path in _reads(child))
