"""Races for `solve`, the checks, the reader and the command line."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import cvxpy as cp
import numpy as np
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import make_circles, make_moons
from sklearn.svm import SVC, LinearSVC

import verify_margin as vm
from verify_margin import estimators
from verify_margin.formats.data import read_data

from .data import TEN_CLASSES, clusters, documents, flights, loans, mnist, noisy_plane, separable, table
from .harness import Race
from .solvers import not_optimal

EXAMPLES = 1000


def plain_primal(X: Any, y: Any, C: float | None) -> vm.Solution:
    w, b = cp.Variable(X.shape[1]), cp.Variable()
    margins = cp.multiply(y, X @ w + b)
    loss, constraints = (0, [margins >= 1]) if C is None else (C * cp.sum(cp.pos(1 - margins)), [])
    cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + loss), constraints).solve(solver=cp.CLARABEL)
    return vm.Solution(w.value, b.value)


def plain_dual(gram: Any, y: Any, C: float) -> vm.Solution:
    alpha = cp.Variable(len(y))
    objective = cp.sum(alpha) - cp.quad_form(alpha, cp.psd_wrap(gram * np.outer(y, y))) / 2
    balance = y @ alpha == 0
    cp.Problem(cp.Maximize(objective), [alpha >= 0, alpha <= C, balance]).solve(solver=cp.CLARABEL)
    return vm.Solution(None, balance.dual_value, alpha.value)


def plain_cvxpy(problem: vm.Problem) -> vm.Solution:
    if problem.is_linear:
        return plain_primal(problem.X, problem.y, problem.C)
    return plain_dual(problem.gram(), problem.y, problem.C or np.inf)


def not_proved(problem: vm.Problem, answer: vm.Solution) -> str:
    if isinstance(answer, vm.Optimum):
        answer.certificate.verify()
        return "" if answer.width <= 1e-7 else f"a bound {answer.width:.1e} wide"
    return not_optimal(problem, answer)


def solve_races() -> Iterator[Race]:
    caravan = partial(table, "ISLR", "Caravan", "Purchase", "Yes", 5_822)
    for name, load, options, raced in [
        ("hard, 30 × 3", partial(separable, 30, 3), {}, True),
        ("hard, 100,000 × 50", partial(separable, 100_000, 50), {}, True),
        ("hard, 1,000,000 × 20 (160 MB)", partial(separable, 1_000_000, 20), {}, False),
        ("soft, 1,000,000 × 20 (160 MB)", partial(noisy_plane, 1_000_000, 20), {"C": 1}, False),
        ("soft, 10,000 × 50", partial(clusters, 10_000, 50), {"C": 1}, True),
        ("soft, Caravan 5,822 × 85", caravan, {"C": 1}, True),
        ("soft, sparse 2,000 × 20,000", partial(documents, 2_000, 20_000), {"C": 1}, True),
        ("RBF, 2,000 × 20", partial(clusters, 2_000, 20), {"C": 1, "kernel": "rbf"}, True),
        (
            "RBF, diamonds 2,000 × 7",
            partial(table, "ggplot2", "diamonds", "cut", "Ideal", 2_000),
            {"C": 10, "kernel": "rbf"},
            True,
        ),
        ("RBF, MNIST 5,000 × 784", mnist, {"C": 1, "kernel": "rbf"}, False),
        ("soft, loans 9,857 × 17, held out", partial(loans, 9_857), {"C": 1}, True),
        ("soft, flights 50,000 × 14, held out", partial(flights, 50_000), {"C": 1}, True),
        ("RBF, loans 1,500 × 17, held out", partial(loans, 1_500), {"C": 1, "kernel": "rbf"}, True),
    ]:
        problem = vm.Problem(*load(), **options)
        peers = {"CVXPY": partial(plain_cvxpy, problem)} if raced else {}
        yield Race(name, {"solve": partial(vm.solve, problem), **peers}, partial(not_proved, problem))
    for name, (X, y) in [
        ("3,000 × 2", noisy_plane(3_000, 2)),
        ("moons 3,000 × 2", make_moons(3_000, noise=0.3, random_state=0)),
        ("circles 3,000 × 2, held out", make_circles(3_000, noise=0.1, random_state=0)),
    ]:
        runners = {"solve": partial(gives_up, vm.Problem(X, y, kernel="rbf"))}
        yield Race(
            f"hard RBF on noise, to giving up, {name}", runners, lambda gave_up: "" if gave_up else "solved"
        )


def gives_up(problem: vm.Problem) -> bool:
    try:
        vm.solve(problem)
    except vm.UndecidedError:
        return True
    return False


def not_passed(answer: Any) -> str:
    return answer.summary if isinstance(answer, vm.Report) and not answer.passed else ""


def model_races() -> Iterator[Race]:
    for name, (X, y) in [
        ("RBF, 20,000 × 50", clusters(20_000, 50)),
        ("RBF, diamonds 20,000 × 7", table("ggplot2", "diamonds", "cut", "Ideal", 20_000)),
        ("RBF, MNIST 5,000 × 784", mnist()),
        ("RBF, flights 20,000 × 14, held out", flights(20_000)),
        ("RBF, 300 × 10", clusters(300, 10)),
    ]:
        model = SVC(cache_size=2048).fit(X, y)
        runners = {
            "check_model": partial(vm.check_model, model, X, y),
            "decision_function": partial(model.decision_function, X),
        }
        yield Race(name, runners, not_passed)


def not_explained(report: vm.Report) -> str:
    return "" if report.passed or (report.causes and report.impact) else "no cause or no impact"


def failing_model_races() -> Iterator[Race]:
    """A model that was trained too loosely, with its cause and its impact, against one that passes."""
    for name, load in TEN_CLASSES.items():
        X, y = load()
        models = {"failing": SVC(tol=0.2).fit(X, y), "passing": SVC().fit(X, y)}
        runners = {status: partial(vm.check_model, model, X, y) for status, model in models.items()}
        if [run().status for run in runners.values()] != ["fail", "pass"]:
            raise SystemExit(f"the models on {name} are not one that fails and one that passes")
        yield Race(f"ten classes, {name}", runners, not_explained)


def handwritten_loop(cases: int) -> None:
    """What one would write without this package: SVC against the CVXPY primal and dual."""

    @seed(0)
    @settings(max_examples=cases, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(arrays(float, st.tuples(st.integers(2, 40), st.integers(1, 8)), elements=st.integers(-4, 4)))
    def optimal(X: Any) -> None:
        y = np.resize([1.0, -1.0], len(X))
        model, primal, dual = (
            SVC(kernel="linear").fit(X, y),
            plain_primal(X, y, 1.0),
            plain_dual(X @ X.T, y, 1.0),
        )
        assert np.allclose(primal.w, X.T @ (dual.alpha * y), atol=0.05)
        assert np.allclose(primal.w, model.coef_, atol=0.05)

    optimal()


def solver_check_races() -> Iterator[Race]:
    """Ours also starts a worker, infers the mapping, and runs the fixed cases and the relations."""
    ours = partial(vm.check_solver, SVC, examples=EXAMPLES, envelope=False)
    cases = len(ours().trials)
    yield Race(
        f"SVC, {cases:,} cases",
        {"check_solver": ours, "Hypothesis and CVXPY": partial(handwritten_loop, cases)},
        not_passed,
        traced=False,
        is_long=True,
    )


def reading_races() -> Iterator[Race]:
    with tempfile.TemporaryDirectory() as folder:
        for rows, features, digits in [
            (1_000_000, 20, "%.17g"),
            (1_000_000, 20, "%.4f"),
            (100, 20_000, "%.6g"),
        ]:
            path = Path(folder, "data.csv")
            np.savetxt(path, np.column_stack(noisy_plane(rows, features)), digits, ",")
            expected = np.loadtxt(path, delimiter=",")[:, :-1]
            yield Race(
                f"CSV {rows:,} × {features:,}, `{digits}`",
                {
                    "read_data": lambda path=path: read_data(path).X,
                    "loadtxt": lambda path=path: np.loadtxt(path, delimiter=",")[:, :-1],
                },
                lambda X, expected=expected: "" if np.array_equal(X, expected) else "other numbers",
                traced=False,
            )


def command_races() -> Iterator[Race]:
    with tempfile.TemporaryDirectory() as folder:

        def run(*arguments: str, cold: bool = False) -> int:
            cache = {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)} if cold else {}
            return subprocess.run(
                [sys.executable, *arguments], cwd=folder, env=os.environ | cache, capture_output=True
            ).returncode

        for name, data in [
            ("small", separable(100, 4)),
            ("large", separable(100_000, 50)),
            ("mnist", mnist()),
        ]:
            np.savetxt(Path(folder, f"{name}.csv"), np.column_stack(data), "%.8g", ",")
        commands = {"`import verify_margin`": partial(run, "-c", "import verify_margin")}
        for line in [
            "--help",
            "check-solver sklearn.svm:SVC",
            "check-solver smo",
            "solve small.csv --certificate proof.json",
            "check-certificate proof.json",
            "solve large.csv",
            "solve mnist.csv -C 1 --kernel rbf",
        ]:
            commands[f"`{line}`"] = partial(run, "-m", "verify_margin", *line.split())
        commands["`check-solver smo`, compiling first"] = partial(commands["`check-solver smo`"], cold=True)
        for name, command in commands.items():
            yield Race(
                name, {"ours": command}, lambda code: f"exit code {code}" if code else "", traced=False
            )


def _text_flaw(problem: vm.Problem, answer: Any) -> str:
    if isinstance(answer, vm.Report):
        return not_passed(answer)
    trained = isinstance(answer, LinearSVC)
    return not_proved(problem, vm.Solution(answer.coef_, answer.intercept_) if trained else answer)


def free_text_races() -> Iterator[Race]:
    """CVXPY's time grows too fast for more rows. The model is an `SVC`, which has its α."""
    for name, data in [
        ("2,000 × 50,000", documents(2_000, 50_000)),
        ("3,000 × 200,000, held out", documents(3_000, 200_000, 1)),
    ]:
        problem, model = vm.Problem(*data, 1.0), estimators.SVC(kernel="linear").fit(*data)
        for verb, ours in [
            ("solve", partial(vm.solve, problem)),
            ("check_model", partial(vm.check_model, model, *data)),
        ]:
            runners = {"ours": ours, "CVXPY": partial(plain_cvxpy, problem)}
            yield Race(f"`{verb}`, {name}", runners, partial(_text_flaw, problem))


def text_races() -> Iterator[Race]:
    for rows, loss in product((2_000, 20_000, 100_000), ("hinge", "squared_hinge")):
        yield from _text_races(f"{rows:,} × 50,000, {loss.replace('_', ' ')}", documents(rows, 50_000), loss)
    yield from _text_races("40,000 × 200,000, hinge, held out", documents(40_000, 200_000, 1), "hinge")


def _text_races(name: str, data: Any, loss: str) -> Iterator[Race]:
    problem = vm.Problem(*data, 1.0, loss=loss, intercept="penalised")

    def train() -> LinearSVC:
        return LinearSVC(dual=True, tol=1e-6, loss=loss, max_iter=100_000, random_state=0).fit(*data)

    flaw = partial(_text_flaw, problem)
    yield Race(f"`solve`, {name}", {"ours": partial(vm.solve, problem), "LinearSVC": train}, flaw)
    yield Race(
        f"`check_model`, {name}", {"ours": partial(vm.check_model, train(), *data), "training": train}, flaw
    )
