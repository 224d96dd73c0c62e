"""Mutate right solvers, let an independent oracle label the mutants, and count what check_solver catches.

python -m tests.mutation [--group exact|textbook|other] [--base NAME] [--mutants N] [--seed S] [--jobs J]
"""

import argparse
import hashlib
import json
import multiprocessing
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest.mock import patch

from . import mutator, oracle
from .catalogue import BASES, MUTANTS

CACHE = Path(tempfile.gettempdir()) / f"verify-margin-mutant-labels-{oracle.VERSION}.json"
COLUMNS = [
    "wrong",
    "never run",
    "refused",
    "pass or approximate",
    "failed",
    "right line",
    "another line",
    "no line",
    "equivalent",
    "equivalent, failed",
    "unclear",
]


def labels(base, mutants, pool):
    """The oracle's (label, reason) for each mutant, kept from run to run."""
    known = json.loads(CACHE.read_text()) if CACHE.exists() else {}
    keys = [hashlib.sha256(mutant.source.encode()).hexdigest() for mutant in mutants]
    tasks = {
        key: pool.submit(oracle.label, base.name, mutant.source)
        for key, mutant in zip(keys, mutants, strict=True)
        if key not in known
    }
    if tasks:
        known |= {key: task.result() for key, task in tasks.items()}
        CACHE.write_text(json.dumps(known))
    return [known[key] for key in keys]


def check(name, source, examples=60, patience=1, seed=0):
    """(the checker's status, the first line that it names)"""
    import verify_margin  # here, so that the oracle's labels need no working checker
    from verify_margin.suite import repairing

    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(repairing, "SECONDS", repairing.SECONDS * patience),
        patch(
            "verify_margin.suite.campaign.shrink", lambda first, *_: first.typical[0]
        ),  # it only costs time
    ):
        path = Path(folder) / f"{name}.py"
        path.write_text(source, encoding="utf-8")
        options = {
            "examples": examples,
            "seed": seed,
            "timeout": 2 * patience,
            "envelope": False,
            "failures": None,
        }
        try:
            report = verify_margin.check_solver(f"{path}:{BASES[name].target}", **options)
        except verify_margin.InputError:
            return "refused", None
        except Exception as error:  # the checker's own bug is listed, and does not end the campaign
            return f"checker raised {error!r}", None
    return report.status, report.locations[0].line if report.locations else None


def not_run(*_):
    return "not run", None


def score(mutant, label, reason, status, line):
    """The columns that a mutant counts in, and what to list about it."""
    if label == "unclear":
        return ["unclear"], f"unclear, got {status}: {reason}"
    if label == "equivalent":
        note = None if status in ("pass", "approximate") else f"equivalent, got {status}"
        return ["equivalent"] + ["equivalent, failed"] * (status == "fail"), note
    never_runs = reason == oracle.NEVER_RUNS
    columns = ["wrong"] + ["never run"] * never_runs
    if status == "fail":
        named = "right line" if line == mutant.line else "another line" if line else "no line"
        return [*columns, "failed", named], None if line == mutant.line else f"failed, with line {line}"
    columns += ["pass or approximate"] * (status in ("pass", "approximate")) + ["refused"] * (
        status == "refused"
    )
    return columns, None if never_runs and status == "refused" else f"wrong, got {status}: {reason}"


def campaign(bases, options, pool):
    rows, notes, total, effort = [], [], Counter(), (options.examples, options.patience)
    run = not_run if options.labels_only else check
    for base in bases:
        seeds = [pool.submit(run, base.name, base.source, *effort, k) for k in range(options.seeds)]
        statuses = Counter(task.result()[0] for task in seeds)
        count = MUTANTS[base.group] if options.mutants is None else options.mutants
        mutants = mutator.sample(base.source, count, options.seed)
        (base_label, _), *verdicts = labels(base, [mutator.Mutant(0, "", base.source), *mutants], pool)
        notes += [f"- {base.name}, unmutated: {base_label}"] * (base_label != "equivalent")
        tasks = [pool.submit(run, base.name, mutant.source, *effort) for mutant in mutants]
        counts = Counter()
        for mutant, verdict, task in zip(mutants, verdicts, tasks, strict=True):
            columns, note = score(mutant, *verdict, *task.result())
            counts.update(columns)
            where = f"{base.name}:{mutant.line}, {mutant.description}"
            print(where, columns, *task.result(), file=sys.stderr, flush=True)
            notes += [f"- {where}: {note}"] * bool(note)
        unmutated = ", ".join(f"{status} {times}" for status, times in statuses.items())
        print(f"{base.name}: {unmutated}", file=sys.stderr)
        rows.append([base.name, unmutated, *(counts[column] for column in COLUMNS)])
        total += counts
    return [*rows, ["all", "", *(total[column] for column in COLUMNS)]], notes


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutation", description=__doc__.splitlines()[0])
    parser.add_argument("--group", choices=MUTANTS)
    parser.add_argument("--base", choices=BASES)
    parser.add_argument("--mutants", type=int, help=f"for each base; by default {MUTANTS}")
    parser.add_argument("--seed", type=int, default=0, help="chooses the mutants")
    parser.add_argument("--examples", type=int, default=60, help="generated cases for each check")
    parser.add_argument("--seeds", type=int, default=1, help="on which each unmutated base is checked")
    parser.add_argument("--patience", type=float, default=1, help="scales the time limits, on a busy machine")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--labels-only", action="store_true", help="list the oracle's labels; run no checker")
    options = parser.parse_args()
    bases = [b for b in BASES.values() if options.group in (None, b.group) and options.base in (None, b.name)]
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
        rows, notes = campaign(bases, options, pool)
    header = ["base", "unmutated", *COLUMNS]
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(str, row)), "|")
    print("", *notes, sep="\n")
