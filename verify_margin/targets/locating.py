"""Where in the user's own code something went wrong."""

import ast
import linecache
import re
import sys
import sysconfig
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from msgspec import structs

from ..results import Location
from ..tracing import Abandoned

_NOT_THE_USERS = (
    sysconfig.get_path("stdlib"),
    str(Path(__file__).parents[1]),
    "<frozen",
    "<__array_function__",
)


def is_users(file: str) -> bool:
    in_library = not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts) or file.endswith(
        (".pyx", ".pxd")
    )
    return not (in_library or file.startswith(_NOT_THE_USERS))


def where(found: Location | None) -> str:
    """For a message: " at file:line", with the file named from the working folder if it lies there."""
    return f" at {shortened(found).file}:{found.line}" if found else ""


def mentioned_in(message: str) -> list[Location]:
    """The lines that `where` wrote into a message."""
    found = re.findall(r" at ((?:(?! at ).)+?\.(?:py|ipynb, cell \d+)):(\d+)", message)
    return [location(file, int(line), "") for file, line in found]


def shortened(found: Location) -> Location:
    file = Path(found.file)
    return (
        structs.replace(found, file=file.relative_to(Path.cwd()).as_posix())
        if file.is_relative_to(Path.cwd())
        else found
    )


def location(file: str, line: int, function: str) -> Location:
    return Location(file=file, line=line, function=function, code=linecache.getline(file, line).strip())


def of_error(error: BaseException) -> Location | None:
    """The last line of the user's that ran, and not the library's that raised."""
    if isinstance(error, SyntaxError) and error.filename and is_users(error.filename):
        return location(error.filename, error.lineno or 0, "<module>")
    return _first(_users(traceback.walk_tb(error.__traceback__))[::-1])


def of_frame(frame: FrameType) -> Location | None:
    """The line of the user's from which a running frame was reached."""
    return _first(_users(traceback.walk_stack(frame)))


def _first(own: list[tuple[FrameType, int]]) -> Location | None:
    return location(own[0][0].f_code.co_filename, own[0][1], own[0][0].f_code.co_name) if own else None


def lines_run(run: Callable[[], object], most: int) -> list[tuple[str, int]]:
    """The lines of the user's that a call runs. It is abandoned after so many."""
    lines, own = list[tuple[str, int]](), cache(is_users)

    def line(frame: FrameType, *_: object) -> Any:
        lines.append((frame.f_code.co_filename, frame.f_lineno))
        if len(lines) >= most:
            raise Abandoned
        return line

    sys.settrace(lambda frame, *_: line if own(frame.f_code.co_filename) else None)
    with suppress(BaseException):
        run()
    sys.settrace(None)
    return lines


def of_hang(thread: int) -> Location | None:
    """The innermost `while`, or else `for`, that a running thread never leaves in a tenth of a second."""
    stacks = []
    for _ in range(20):
        stacks.append(_users(traceback.walk_stack(sys._current_frames()[thread]))[::-1])
        time.sleep(0.005)
    steady = [level for level in zip(*stacks, strict=False) if len({frame for frame, _ in level}) == 1]
    for kind in (ast.While, ast.For, ast.stmt):
        for level in steady[::-1]:
            code, lines = level[0][0].f_code, [line for _, line in level]
            with suppress(SyntaxError):
                nodes = ast.walk(ast.parse("".join(linecache.getlines(code.co_filename))))
                around = [
                    n.lineno
                    for n in nodes
                    if isinstance(n, kind) and n.lineno <= min(lines) <= max(lines) <= (n.end_lineno or 0)
                ]
                if around:
                    return location(code.co_filename, max(around), code.co_name)
    return None


def _users(frames: Iterable[tuple[FrameType, int]]) -> list[tuple[FrameType, int]]:
    return [(frame, line) for frame, line in frames if line and is_users(frame.f_code.co_filename)]
