"""Progress, output, errors and exit codes, the same for every command."""

import io
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from .. import progress
from ..errors import InputError, UndecidedError
from ..portable import command_line

if TYPE_CHECKING:
    from ..results import Findings, Scoreboard

EXIT_CODES = {"pass": 0, "fail": 1, "error": 2, "inconclusive": 3, "approximate": 4}


class Commands(click.Group):
    """Bad input gets one line and exit code 2. Under --json it also gets a JSON object."""

    def main(self, args: Sequence[str] | None = None, *rest: Any, **options: Any) -> NoReturn:
        arguments = list(sys.argv[1:] if args is None else args)
        options["standalone_mode"] = False
        if isinstance(sys.stdout, io.TextIOWrapper):  # a path may hold what the console cannot show
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            sys.exit(super().main(arguments, *rest, **options))
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            sys.exit(2)
        except click.ClickException as error:
            _leave("error", f"{error.format_message()} (see --help)", arguments)
        except InputError as error:
            _leave("error", str(error), arguments)
        except UndecidedError as error:
            _leave("inconclusive", str(error), arguments)
        except MemoryError:
            _leave("error", "out of memory; use fewer rows", arguments)
        except click.Abort:
            sys.exit(128 + signal.SIGINT)
        except Exception:  # exit code 1 would read as a verdict
            sys.excepthook(*sys.exc_info())
            _leave("error", "this is a fault in verify-margin itself; please report it", arguments)


def _leave(status: str, message: str, arguments: list[str]) -> NoReturn:
    import json

    line = "".join(
        char if char.isprintable() else " " if char.isspace() else ascii(char)[1:-1] for char in message
    )
    click.echo(f"{status.capitalize()}: {line}", err=True)
    if "--json" in arguments:
        click.echo(json.dumps({"status": status, "causes": [], "error": message}))
    sys.exit(EXIT_CODES[status])


def finish(
    work: Callable[[], Findings | Scoreboard],
    as_json: bool,
    reports: Sequence[str | Path],
    inputs: Sequence[str | None] = (),
) -> int:
    """Refuse bad report paths, work with progress shown, print and write. Returns the exit code."""
    from .. import rendering
    from ..results import Findings

    for path in reports:
        rendering.require_savable(path)
        refuse_overwriting(path, inputs)
    with _progress_shown(), redirect_stdout(sys.stderr):
        report = work()
    if isinstance(report, Findings) and not report.command:
        report.command = command_line(["verify-margin", *sys.argv[1:]])
    if as_json:
        sys.stdout.buffer.write(rendering.to_json(report).encode())
    else:
        page = next((str(path) for path in reports if Path(path).suffix.lower() == ".html"), None)
        details = f"{page}, or add --verbose" if page else "add --verbose, or --report FILE.html"
        rendering.print_report(report, verbose=click.get_current_context().meta["verbose"], details=details)
    written = rendering.save_all(report, reports)
    if written and not as_json:
        click.echo(f"Wrote {', '.join(map(click.format_filename, written))}")
    return EXIT_CODES[report.status]


def refuse_overwriting(path: str | Path, inputs: Sequence[str | None]) -> None:
    if os.path.exists(path) and any(
        given and os.path.exists(given) and os.path.samefile(path, given) for given in inputs
    ):
        raise InputError(f"{path} is also an input and would be lost; choose another path")


@contextmanager
def _progress_shown() -> Iterator[None]:
    """On standard error: one line that is rewritten on a terminal, and a line every few seconds elsewhere."""
    live = sys.stderr.isatty()
    interval = 0.1 if live else 5.0
    due, counted = time.monotonic() + (0.3 if live else 2.0), 0.0

    def show(task: str, done: int, total: int | None) -> None:
        nonlocal due, counted
        if total and not done:
            return  # many quick tasks never get further
        now = time.monotonic()
        counted = now if total else counted
        if now >= due and (total or now > counted + 1):  # the steps within a counted task are noise
            due = now + interval
            text = f"{task}: {done:,} of {total:,}" if total else f"{task}: step {done:,}" if done else task
            click.echo(f"\r{text[:70]:<70}" if live else text, err=True, nl=not live)

    try:
        with progress.sent_to(show):
            yield
    finally:
        if live:
            click.echo(f"\r{'':<70}\r", err=True, nl=False)
