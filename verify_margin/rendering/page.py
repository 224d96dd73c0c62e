"""A report as one HTML page that needs no network and no script."""

from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

from ..results import Findings, Scoreboard
from . import words
from .document import Reportable
from .figures import Figure, case_figures, residual_figures
from .marks import is_marked
from .outline import outline
from .scoreboard import document_of

if TYPE_CHECKING:
    from jinja2 import Template


def to_html(report: Reportable) -> str:
    members = report.reports if isinstance(report, Scoreboard) and not is_marked(report) else []
    return _template().render(
        document=document_of(report),
        figures={} if isinstance(report, Scoreboard) else _figures(report),
        members=[(outline(member), _figures(member)) for member in members],
    )


def to_notebook(report: Reportable) -> str:
    """The page in a frame, so that neither its styles nor the notebook's reach the other."""
    style = "width:100%;height:40rem;border:1px solid #8884;border-radius:8px;resize:vertical"
    page = escape(to_html(report))
    return f'<iframe sandbox title="verify-margin report" style="{style}" srcdoc="{page}"></iframe>'


def captioned(findings: Findings, text: str) -> str:
    """For a notebook: `text`, and the case's picture if it has one."""
    style = "max-width:30rem;margin:0;overflow-x:auto"
    pictures = (
        f'<figure style="{style}">{svg}<figcaption>{escape(caption)}</figcaption></figure>'
        for svg, caption in case_figures(findings)[:1]
    )
    return f'<pre style="white-space:pre-wrap">{escape(text)}</pre>{"".join(pictures)}'


def _figures(findings: Findings) -> dict[str, list[Figure]]:
    """By the id of the section that they belong in."""
    return {"case": case_figures(findings), "generated": residual_figures(findings)}


@cache
def _template() -> Template:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.tests["a"] = lambda block, kind: type(block).__name__ == kind
    return environment.get_template("page.html.jinja")


def _printable(value: Any) -> Any:
    return value if hasattr(value, "__html__") else words.printable(str(value))
