"""The adapters for libraries that are too large to install for every run. Each test needs its own."""

import os
import runpy
import shlex
import shutil
import subprocess
from functools import partial

import pytest

import verify_margin as vm
from tests.samples import EXAMPLES, clouds
from verify_margin.kernels import RBF, Linear

check = partial(vm.check_solver, examples=20, envelope=False, failures=None)


def covered(report):
    report.assert_passed()
    return {one.name for one in report.properties if one.cases}


@pytest.mark.parametrize("package", ["e1071", "kernlab"])
def test_r(package):
    loading = ["Rscript", "-e", f"library(jsonlite); library({package})"]
    if not shutil.which("Rscript") or subprocess.run(loading, capture_output=True).returncode:
        pytest.skip(f"it needs R with jsonlite and {package}")
    report = check(command=shlex.join(["Rscript", str(EXAMPLES / "r_adapter.R"), package]))
    assert covered(report) >= {"soft-margin", "rbf-kernel", "polynomial-kernel"}


def adapter(library, name):
    return runpy.run_path(str(EXAMPLES / f"{library}_adapter.py"))[name]


def test_dlibs_radial_basis():
    pytest.importorskip("dlib")
    assert "rbf-kernel" in covered(check(f"{EXAMPLES / 'dlib_adapter.py'}:RadialBasis"))


# The next three miss the optimum on some cases, so we show only that each is given the right problem.


@pytest.mark.skipif("weka" not in os.environ.get("CLASSPATH", ""), reason="it needs weka.jar in CLASSPATH")
@pytest.mark.parametrize("kernel", [Linear(), RBF(0.3)], ids=str)
def test_weka(kernel):
    pytest.importorskip("jpype")
    X, y = clouds()
    model = adapter("weka", "Weka")(C=2, kernel=kernel.name, gamma=0.3, tol=1e-6)
    model.fit(X, y)
    best = vm.solve(vm.Problem(X, y, C=2, kernel=kernel))
    assert model.decision_function(X) == pytest.approx(best.decision_function(X), abs=1e-3)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("library", "name", "options"),
    [
        ("dlib", "linear", {}),
        ("mlpack", "linear_svm", {"optimizer": "psgd", "epochs": 3000, "step_size": 1e-3}),
    ],
)
def test_a_penalised_intercept(library, name, options, sign):
    pytest.importorskip(library)
    X, y = clouds()
    w, b = adapter(library, name)(X, sign * y, C=0.1, intercept_scaling=2.0, **options)
    best = vm.solve(vm.Problem(X, sign * y, 0.1, intercept="penalised", intercept_scaling=2))
    assert [*w, b] == pytest.approx([*best.w, best.b], abs=0.01)
