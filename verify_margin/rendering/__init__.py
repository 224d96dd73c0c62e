"""A report or a scoreboard as text, Markdown, HTML, JSON, CSV, JUnit XML or a picture.

`outline` decides what a report says, as a `document` that the terminal, Markdown and HTML writers share.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from .. import files
from ..errors import InputError
from ..results import Scoreboard
from .document import Reportable
from .figures import case_svg, line_chart_svg, to_svg
from .json_file import load, schema, to_json
from .junit import to_junit
from .markdown import to_markdown
from .marks import FEEDBACK, is_marked, page_of, to_csv
from .page import to_html, to_notebook
from .terminal import print_report, to_text

__all__ = [
    "case_svg",
    "line_chart_svg",
    "load",
    "print_report",
    "require_savable",
    "save",
    "save_all",
    "schema",
    "to_csv",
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
    save_all(report, [path])


def save_all(report: Reportable, paths: Sequence[files.PathLike]) -> list[files.PathLike]:
    """Returns what was written. Marks get feedback pages, beside each page or else the first path."""
    for path in paths:
        files.write(path, _writer(path)(report).encode())
    if not (isinstance(report, Scoreboard) and is_marked(report)):
        return list(paths)
    linking = [path for path in paths if _writer(path) is to_html] or paths[:1]
    folders = list(dict.fromkeys(Path(path).parent for path in linking))
    for folder in folders:
        for one in report.reports:
            files.write(folder / page_of(one), to_html(one).encode())
    return [*paths, *(folder / FEEDBACK for folder in folders)]


def _writer(path: files.PathLike) -> Callable[[Reportable], str]:
    writers: dict[str, Callable[[Reportable], str]] = {
        ".html": to_html,
        ".md": to_markdown,
        ".json": to_json,
        ".xml": to_junit,
        ".csv": to_csv,
        ".txt": partial(to_text, verbose=True),
        ".svg": to_svg,
    }
    writer = writers.get(Path(path).suffix.lower())
    if writer is None:
        raise InputError(
            f"cannot tell the format of the report {path}; end it in one of {', '.join(writers)}"
        )
    return writer
