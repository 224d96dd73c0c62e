"""Races for SMO and the perceptron, with each peer at its best settings.

Inputs that are "held out" played no part in tuning.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn import linear_model, svm

from verify_margin import OneClassProblem, Problem, RegressionProblem, Solution, check_model, perceptron, smo
from verify_margin.arrays import dense, is_sparse
from verify_margin.checks import examine
from verify_margin.estimators import SVC
from verify_margin.problem import AnyProblem

from .data import (
    TEN_CLASSES,
    Data,
    amounts,
    clusters,
    documents,
    flights,
    mnist,
    noisy_plane,
    shifted_digits,
    table,
    waves,
)
from .harness import Race

TOL = 1e-3
CACHE_MB = 2048
EPOCHS = 10

SMO_DATA: dict[str, Callable[[], Data]] = {
    "MNIST 5,000 × 784": mnist,
    "diamonds 20,000 × 7": partial(table, "ggplot2", "diamonds", "cut", "Ideal", 20_000),
    "clusters 10,000 × 20": partial(clusters, 10_000, 20),
    "noisy plane 20,000 × 50": partial(noisy_plane, 20_000, 50),
    "sparse documents 5,000 × 50,000": partial(documents, 5_000, 50_000),
    "shifted digits 8,985 × 64, held out": shifted_digits,
    "Caravan 5,822 × 85, held out": partial(table, "ISLR", "Caravan", "Purchase", "Yes", 5_822),
    "CPS wages 15,000 × 3, held out": partial(table, "AER", "CPS1988", "parttime", "yes", 15_000),
    "clusters 8,000 × 100, held out": partial(clusters, 8_000, 100, seed=1),
}
REGRESSION_DATA: dict[str, Callable[[], Data]] = {
    "diamond prices 10,000 × 6": partial(amounts, "ggplot2", "diamonds", "price", 10_000),
    "Friedman 8,000 × 20": partial(waves, 8_000, 20),
    "CPS wages 8,000 × 2, held out": partial(amounts, "AER", "CPS1988", "wage", 8_000),
    "loan rates 8,000 × 16, held out": partial(amounts, "modeldata", "lending_club", "int_rate", 8_000),
}
ONE_CLASS_DATA: dict[str, Callable[[], Data]] = {
    "MNIST 5,000 × 784": mnist,
    "clusters 10,000 × 20": partial(clusters, 10_000, 20),
    "shifted digits 8,985 × 64, held out": shifted_digits,
    "flights 15,000 × 14, held out": partial(flights, 15_000),
}
TWO_CLASSES = ["MNIST 5,000 × 784", "clusters 10,000 × 20", "CPS wages 15,000 × 3, held out"]
PERCEPTRON_DATA: dict[str, Callable[[], Data]] = {
    "noisy plane 200,000 × 50": partial(noisy_plane, 200_000, 50),
    "clusters 200,000 × 50": partial(clusters, 200_000, 50),
    "MNIST 5,000 × 784, held out": mnist,
    "sparse documents 100,000 × 5,000": partial(documents, 100_000, 5_000),
    "sparse documents 40,000 × 200,000, held out": partial(documents, 40_000, 200_000, 1),
}


def run_estimator(estimator: Any, problem: AnyProblem) -> Solution:
    """Its `tol` is absolute, and `smo`'s is in the problem's unit."""
    kernel = {"kernel": problem.kernel.name, **vars(problem.kernel)}
    model = estimator(tol=TOL * problem.dual.unit, cache_size=CACHE_MB, **kernel)
    model.fit(problem.X, getattr(problem, "y", None))
    alpha = np.zeros(problem.n_rows)
    alpha[model.support_] = dense(model.dual_coef_).ravel()
    return Solution(alpha=np.abs(alpha) if isinstance(problem, Problem) else alpha, b=model.intercept_)


def run_sklearn_perceptron(problem: Problem) -> Solution:
    """On sparse data scikit-learn damps the intercept's step, so only its dense answers equal ours."""
    model = linear_model.Perceptron(max_iter=EPOCHS, tol=None, shuffle=False).fit(problem.X, problem.y)
    return Solution(model.coef_, model.intercept_, iterations=model.n_iter_)


