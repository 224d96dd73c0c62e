"""Stored cases, whose verdicts are computed and model-labelled, and small tools that tests share."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

import verify_margin as vm

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
EXAMPLES = ROOT / "docs" / "examples"


def lines(name):
    return [json.loads(line) for line in (DATA / name).read_text().splitlines()]


def problem_of(positive, negative, **options):
    return vm.Problem([*positive, *negative], [1] * len(positive) + [-1] * len(negative), **options)


def clouds(rows=40, features=3, *, apart=1.0, seed=0):
    random = np.random.default_rng(seed)
    y = np.resize([1.0, -1.0, -1.0], rows)
    return random.normal(size=(rows, features)) + apart * y[:, None] / features**0.5 + 0.5, y


def answer_of(svc, n_rows):
    alpha = np.zeros(n_rows)
    alpha[svc.support_] = np.abs(svc.dual_coef_[0])
    return vm.Solution(svc.coef_ if svc.kernel == "linear" else None, svc.intercept_, alpha)


def statuses(report):
    return {check.name: check.status for check in report.checks}


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )
