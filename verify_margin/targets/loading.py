"""From `package.module:Name`, `path/file.py:Name` or `notebook.ipynb:Name` to the object."""

import ast
import importlib
import json
import linecache
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, reduce
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import InputError
from . import locating, names
from .loss import is_loss
from .scanning import globals_read

BUILT_IN = {"smo": "verify_margin.solvers:smo", "perceptron": "verify_margin.solvers:perceptron"}
FORMS = "smo, perceptron, package.module:Name, path/file.py:Name or notebook.ipynb:Name"


UNDEFINED: dict[str, BaseException] = {}  # the names that a statement was to define, and what it raised


def first_cause(error: BaseException) -> BaseException:
    """A name may be missing because the statement that defines it failed when the file was loaded."""
    missing = type(error) is NameError and error.name
    return UNDEFINED.get(missing, UNDEFINED.get("*", error)) if missing else error


def split(target: str) -> tuple[str, str]:
    """The module or file, and the name in it. A file with one solver needs no name."""
    target = BUILT_IN.get(target, target)
    if is_file(target):
        return target, ""
    place, _, name = target.rpartition(":")
    if not place or not name:
        raise InputError(f"unknown target {target!r}; use {FORMS}")
    return place.removesuffix(":"), name  # pytest writes file.py::Name


def is_file(place: str) -> bool:
    return place.endswith((".py", ".ipynb"))


@cache
def load(target: str) -> Any:
    place, name = split(target)
    if is_file(place) and not Path(place).is_file():
        raise InputError(f"cannot load {target}: there is no file {place}; check the path")
    try:
        module = _from_file(Path(place).resolve(), name) if is_file(place) else importlib.import_module(place)
    except (Exception, SystemExit) as error:
        fix = "install it or check the name" if isinstance(error, ImportError) else "fix that first"
        where = locating.where(locating.of_error(error))
        raise InputError(f"cannot load {target}: {type(error).__name__}: {error}{where}; {fix}") from None
    solvers = _solvers_in(module)
    if not name and len(solvers) == 1:
        name = solvers[0]
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        known = (
            " or ".join(f"{place}:{one}" for one in solvers[:8])
            or f"{place}:Name, for a class with fit or a function fit(X, y)"
        )
        problem = f"{place} has no {name!r}" if name else f"which solver in {place} is meant is not clear"
        raise InputError(f"{problem}; write {known}") from None


def _solvers_in(module: ModuleType) -> list[str]:
    """Classes that can be trained; failing those, functions that are named as if they trained."""
    own = {
        name: value
        for name, value in vars(module).items()
        if getattr(value, "__module__", None) == module.__name__
    }
    classes = [
        name
        for name, value in own.items()
        if isinstance(value, type) and names.first(dir(value), f"{names.FIT} {names.MAY_FIT}")
    ]
    functions = [name for name, value in own.items() if callable(value) and not isinstance(value, type)]
    found = classes + names.ranked(functions, names.FIT) or names.ranked(functions, names.MAY_FIT)
    return found or [name for name in functions if is_loss(own[name])]


def statements_in(path: Path, skipped: list[Exception]) -> list[tuple[str, ast.stmt]]:
    """Each with its file's name. A notebook's cell that is not Python is left out, and its error noted."""
    if path.suffix == ".ipynb":
        return list(_notebook_statements(path, skipped))
    return [(str(path), node) for node in ast.parse(path.read_bytes(), str(path)).body]


def _from_file(path: Path, name: str) -> ModuleType:
    is_notebook, statements = path.suffix == ".ipynb", statements_in(path, [])
    levels = max(
        (node.level for _, top in statements for node in ast.walk(top) if isinstance(node, ast.ImportFrom)),
        default=0,
    )
    root = path.parents[min(levels, len(path.parents) - 1)]
    while (root / "__init__.py").exists() and root.name.isidentifier() and root != root.parent:
        root = root.parent
    sys.path[:0] = [str(root), str(path.parent)]  # a sibling may have the name of its package
    # It may be meant to run from a folder further up. One that anybody can write to is not searched.
    sys.path += map(str, takewhile(lambda up: not up.stat().st_mode & stat.S_IWOTH, root.parents[:3]))
    package, stem = ".".join(path.parent.relative_to(root).parts), path.stem.replace(".", "_")
    if levels:  # its package may import it, so that must not find it half made
        return importlib.import_module(f"{package}.{stem}")
    full_name = f"{package}.{stem}" if package else stem
    module = ModuleType(f"{full_name}_" if full_name in sys.modules else full_name)
    module.__file__, module.__package__ = str(path), package
    sys.modules[module.__name__] = module
    with suppress(Exception, SystemExit):  # a script whose demonstration needs its author's files, say
        if not is_notebook and not _has_demonstration(statements):
            exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
            return module
    _run_definitions(statements, module, name)
    return module


def _has_demonstration(statements: list[tuple[str, ast.stmt]]) -> bool:
    """Whether top-level code trains or shows something, which would only cost time or write files."""
    calls = (
        node.func
        for _, top in statements
        if not isinstance(top, ast.FunctionDef | ast.ClassDef | ast.If)
        for node in ast.walk(top)
        if isinstance(node, ast.Call)
    )
    return bool(names.first(map(ast.unparse, calls), f"{names.FIT} show savefig main input"))


def _notebook_statements(path: Path, skipped: list[Exception]) -> Iterator[tuple[str, ast.stmt]]:
    """Each with the name of its cell, counted from 1, under which its source can be looked up."""
    for number, cell in enumerate(json.loads(path.read_bytes())["cells"], 1):
        lines = "".join(cell["source"]).splitlines(keepends=True) if cell["cell_type"] == "code" else []
        without_magics = ["\n" if line.lstrip().startswith(("%", "!")) else line for line in lines]
        file = f"{path}, cell {number}"
        for source in (lines, without_magics):
            try:
                body = ast.parse("".join(source), file).body
            except SyntaxError as error:
                skipped += [error] * (source is without_magics)
            else:
                linecache.cache[file] = (0, None, source, file)
                yield from ((file, node) for node in body)
                break


def _run_definitions(located: list[tuple[str, ast.stmt]], module: ModuleType, name: str) -> None:
    """Run the imports, the definitions, and only those other statements that the target depends on."""
    codes = [compile(ast.Module([node], []), file, "exec", dont_inherit=True) for file, node in located]
    statements = [node for _, node in located]
    wanted = {name.partition(".")[0]} if name else {s.name for s in statements if isinstance(s, ast.ClassDef)}
    needed: set[int] = set()
    while more := {i for i, node in enumerate(statements) if i not in needed and wanted & _defines(node)}:
        needed |= more
        wanted |= {used for index in more for used in globals_read(codes[index])}
    for index, (node, code) in enumerate(zip(statements, codes, strict=True)):
        if index in needed and isinstance(node, ast.FunctionDef | ast.ClassDef):
            exec(code, vars(module))
        elif (
            index in needed
            or isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)
            or "sys.path" in ast.unparse(node)
        ):
            try:
                exec(code, vars(module))
            except (
                Exception,
                SystemExit,
            ) as error:  # if the target needs it after all, its first call says so
                UNDEFINED.update(dict.fromkeys(_defines(node), first_cause(error)))


def _defines(node: ast.AST) -> set[str]:
    """The global names that a statement binds, or whose attributes or items it sets."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if isinstance(getattr(node, "ctx", None), ast.Store):
        while isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        if isinstance(node, ast.Name):
            return {node.id}
    if isinstance(node, ast.comprehension) or (
        isinstance(node, ast.If) and "__main__" in ast.unparse(node.test)
    ):
        return set()
    return {name for child in ast.iter_child_nodes(node) for name in _defines(child)}
