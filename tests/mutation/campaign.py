"""Mutate right solvers, let an independent oracle label the mutants, and count what check_solver catches.

python -m tests.mutation [--group exact|textbook] [--base NAME] [--mutants N] [--seed S] [--jobs J]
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

from . import mutator, oracle
from .catalogue import BASES, MUTANTS

CACHE = Path(tempfile.gettempdir()) / f"verify-margin-mutant-labels-{oracle.VERSION}.json"
COLUMNS = [
    "wrong",
    "never run",
    "caught",
    "pass or approximate",
    "right line",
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


def check(name, source):
    """(the checker's status, the first line that it names)"""
    import verify_margin  # here, so that the oracle's labels need no working checker

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{name}.py"
        path.write_text(source, encoding="utf-8")
        try:
            report = verify_margin.check_solver(
                f"{path}:{BASES[name].target}", examples=60, timeout=2, envelope=False, failures=None
            )
        except verify_margin.InputError:
            return "refused", None
        except Exception as error:  # the checker's own bug is listed, and does not end the campaign
            return f"checker raised {error!r}", None
    locations = getattr(report, "locations", None)
    return report.status, locations[0].line if locations else None


def score(mutant, label, reason, status, line):
    """The columns that a mutant counts in, and what to list about it."""
    if label == "unclear":
        return ["unclear"], f"unclear, got {status}: {reason}"
    if label == "equivalent":
        note = None if status in ("pass", "approximate") else f"equivalent, got {status}"
        return ["equivalent"] + ["equivalent, failed"] * (status == "fail"), note
    never_runs = reason == oracle.NEVER_RUNS
    columns = ["wrong"] + ["never run"] * never_runs
    if status == "fail" or (status == "refused" and never_runs):
        note = None if line in (None, mutant.line) else f"caught, but line {line} was named"
        return [*columns, "caught"] + ["right line"] * (line == mutant.line), note
    return columns + ["pass or approximate"] * (
        status in ("pass", "approximate")
    ), f"wrong, got {status}: {reason}"


def campaign(bases, options, pool):
    unmutated = [mutator.Mutant(0, "unmutated", base.source) for base in bases]
    statuses = ["not run"] * len(bases)
    if not options.labels_only:
        results = pool.map(check, [base.name for base in bases], [base.source for base in bases])
        statuses = [status for status, _ in results]
    rows, notes, total = [], [], Counter()
    for base, original, base_status in zip(bases, unmutated, statuses, strict=True):
        print(f"{base.name}: {base_status}", file=sys.stderr)
        count = MUTANTS[base.group] if options.mutants is None else options.mutants
        mutants = mutator.sample(base.source, count, options.seed)
        (base_label, _), *verdicts = labels(base, [original, *mutants], pool)
        if base_label != "equivalent" or base_status not in ("pass", "approximate", "not run"):
            notes.append(f"- {base.name}, unmutated: {base_label}, got {base_status}")
        results = [("not run", None)] * len(mutants)
        if not options.labels_only:
            results = pool.map(check, [base.name] * len(mutants), [mutant.source for mutant in mutants])
        counts = Counter()
        for mutant, verdict, result in zip(mutants, verdicts, results, strict=True):
            columns, note = score(mutant, *verdict, *result)
            counts.update(columns)
            if note:
                notes.append(f"- {base.name}:{mutant.line}, {mutant.description}: {note}")
        rows.append([base.name, base_status, *(counts[column] for column in COLUMNS)])
        total += counts
    return [*rows, ["all", "", *(total[column] for column in COLUMNS)]], notes


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutation", description=__doc__.splitlines()[0])
    parser.add_argument("--group", choices=MUTANTS)
    parser.add_argument("--base", choices=BASES)
    parser.add_argument("--mutants", type=int, help=f"for each base; by default {MUTANTS}")
    parser.add_argument("--seed", type=int, default=0, help="chooses the mutants")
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
