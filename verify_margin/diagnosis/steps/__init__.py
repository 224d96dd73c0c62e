"""What a solver's steps show: its method, the first step that broke the mathematics, and its line."""

import numpy as np

from ...problem import Problem
from ...tracing import SourceLine, Trace
from .cases import cases_to_watch, inside_the_margin, is_telling
from .descent import watch_descent
from .flow import Flow
from .locating import locate
from .smo import watch_smo
from .watched import GLARING, Learner, Violation, Watched, WrongStep, all_right

__all__ = [
    "GLARING",
    "SourceLine",
    "Violation",
    "Watched",
    "WrongStep",
    "all_right",
    "cases_to_watch",
    "inside_the_margin",
    "is_telling",
    "locate",
    "watch",
]


def watch(problem: Problem, trace: Trace, kind: Learner) -> Watched:
    """Check each step of a run on `problem` against the method that the steps themselves show."""
    flow = Flow(trace)
    with np.errstate(all="ignore"):  # a wrong solver may overflow
        smo = watch_smo(problem, flow) if kind == "svm" else None
        return smo or watch_descent(problem, flow, kind) or Watched(None)
