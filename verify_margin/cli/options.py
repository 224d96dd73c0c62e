"""Options that several commands share."""

import ast
from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Any], Any]


def _together(*options: Decorator) -> Decorator:
    def decorate[F: Callable[..., Any]](function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def pairs(
    convert: Callable[[str], Any],
) -> Callable[[click.Context, click.Parameter, tuple[str, ...]], dict[str, Any]]:
    """A callback that turns a repeated NAME=VALUE option into a dict."""

    def parse(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, Any]:
        found = {}
        for text in texts:
            name, equals, value = text.rpartition("=") if convert is float else text.partition("=")
            try:
                if not (name and equals):
                    raise ValueError
                found[name] = convert(value)
            except ValueError:
                raise click.BadParameter(f"{text!r} is not {parameter.metavar}") from None
        return found

    return parse


def literal(text: str) -> Any:
    """A Python literal, or else the text itself."""
    try:
        return (
            float(text)
            if text == "inf"
            else {"true": True, "false": False}.get(text)
            if text in ("true", "false")
            else ast.literal_eval(text)
        )
    except ValueError, SyntaxError:
        return text


def gamma(text: str) -> float | None:
    return None if text == "scale" else float(text)


output = _together(
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else."),
    click.option(
        "--verbose",
        "-v",
        is_flag=True,
        expose_value=False,
        callback=lambda context, _, value: context.meta.update(verbose=value),
        help="Print every table, where a failure is otherwise cut to one screen.",
    ),
    click.option(
        "--report",
        "reports",
        multiple=True,
        metavar="PATH",
        help="Write .html, .md, .json, .csv, .xml, .txt or .svg. Repeatable.",
    ),
)
tol = click.option(
    "--tol", type=float, help="The KKT residual allowed, in units of functional margin.  [default: 0.005]"
)
cost = click.option(
    "-C", "-c", "--C", "C", type=float, metavar="VALUE", help="The cost of a margin violation."
)
nu = click.option("--nu", type=float, help="The nu of a nu-SVC, a nu-SVR or a one-class SVM.")
epsilon = click.option("--epsilon", type=float, help="The half-width of a regression's tube; LIBSVM's -p.")
class_weight = click.option(
    "--class-weight",
    multiple=True,
    metavar="LABEL=WEIGHT",
    callback=pairs(float),
    help="Multiply one class's C. Repeatable.",
)
data = _together(
    click.option(
        "--label",
        metavar="COLUMN",
        help="The label column, or none.  [default: one named label, class, target or y, else the last]",
    ),
    click.option(
        "--features", multiple=True, metavar="COLUMNS", help="Use only these columns, as in a,b,4-7."
    ),
    click.option("--drop", multiple=True, metavar="COLUMNS", help="Leave these columns out."),
    click.option("--classes", metavar="A,B", help="Keep the rows of two classes."),
    click.option("--weight", metavar="COLUMN", help="A column of sample weights."),
    click.option("--header", metavar="yes|no|LINE", help="Whether, or on which line, the file has a header."),
    click.option("--delimiter", metavar="CHAR", help="What separates the columns."),
    click.option("--decimal", metavar="point|comma", help="The decimal mark."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--encoding", metavar="NAME", help="The text encoding."),
)
