"""The submissions in a folder, and the solver in each. Their code is read here, and never run."""

import ast
import os
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from ..files import existing
from ..results import Location
from . import loading, locating, names

OUR_FOLDERS = ("verify-margin-reports", "feedback", "failures")
LIKE_A_SOLVER = r"\w*(sv[mcr]|smo|supportvector|perceptron|pegasos)\w*"
NO_SOLVER = r"\w*(plot|predict|test|load|split|accuracy|score)\w*"
MAX_SOURCE = 100_000_000  # bytes; a notebook holds its pictures

Definition = ast.ClassDef | ast.FunctionDef


def submissions_in(folder: Path) -> tuple[list[Path], list[str]]:
    """Its source files and sub-folders, in order, and the names of its other files."""
    try:
        entries = sorted((one for one in folder.iterdir() if _is_work(one)), key=lambda one: one.name)
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}; check the path") from None
    entries = [one for one in entries if one.name not in OUR_FOLDERS or any(_sources(one))]
    found = [one for one in entries if one.is_dir() or loading.is_file(one.name)]
    if not found:
        raise InputError(f"{folder} holds no submission; put a .py, a .ipynb or a folder for each in it")
    return found, [one.name for one in entries if one not in found]


def solver_in(submission: Path, name: str | None = None) -> str:
    """The TARGET that is called `name`, or else the one that looks most like a solver."""
    files = list(_sources(submission)) if submission.is_dir() else [submission]
    if not files:
        raise InputError("it holds no .py or .ipynb file")
    defined: dict[str, Definition] = {}
    unread: list[str] = []
    for file in files:
        defined |= {f"{file}:{node.name}": node for node in _definitions(file, unread)}
    bases = {ast.unparse(base) for node in defined.values() for base in getattr(node, "bases", ())}
    ranks = {target: _rank(node, bases, name) for target, node in defined.items()}
    best = [target for target, rank in ranks.items() if rank and rank == max(ranks.values())]
    if unread and not (best and ranks[best[0]][0]):  # the solver may be in the part that cannot be read
        raise InputError(unread[0])
    if not best:
        raise InputError(f"it defines no {name or 'class with fit, and no function named as if it trained'}")
    if len(best) > 1:
        advice = "check the one that is meant by itself" if name else "pass --name, or check one by itself"
        raise InputError(f"it is not clear which is its solver: {' or '.join(best[:4])}; {advice}")
    return best[0]


def _rank(node: Definition, bases: set[str], name: str | None) -> tuple[bool, ...]:
    """Greater for a likelier solver, and empty for none. The first part is whether it plainly is one."""
    if name:
        return (True,) if node.name == name else ()
    called = bool(names.first([node.name], LIKE_A_SOLVER))
    if names.first([node.name], NO_SOLVER):
        return ()
    if isinstance(node, ast.FunctionDef):
        fits = bool(names.first([node.name], rf"({names.FIT.replace(' ', '|')})\w*"))
        trains = node.args.args and names.first([node.name], names.MAY_FIT)
        return (called or fits, False, fits, called) if trains else ()
    methods = [one.name for one in node.body if isinstance(one, ast.FunctionDef)]
    has_fit = bool(names.first(methods, f"{names.FIT} {names.MAY_FIT}") or (called and node.bases))
    if not has_fit or "transform" in methods:
        return ()
    return called or "predict" in methods, True, called, node.name not in bases, node.name.upper() == "SVM"


def _definitions(file: Path, unread: list[str]) -> list[Definition]:
    """Those at the top level. What keeps the file, or a cell, from being read is added to `unread`."""
    errors: list[Exception] = []
    try:
        statements = loading.statements_in(existing(file, limit=MAX_SOURCE), errors)
    except (SyntaxError, ValueError, LookupError, TypeError, RecursionError) as error:
        statements, errors = [], [error]
    unread += [_in_words(one, file) for one in errors]
    return [node for _, node in statements if isinstance(node, Definition)]


def _in_words(error: Exception, file: Path) -> str:
    if isinstance(error, SyntaxError):
        place = Location(file=error.filename or str(file), line=error.lineno or 1)
        return f"{type(error).__name__}: {error.msg}{locating.where(place)}"
    return str(error) if isinstance(error, InputError) else f"{file} cannot be read: {error!r}"


def _sources(folder: Path) -> Iterator[Path]:
    for parent, folders, inside in os.walk(folder):
        folders[:] = sorted(one for one in folders if _is_work(Path(parent, one)))
        paths = (Path(parent, one) for one in sorted(inside) if loading.is_file(one))
        yield from filter(_is_work, paths)


def _is_work(path: Path) -> bool:
    """Not something that an editor, an archiver or Python left behind."""
    litter = path.name.startswith(".") or path.name in ("__pycache__", "__MACOSX")
    return not (litter or os.path.exists(path / "pyvenv.cfg"))