def not_optimal(problem: AnyProblem, solution: Solution) -> str:
    verdict = examine(problem, solution)
    return "" if verdict.status == "pass" else f"its residual is {verdict.residual:.2g}"


def not_the_textbook_run(problem: Problem, solution: Solution) -> str:
    """Dense runs must agree with scikit-learn's; sparse ones must classify as well."""
    theirs = run_sklearn_perceptron(problem)
    if not is_sparse(problem.X):
        return "" if np.allclose(solution.w, theirs.w) else "another w"
    ours, peer = (np.mean(problem.y * (problem.X @ one.w + one.b) > 0) for one in (solution, theirs))
    return "" if ours > peer - 0.1 else f"an accuracy of {ours:.0%}"


def smo_race(name: str, problem: AnyProblem, **peers: Any) -> Race:
    runners: dict[str, Callable[[], Solution]] = {"smo": partial(smo, problem, tol=TOL, cache_mb=CACHE_MB)}
    runners |= {peer: partial(run_estimator, estimator, problem) for peer, estimator in peers.items()}
    return Race(name, runners, partial(not_optimal, problem))


def smo_races() -> Iterator[Race]:
    from sklearnex.svm import SVC as OneDalSVC

    for name, load in SMO_DATA.items():
        X, y = load()
        for kernel in ("linear", "rbf"):
            problem = Problem(X, y, C=1.0, kernel=kernel)
            yield smo_race(f"{kernel}, {name}", problem, oneDAL=OneDalSVC, LIBSVM=svm.SVC)


def regression_races() -> Iterator[Race]:
    from sklearnex.svm import SVR as OneDalSVR

    for name, load in REGRESSION_DATA.items():
        X, y = load()
        for kernel in ("linear", "rbf"):
            problem = RegressionProblem(X, y, C=1.0, epsilon=0.1, kernel=kernel)
            yield smo_race(f"{kernel}, {name}", problem, oneDAL=OneDalSVR)


def one_class_races() -> Iterator[Race]:
    """oneDAL has no such model."""
    for name, load in ONE_CLASS_DATA.items():
        X, _ = load()
        for nu in (0.05, 0.5):
            problem = OneClassProblem(X, nu, "rbf")
            yield smo_race(f"ν = {nu}, {name}", problem, LIBSVM=partial(svm.OneClassSVM, nu=nu))


def estimator_races() -> Iterator[Race]:
    """`fit`, and then `predict` on the training rows, under the RBF kernel."""
    from sklearnex.svm import SVC as OneDalSVC

    two = {name: SMO_DATA[name] for name in TWO_CLASSES}
    for classes, sets in (("two", two), ("ten", TEN_CLASSES)):
        for name, load in sets.items():
            X, y = load()
            models = {"SVC": SVC(cache_size=CACHE_MB), "oneDAL": OneDalSVC(cache_size=CACHE_MB)}
            fits = {who: partial(model.fit, X, y) for who, model in models.items()}
            yield Race(f"fit, {classes} classes, {name}", fits, partial(not_a_passing_model, X, y))
            expected = svm.SVC(cache_size=CACHE_MB).fit(X, y).predict(X)
            predictions = {who: partial(model.predict, X) for who, model in models.items()}
            yield Race(f"predict, {classes} classes, {name}", predictions, partial(not_like, expected))


def not_a_passing_model(X: Any, y: Any, model: Any) -> str:
    report = check_model(model, X, y)
    return "" if report.passed else report.summary


def not_like(expected: Any, labels: Any) -> str:
    """Two solvers that each stop within their tolerance may differ on a few rows."""
    share = np.mean(labels != expected)
    return "" if share < 0.002 else f"{share:.1%} of its labels are not LIBSVM's"


def perceptron_races() -> Iterator[Race]:
    for name, load in PERCEPTRON_DATA.items():
        problem = Problem(*load())
        runners: dict[str, Callable[[], Solution]] = {
            "perceptron": partial(perceptron, problem, max_epochs=EPOCHS),
            "scikit-learn": partial(run_sklearn_perceptron, problem),
        }
        yield Race(name, runners, partial(not_the_textbook_run, problem))
