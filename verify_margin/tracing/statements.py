"""What each statement of a function reads and writes, from its source."""

import ast
import linecache
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType
from typing import NamedTuple

from .trace import SourceLine

Path = tuple[str, ...]  # self.model["w"] is ("self", "model", "w")
LOOPS = ast.For | ast.While


class Expression(NamedTuple):
    reads: tuple[Path, ...] = ()
    passes: tuple[Path, ...] = ()  # the reads that it may hand on unchanged; () stands for a call's result

    def joined(self, other: Expression) -> Expression:
        return Expression(self.reads + other.reads, self.passes + other.passes)


class Destination(NamedTuple):
    path: Path
    value: Expression
    in_place: bool


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    location: SourceLine
    guards: tuple[Statement, ...]  # the `if`s around it, and those before it that can jump past it
    loop: ast.stmt | None  # the outermost loop of its function that it belongs to
    value: Expression = field(default_factory=Expression)
    targets: list[Destination] = field(default_factory=list)
    items: list[Expression] = field(default_factory=list)  # of `return a, b`


def statements(code: CodeType, tree: ast.AST) -> list[Statement | None]:
    """The statement that each instruction belongs to, or nothing if the source has no such function."""
    spans = list(code.co_positions())
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            first, body = min([node.lineno, *(each.lineno for each in node.decorator_list)]), node.body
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
    except SyntaxError, ValueError:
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


def _location(node: ast.stmt, code: CodeType) -> SourceLine:
    head = getattr(node, "test", None) or getattr(node, "iter", node)
    lines = linecache.getlines(code.co_filename)[node.lineno - 1 : head.end_lineno]
    return SourceLine(code.co_filename, node.lineno, code.co_name, textwrap.dedent("".join(lines)).strip())


def _describe(statement: Statement) -> None:
    found: list[Destination] = []
    match statement.node:
        case ast.Assign(targets, value):
            found = [each for target in targets for each in _assigned(target, value)]
        case ast.AnnAssign(target, _, ast.expr() as value) | ast.For(target, value):
            found = list(_assigned(target, value))
        case ast.AugAssign(target, _, value):
            found = [
                Destination(path, Expression((path, *each.reads)), True)
                for path, each, _ in _assigned(target, value)
            ]
        case ast.Expr(ast.Yield(ast.expr() as value)) | ast.Return(ast.expr() as value):
            statement.items = [_expression(item) for item in getattr(value, "elts", ())]
        case ast.Expr(value):  # a call, which may change what it is given
            found = [Destination(path, _expression(value), True) for path in _reads(value)]
        case ast.If(value) | ast.While(value):
            pass
        case _:
            return
    merged: dict[Path, Destination] = {}
    for path, each, in_place in found:  # a[i], a[j] = … is one write
        merged[path] = Destination(
            path, each.joined(merged[path].value) if path in merged else each, in_place
        )
    statement.targets = list(merged.values())
    reads = _reads(value) + tuple(path for each in found for path in each.value.reads)
    statement.value = Expression(tuple(dict.fromkeys(reads)), _passes(value))


def _assigned(target: ast.expr, value: ast.expr) -> Iterator[Destination]:
    if isinstance(target, ast.Tuple | ast.List):
        items = getattr(value, "elts", [])
        for k, item in enumerate(target.elts):
            yield from _assigned(item, items[k] if len(items) == len(target.elts) else value)
    elif path := _path(target):
        yield Destination(path, _expression(value), False)
    elif reads := _reads(target):
        yield Destination(reads[0], Expression(reads, reads[:1]).joined(_expression(value)), True)


def _expression(node: ast.expr) -> Expression:
    return Expression(_reads(node), _passes(node))


def _passes(node: ast.expr) -> tuple[Path, ...]:
    if path := _path(node):
        return (path,)
    match node:
        case ast.Subscript(owner) | ast.Attribute(owner):
            return _passes(owner)
        case ast.IfExp(_, first, second):
            return _passes(first) + _passes(second)
        case ast.Call(function, arguments):
            return ((), *(path for part in (function, *arguments) for path in _passes(part)))
        case ast.List(items) | ast.Tuple(items):
            return tuple(path for item in items for path in _passes(item))
    return ()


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
