"""Writes every report in this folder. From the top of the checkout: python -m reports.regenerate"""

import os
import shutil
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import verify_margin as vm
from tests.zoo import WRONG
from tests.zoo_campaign import reports
from verify_margin import rendering
from verify_margin.checks.perceptron import novikoff_bound
from verify_margin.results import Scoreboard, overall

HERE = Path("reports")
LIBRARIES = [
    "sklearn.svm:SVC",
    "sklearn.svm:NuSVC",
    "sklearn.svm:LinearSVC",
    "sklearn.linear_model:SGDClassifier",
    "docs/examples/libsvm_adapter.py:libsvm",
    "docs/examples/libsvm_adapter.py:liblinear",
    "docs/examples/opencv_adapter.py:OpenCV",
]
MORE_LIBRARIES = [
    "Rscript docs/examples/r_adapter.R e1071",
    "Rscript docs/examples/r_adapter.R kernlab",
    "docs/examples/weka_adapter.py:Weka",
    "docs/examples/dlib_adapter.py:linear",
    "docs/examples/dlib_adapter.py:RadialBasis",
    "docs/examples/mlpack_adapter.py:linear_svm",
]


def scoreboard(name, targets):
    found = []
    for target in targets:
        start = time.perf_counter()
        found.append(vm.check_solver(**{"command" if " " in target else "target": target}, failures=None))
        found[-1].seconds = round(time.perf_counter() - start, 1)
    for suffix in ("md", "html"):
        board = Scoreboard(status=overall(report.status for report in found), reports=found)
        rendering.save(board, HERE / f"{name}.{suffix}")


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines) + "\n"


def write(name, *parts):
    (HERE / name).write_text("\n".join(parts), encoding="utf-8")


def detection_matrix():
    found = list(reports(WRONG, [0]).values())
    failed = [{check.name for check in report.checks if check.status == "fail"} for report in found]
    names = sorted(set().union(*failed), key=lambda name: (-sum(name in one for one in failed), name))
    rows = [
        [
            f"`{entry.name}`: {entry.bug}".replace("|", "\\|"),
            ", ".join(report.causes[:1]) or "unknown",
            *("✗" * (name in caught) for name in names),
        ]
        for entry, report, caught in zip(WRONG, found, failed, strict=True)
    ]
    totals = [f"**Caught, of {len(WRONG)}**", "", *(sum(name in one for one in failed) for name in names)]
    write(
        "detection-matrix.md",
        "# Which check catches which wrong solver\n",
        (
            "Each wrong solver in `tests/zoo`, under default settings and seed 0. ✗ marks a check that "
            "failed on at least"
        ),
        "one case. A row with no mark gave no answer on the cases that it failed.\n",
        table(["Solver and its bug", "First cause named", *names], [totals, *rows]),
    )


def two_clouds(rows, gap, seed):
    random = np.random.default_rng(seed)
    X, y = random.normal(size=(rows, 2)), np.resize([1.0, -1.0], rows)
    X[:, 0] = y * (np.abs(X[:, 0]) + gap)
    return vm.Problem(X @ [[0.8, 0.6], [-0.6, 0.8]] + [1, 0.5], y)


def separator(problem, solution):
    length = np.linalg.norm(solution.w)
    margin = (problem.y * (problem.X @ solution.w + solution.b)).min() / length
    return [
        f"{np.degrees(np.arctan2(*solution.w[::-1])):.2f}°",
        f"{solution.b / length:.4f}",
        f"{margin:.4f}",
    ]


def perceptron_against_svm():
    problem = two_clouds(60, 0.25, 0)
    orders = [problem.subset(np.random.default_rng(seed).permutation(60)) for seed in range(3)]
    runs = {f"perceptron, row order {index + 1}": vm.perceptron(order) for index, order in enumerate(orders)}
    runs |= {
        f"perceptron, random start {seed + 1}": vm.perceptron(problem, start="random", seed=seed)
        for seed in range(3)
    }
    runs |= {f"SVM, row order {index + 1}": vm.solve(order) for index, order in enumerate(orders)}

    thin = two_clouds(400, 0.02, 1)
    batches = {"stochastic": 1, "mini-batch of 20": 20, "batch": None}
    curves = {name: vm.perceptron(thin, batch_size=size).history for name, size in batches.items()}
    series = {name: (np.arange(1, len(run.loss)), run.loss[:-1]) for name, run in curves.items()}
    write(
        "perceptron-loss.svg",
        rendering.line_chart_svg(series, x_label="pass", y_label="loss", log_x=True, log_y=True),
    )

    bounds = []
    for gap in (1, 0.3, 0.1, 0.03, 0.01):
        narrowing = two_clouds(400, gap, 2)
        updates, bound = vm.perceptron(narrowing).history.updates, novikoff_bound(narrowing)
        bounds.append(
            [f"{vm.solve(narrowing).margin:.3f}", updates, f"{bound:,.0f}", f"{updates / bound:.1%}"]
        )
    write(
        "perceptron-against-svm.md",
        "# The perceptron against the SVM\n",
        "## Many separators, one optimum\n\nThe same 60 rows of two features each time.\n",
        table(
            ["Run", "Direction of w", "b/‖w‖", "Margin"],
            [[name, *separator(problem, run)] for name, run in runs.items()],
        ),
        (
            "## Stochastic, mini-batch and batch updates\n\n400 rows with a thin margin, a zero start "
            "and ρ = 1.\n"
        ),
        table(
            ["Updates by", "Passes", "Rows read", "Updates"],
            [[name, len(run.loss), f"{400 * len(run.loss):,}", run.updates] for name, run in curves.items()],
        ),
        "![The loss after each pass, up to the last, where it is 0](perceptron-loss.svg)\n",
        (
            "## Updates against Novikoff's bound\n\n400 rows, a zero start, one row at a time. R and γ "
            "are those of the rows (x, 1).\n"
        ),
        table(["SVM margin", "Updates", "(R/γ)²", "Share of the bound"], bounds),
    )


if __name__ == "__main__":
    scoreboard("our-solvers", ["smo", "perceptron"])
    scoreboard("libraries", LIBRARIES)
    has_weka = "weka" in os.environ.get("CLASSPATH", "")
    if has_weka and shutil.which("Rscript") and all(map(find_spec, ["dlib", "jpype", "mlpack"])):
        scoreboard("more-libraries", MORE_LIBRARIES)
    else:
        print("more-libraries is left as it is; docs/adapters.md says what it needs")
    failure = vm.check_solver("docs/examples/my_svm.py:SVM", failures=None)
    failure.save(HERE / "failure.svg")
    failure.save(HERE / "failure.md")
    perceptron_against_svm()
    detection_matrix()
