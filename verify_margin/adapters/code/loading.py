"""From `package.module:Name`, `path/file.py:Name` or `notebook.ipynb:Name` to the object."""

import ast
import importlib
import importlib.util
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from ...errors import InputError
from . import names
from .bytecode import globals_read

BUILT_IN = {"smo": "verify_margin.solvers:smo", "perceptron": "verify_margin.solvers:perceptron"}
FORMS = "smo, perceptron, package.module:Name, path/file.py:Name or notebook.ipynb:Name"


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


def load(target: str) -> Any:
    place, name = split(target)
    if is_file(place) and not Path(place).is_file():
        raise InputError(f"cannot load {target}: there is no file {place}; check the path")
    try:
        module = _from_file(Path(place).resolve(), name) if is_file(place) else importlib.import_module(place)
    except (Exception, SystemExit) as error:
        fix = "install it or check the name" if isinstance(error, ImportError) else "fix that first"
        raise InputError(f"cannot load {target}: {type(error).__name__}: {error}; {fix}") from None
    found = _solvers_in(module)
    if not name and len(found) == 1:
        name = found[0]
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        known = f"one of {', '.join(found[:8])}" if found else "a class with fit, or a function fit(X, y)"
        problem = f"{place} has no {name!r}" if name else f"which solver in {place} is meant is not clear"
        raise InputError(f"{problem}; write {place}:Name, where Name is {known}") from None


def _solvers_in(module: ModuleType) -> list[str]:
    return [
        name
        for name, value in vars(module).items()
        if getattr(value, "__module__", None) == module.__name__
        and (names.first(dir(value), names.FIT) if isinstance(value, type) else name in names.FIT)
    ]


def _from_file(path: Path, name: str) -> ModuleType:
    root = path.parent
    while (root / "__init__.py").exists() and root.name.isidentifier() and root != root.parent:
        root = root.parent
    sys.path[:0] = [str(path.parent), str(root)]
    package = ".".join(path.parent.relative_to(root).parts)
    stem = path.stem.replace(".", "_")
    full_name = f"{package}.{stem}" if package else stem
    module = ModuleType(f"{full_name}_" if full_name in sys.modules else full_name)
    module.__file__, module.__package__ = str(path), package
    sys.modules[module.__name__] = module
    if path.suffix == ".ipynb":
        _run_definitions(list(_notebook_statements(path)), module, name)
        return module
    tree = ast.parse(path.read_bytes(), str(path))
    try:
        exec(compile(tree, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit):  # a script whose demonstration needs its author's files, say
        _run_definitions(tree.body, module, name)
    return module


def _notebook_statements(path: Path) -> Iterator[ast.stmt]:
    for cell in json.loads(path.read_bytes())["cells"]:
        if cell["cell_type"] != "code":
            continue
        lines = "".join(cell["source"]).splitlines()
        without_magics = ["" if line.lstrip().startswith(("%", "!")) else line for line in lines]
        for source in (lines, without_magics):
            with suppress(SyntaxError):
                yield from ast.parse("\n".join(source)).body
                break


def _run_definitions(statements: list[ast.stmt], module: ModuleType, name: str) -> None:
    """Run the imports, the definitions, and only those other statements that the target depends on."""
    codes = [
        compile(ast.Module([node], []), str(module.__file__), "exec", dont_inherit=True)
        for node in statements
    ]
    wanted = {name.partition(".")[0]} if name else {s.name for s in statements if isinstance(s, ast.ClassDef)}
    needed: set[int] = set()
    while more := {i for i, node in enumerate(statements) if i not in needed and wanted & _defines(node)}:
        needed |= more
        wanted |= {used for index in more for used in globals_read(codes[index])}
    for index, (node, code) in enumerate(zip(statements, codes, strict=True)):
        if index in needed:
            exec(code, vars(module))
        elif isinstance(
            node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
        ) or "sys.path" in ast.unparse(node):
            with suppress(Exception):
                exec(code, vars(module))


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
