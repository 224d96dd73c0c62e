"""A report or a scoreboard as text, Markdown, HTML, JSON, JUnit XML or a picture.

`outline` decides what a report says, as a `document` that the terminal, Markdown and HTML writers share.
"""

from collections.abc import Callable
from pathlib import Path

from .. import files
from ..errors import InputError
from .document import Reportable
from .figures import case_svg, line_chart_svg, to_svg
from .json_file import load, schema, to_json
from .junit import to_junit
from .markdown import to_markdown
from .page import to_html, to_notebook
from .terminal import print_report, to_text

__all__ = [
    "case_svg",
    "line_chart_svg",
    "load",
    "print_report",
    "require_savable",
    "save",
    "schema",
    "to_html",
    "to_json",
    "to_junit",
    "to_markdown",
    "to_notebook",
    "to_svg",
    "to_text",
]


def require_savable(path: files.PathLike) -> None:
    """Refuse, before the work is done, a path that `save` would refuse after it."""
    _writer(path)
    files.require_writable(path)


def save(report: Reportable, path: files.PathLike) -> None:
    """Write the report atomically, in the format that the suffix names."""
    files.write(path, _writer(path)(report).encode())


def _writer(path: files.PathLike) -> Callable[[Reportable], str]:
    writers = {
        ".html": to_html,
        ".md": to_markdown,
        ".json": to_json,
        ".xml": to_junit,
        ".txt": to_text,
        ".svg": to_svg,
    }
    writer = writers.get(Path(path).suffix.lower())
    if writer is None:
        raise InputError(
            f"cannot tell the format of the report {path}; end it in one of {', '.join(writers)}"
        )
    return writer
