"""python -m benchmarks [GROUP...]: prints a Markdown table for each group."""

import os
import platform
import sys
import time

from . import checking, paths, scale, solvers
from .harness import table

GROUPS = {
    "solve": paths.solve_races,
    "text": paths.text_races,
    "free_text": paths.free_text_races,
    "smo": solvers.smo_races,
    "regression": solvers.regression_races,
    "one_class": solvers.one_class_races,
    "perceptron": solvers.perceptron_races,
    "estimators": solvers.estimator_races,
    "check_model": paths.model_races,
    "failing_model": paths.failing_model_races,
    "check_solver": paths.solver_check_races,
    "student": checking.student_races,
    "marking": checking.marking_races,
    "read": paths.reading_races,
    "scale": scale.scale_races,
    "commands": paths.command_races,
}

if unknown := set(sys.argv[1:]) - GROUPS.keys():
    sys.exit(f"there is no group {unknown.pop()!r}; choose from {', '.join(GROUPS)}")
print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
for name in sys.argv[1:] or GROUPS:
    print(f"\n### {name}\n")
    start = time.perf_counter()
    for line in table(GROUPS[name]()):
        print(line, flush=True)
    print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
