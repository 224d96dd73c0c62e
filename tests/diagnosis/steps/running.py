"""Run a solver, or an edited copy of it, under the tracer."""

import linecache
import random
from itertools import count
from pathlib import Path

import numpy as np

from verify_margin.diagnosis.steps import cases_to_watch, watch
from verify_margin.tracing import record

SOLVERS = Path(__file__).parent / "solvers"
CELLS = count(1)


def load(source, name):
    """A class, defined as a notebook would define it: its source is only in linecache."""
    file, names = f"notebook.ipynb:cell {next(CELLS)}", {}
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    exec(compile(source, file, "exec"), names)
    return names[name]


def fitted(solver, problem, seed=0):
    random.seed(seed)
    np.random.seed(seed)
    model = solver()
    with np.errstate(all="ignore"):
        model.fit(problem.X.copy(), problem.y.copy(), problem.C or 1.0)
        model.decision_function(problem.X[:3] + 0.37)
    return model


def trace(solver, problem, seed=0, finish=True):
    return record(lambda: fitted(solver, problem, seed), finish=finish)


def watch_all(solver, kind, seed=0, finish=True):
    """What each case shows, up to the first that has a wrong step."""
    found = []
    for problem in cases_to_watch(kind):
        found.append(watch(problem, trace(solver, problem, seed, finish), kind))
        if found[-1].wrong:
            break
    return found
