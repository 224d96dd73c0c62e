"""A report or a scoreboard as text, Markdown, HTML, JSON, JUnit XML or a picture.

`outline` decides what a report says, as a `document` that the terminal, Markdown and HTML writers share.
"""

from collections.abc import Callable
from pathlib import Path

from .. import files
from ..errors import InputError
from .document import Reportable
from .json_file import load, schema, to_json
from .terminal import print_report, to_text

__all__ = ["load", "print_report", "require_savable", "save", "schema", "to_json", "to_text"]

_WRITERS: dict[str, Callable[[Reportable], str]] = {".json": to_json, ".txt": to_text}


def require_savable(path: files.PathLike) -> None:
    """Refuse, before the work is done, a path that `save` would refuse after it."""
    _writer(path)
    files.require_writable(path)


def save(report: Reportable, path: files.PathLike) -> None:
    """Write the report atomically, in the format that the suffix names."""
    files.write(path, _writer(path)(report).encode())


def _writer(path: files.PathLike) -> Callable[[Reportable], str]:
    writer = _WRITERS.get(Path(path).suffix.lower())
    if writer is None:
        raise InputError(f"cannot tell the format of the report {path}; end it in {', '.join(_WRITERS)}")
    return writer
