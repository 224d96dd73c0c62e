"""Each objective and each reader at ten times its usual size, against itself at the usual size.

A ratio of 0.1 is linear growth. Under a kernel the job itself is quadratic, which is 0.01.
"""

import gzip
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import savemat
from sklearn import svm
from sklearn.pipeline import make_pipeline

import verify_margin as vm
from verify_margin import estimators
from verify_margin.formats.data import read_data

from .data import clusters, noisy_plane, ten_clusters, waves
from .harness import Race

Jobs = dict[str, Callable[[], Any]]


def verbs(problem: Any, model: Any, *data: Any) -> Jobs:
    """The answer to check is the optimum, by its w alone where it has one."""
    best = vm.solve(problem)
    answer = vm.Solution(best.w, best.b, None if problem.is_linear else best.alpha)
    return {
        "`solve`": partial(vm.solve, problem),
        "`check_solution`": partial(vm.check_solution, problem, answer),
        "`check_model`": partial(vm.check_model, model.fit(*data), *data),
    }


def regression(kernel: str, rows: int) -> Jobs:
    X, y = waves(rows, 10)
    return verbs(vm.RegressionProblem(X, y, kernel=kernel), estimators.SVR(kernel=kernel), X, y)


def one_class(kernel: str, rows: int) -> Jobs:
    X = clusters(rows, 10)[0] + 1
    return verbs(vm.OneClassProblem(X, 0.1, kernel), estimators.OneClassSVM(kernel=kernel, nu=0.1), X)


def multiclass(rows: int) -> Jobs:
    X, y = ten_clusters(rows, 20)
    model = svm.LinearSVC(
        C=0.01, multi_class="crammer_singer", fit_intercept=False, tol=1e-5, max_iter=10**6, random_state=0
    )
    return verbs(vm.MulticlassProblem(X, y, 0.01), model, X, y)


def data_files(folder: str, rows: int) -> Jobs:
    X, y = noisy_plane(rows, 20)
    paths = {name: Path(folder, f"{rows}.{name}") for name in ("ARFF", "MATLAB", "gzip")}
    head = [*(f"@attribute x{column} numeric" for column in range(20)), "@attribute class {0,1}"]
    head = ["@relation plane", *head, "@data"]
    np.savetxt(paths["ARFF"], np.column_stack([X, y]), "%.6g", ",", header="\n".join(head), comments="")
    paths["gzip"].write_bytes(gzip.compress(paths["ARFF"].read_bytes().partition(b"@data\n")[2], 1))
    savemat(paths["MATLAB"], {"X": X, "y": y.astype(float)}, appendmat=False)
    return {name: partial(has_rows, X, path) for name, path in paths.items()}


def has_rows(X: Any, path: Path) -> bool:
    found = read_data(path).X
    return found.shape == X.shape and np.allclose(found[::100], X[::100], 1e-5)


def model_files(folder: str, rows: int) -> Jobs:
    from nyoka import skl_to_pmml
    from skl2onnx import to_onnx

    X, y = clusters(rows, 20)
    model = svm.SVC(cache_size=2048).fit(X, y)
    paths = {name: Path(folder, f"{rows}.{name}") for name in ("ONNX", "PMML")}
    paths["ONNX"].write_bytes(to_onnx(model, X[:1].astype(np.float32)).SerializeToString())
    skl_to_pmml(make_pipeline(model), [f"x{column}" for column in range(20)], "y", str(paths["PMML"]))
    return {f"`check_model` of {name}": partial(vm.check_model, path, X, y) for name, path in paths.items()}


def flaw(answer: Any) -> str:
    if isinstance(answer, vm.Optimum):
        answer.certificate.verify()
        return "" if answer.width <= 1e-7 else f"a bound {answer.width:.1e} wide"
    if isinstance(answer, vm.Report):
        return "" if answer.passed else answer.summary
    return "" if answer else "other numbers"


def scale_races() -> Iterator[Race]:
    with tempfile.TemporaryDirectory() as folder:
        for name, jobs, rows in [
            ("linear regression", partial(regression, "linear"), 3_000),
            ("RBF regression", partial(regression, "rbf"), 300),
            ("linear one class", partial(one_class, "linear"), 5_000),
            ("RBF one class", partial(one_class, "rbf"), 500),
            ("ten classes", multiclass, 600),
            ("20 features", partial(data_files, folder), 10_000),
            ("RBF", partial(model_files, folder), 1_000),
        ]:
            usual, large = jobs(rows), jobs(10 * rows)
            for job in large:
                yield Race(
                    f"{job}, {name}, {10 * rows:,} rows", {"ours": large[job], "a tenth": usual[job]}, flaw
                )
