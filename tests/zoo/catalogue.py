"""What the zoo knows about each solver."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    name: str
    target: Callable  # a class or a function
    cause: str | None = None  # the cause id to be named first; None where no id fits
    bug: str = ""  # empty for a right solver
    kind: str = "svm"  # or "perceptron"


def wrong(cause, *targets, kind="svm"):
    """Entries for solvers that share a cause. Each one's docstring states its bug."""
    return [Entry(target.__name__, target, cause, target.__doc__, kind) for target in targets]
