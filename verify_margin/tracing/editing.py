"""Small changes to one statement, and running the code as if one had been made. No file is written."""

import gc
import io
import linecache
import re
import sys
import time
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cache
from itertools import permutations
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

from . import recorder
from .recorder import Abandoned, is_users
from .trace import SourceLine

OPPOSITES = (
    "+:- *:/ +=:-= *=:/= <:> <=:>= ==:!= and:or &:| True:False "
    "any:all sum:mean min:max minimum:maximum argmin:argmax"
)
LIKELY = {a: b for pair in OPPOSITES.split() for a, b in permutations(pair.split(":"))} | {"not": "", "~": ""}
LESS_LIKELY = {
    "+": "*",
    "*": "**",
    "=": "+= -=",
    "+=": "*= =",
    "<": "<= >=",
    ">": ">= <=",
    "<=": "< >",
    ">=": "> <",
}
TWINS = [("i", "j"), ("1", "2"), ("L", "H"), ("low", "high"), ("min", "max")]
COPY = re.compile(r"self\.(\w+) = \1")  # a setting that is only stored
AGE = re.compile("_?(old|new|prev)_?")


class Edit(NamedTuple):
    """One physical line of a statement, before and after, without its indentation."""

    statement: SourceLine
    line: int
    old: str
    new: str
    likely: bool = True


def edits(statement: SourceLine, names: set[str]) -> Iterator[Edit]:
    """Each changes one operator, sign, comparison, number or name. `names` are those in use nearby."""
    lines, tokens = statement.code.splitlines(), list[tokenize.TokenInfo]()
    with suppress(tokenize.TokenError, SyntaxError):
        tokens.extend(tokenize.generate_tokens(io.StringIO(statement.code).readline))

    def edit(row: int, start: int, end: int, text: str, likely: bool = True) -> Edit:
        old, end = lines[row - 1], end + (not text and lines[row - 1][end:].startswith(" "))
        return Edit(
            statement, statement.line + row - 1, old.strip(), (old[:start] + text + old[end:]).strip(), likely
        )

    pairs = zip(["", *(each.string for each in tokens)], tokens, strict=False)
    for before, token in sorted(pairs, key=lambda pair: pair[1].string not in "<=>="):  # comparisons first
        for text, likely in {} if COPY.fullmatch(statement.code) else _meant(token, before, names).items():
            yield edit(*token.start, token.end[1], text, likely)
    for row, old in enumerate(lines, 1):
        if value := re.fullmatch(r"[^=#]* = ([^#]* [^#]*)", old):
            yield edit(
                row, *value.span(1), f"{'~' if re.search('[<>|&]', value[1]) else '-'}({value[1]})", False
            )
        for call in re.finditer(r"[\w.]*\b(sign|abs|round|int)(?=\()", old):
            yield edit(row, *call.span(), "")


def _meant(token: tokenize.TokenInfo, before: str, names: set[str]) -> dict[str, bool]:
    """What may have been meant in the place of a token, and whether that is a likely slip."""
    word, opens = token.string, before in ("=", "(", ",", "return", "else", "<", ">")
    found = {other: word + "=" == other for other in LESS_LIKELY.get(word, "").split()}
    if word in LIKELY:
        found["" if word == "-" and opens else LIKELY[word]] = True
    if token.type == tokenize.NUMBER and re.fullmatch(r"[0-3](\.[05]?)?", word):
        found |= {str(other): True for other in (1, 0, 2) if other != float(word)}
    if token.type == tokenize.NAME:
        twins = {new.join(word.rsplit(old, 1)) for pair in TWINS for old, new in permutations(pair)}
        ages = {name for name in names if AGE.sub("", name) == AGE.sub("", word)}
        found |= dict.fromkeys(sorted((twins | ages) & names - {word}), True)
        found |= {f"-{word}": before in ("=", "return", ",")} if opens else {}
    return found


_undo = ExitStack()


def put_in_force(edit: Edit | None, seconds: float, writes: int | None = None) -> None:
    """From now on this process runs the code with this edit alone, for so much processor time.

    A recording then ends after so many writes.
    """
    _undo.close()
    if writes:
        _undo.callback(setattr, recorder, "WRITES", recorder.WRITES)
        recorder.WRITES = (writes,)
    if edit:
        file = edit.statement.file
        lines = list(linecache.getlines(file))
        lines[edit.line - 1] = lines[edit.line - 1].replace(edit.old, edit.new, 1)
        _undo.callback(linecache.cache.__setitem__, file, linecache.cache[file])
        linecache.cache[file] = 0, None, lines, file
        try:
            with warnings.catch_warnings(action="ignore"):
                compiled = dict(_codes(compile("".join(lines), file, "exec", dont_inherit=True)))
        except SyntaxError:
            compiled, seconds = {}, 0
        for function in _functions(file):
            old = function.__code__
            if (
                new := compiled.get((old.co_qualname, old.co_firstlineno))
            ) and new.co_freevars == old.co_freevars:
                _undo.callback(setattr, function, "__code__", old)
                function.__code__ = new
    _limit(seconds)


def _codes(code: CodeType) -> Iterator[tuple[tuple[str, int], CodeType]]:
    yield (code.co_qualname, code.co_firstlineno), code
    for inner in code.co_consts:
        yield from _codes(inner) if isinstance(inner, CodeType) else ()


@cache
def _functions(file: str) -> list[FunctionType]:
    return [
        each for each in gc.get_objects() if type(each) is FunctionType and each.__code__.co_filename == file
    ]


def _limit(seconds: float) -> None:
    deadline, count, own = time.process_time() + seconds, 0, cache(is_users)

    def line(*_: object) -> Any:
        nonlocal count
        if count % 200 == 0 and time.process_time() >= deadline:
            raise Abandoned
        count += 1
        return line

    def call(frame: FrameType, *_: object) -> Any:
        file = frame.f_code.co_filename
        return line if own(file) and file != "<string>" else None  # that is a dataclass's code, maybe ours

    sys.settrace(call)
