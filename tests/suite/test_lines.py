"""The line at fault, and advice that ends the loop."""

import inspect
import json

import pytest

import verify_margin as vm
from tests.diagnosis.steps.solvers.perceptrons import Pocket
from tests.samples import EXAMPLES

from .solvers import DESCENT, FAITHFUL, SMO, base, check, line_of, written


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (SMO, "np.sign(self.f(X[j]))"),
        (FAITHFUL.replace("C + aj - ai", "C + ai - aj"), "C + ai - aj"),
        (DESCENT.replace("b + pull.sum()", "b - pull.sum()"), "b - pull.sum()"),
    ],
    ids=["an error from sign(f)", "H", "b climbs"],
)
def test_the_first_wrong_step_is_named_with_its_line(scratch, source, text):
    report = check(written(scratch, source))
    where = report.locations[0]
    assert (report.status, report.causes[0]) == ("fail", "wrong-step")
    assert (where.file, where.line, text in where.code) == ("solver.py", line_of(source, text), True)


@pytest.mark.parametrize(
    ("source", "old", "new", "cause"),
    [
        (
            FAITHFUL.replace("np.sign(self.f(X))", "np.where(self.f(X) > 0, 1, -1)"),
            "(Ei - Ej)",
            "(Ei + Ej)",
            "wrong-step",
        ),
        (base("dual_qp"), "~(at_zero | at_C)", "~(at_zero & at_C)", "wrong-intercept"),
    ],
    ids=["α never moves", "no steps to watch"],
)
def test_a_small_repair_shows_the_line_that_made_the_fault(scratch, monkeypatch, source, old, new, cause):
    monkeypatch.setattr("verify_margin.suite.repairing.SECONDS", 300)
    report = check(written(scratch, broken := source.replace(old, new)))
    assert (report.causes[0], [one.line for one in report.locations]) == (cause, [line_of(source, old)])
    assert old in report.explanations[0].fix
    assert (scratch / "solver.py").read_text(encoding="utf-8") == broken


def test_a_line_in_a_notebook_has_its_cell(scratch):
    cells = [
        {"cell_type": "markdown", "source": ["# SMO"]},
        {"cell_type": "code", "source": SMO.splitlines(True)},
    ]
    (scratch / "svm.ipynb").write_text(json.dumps({"cells": cells}))
    where = check("svm.ipynb").locations[0]
    assert (where.file, where.line) == ("svm.ipynb, cell 2", line_of(SMO, "np.sign(self.f(X[j]))"))


def test_the_advice_for_b_applied_as_written_passes(scratch):
    source = (EXAMPLES / "my_svm.py").read_text(encoding="utf-8")
    report = check(written(scratch, source))
    assert (report.causes, report.locations[0].line) == (["wrong-intercept"], line_of(source, "# the bug"))
    assert "1e-3·C < alpha < (1 − 1e-3)·C" in report.explanations[0].fix
    advised = "gap[free].mean() if (free := abs(alpha / self.C - 0.5) < 0.499).any() else "
    advised += "np.sort(gap)[(P := (y > 0).sum()) - 1 : P + 1].mean()"
    check(written(scratch, source.replace("gap[alpha > 1e-8].mean()", advised)), examples=100).assert_passed()


def test_a_hang_gives_its_loop_and_a_solver_that_never_runs_gives_its_line(scratch):
    hangs = "import numpy as np\ndef fit(X, y):\n    while len(y) == 5:\n        np.sort(y)\n"
    hangs += "    return y @ X, 0.0\n"
    report = check(
        written(
            scratch,
            hangs.replace("y @ X, 0.0", "vm.solve(vm.Problem(X, y))").replace(
                "numpy as np", "numpy as np, verify_margin as vm"
            ),
        ),
        timeout=3,  # its answers must take under a fifth of this, or it only counts as slow
        examples=1,
    )
    assert (report.causes, report.locations[0].line) == (["timeout"], 3)
    for source, line in ((hangs.replace("y @ X", "np.mat(X)"), 5), ("def fit(X, y):\n    print 'old'\n", 2)):
        with pytest.raises(vm.InputError, match=f"solver.py:{line}"):
            check(written(scratch, source))


def first_line(folder, source, **settings):
    report = check(written(folder, source), **settings)
    return report.status, report.causes[0], report.locations[0].code


def test_the_line_that_makes_a_nan(scratch):
    source = base("dual_qp").replace("if free.any():", "if True:")
    assert first_line(scratch, source) == ("fail", "not-finite", "self.b = residual[free].mean()")


def test_a_b_that_is_spoilt_after_right_steps(scratch):
    spoilt = "b = sum(y[k] - sum(a * x for a, x in zip(w, X[k])) for k in range(n)) / n"
    source = base("simplified_smo").replace("    return w, b", f"    {spoilt}\n    return w, b")
    assert first_line(scratch, source) == ("fail", "wrong-intercept", spoilt)


POCKET = "import numpy as np\n" + inspect.getsource(Pocket).replace("300", "2000").replace(
    ", C)", ")"
).replace("Pocket", "PocketPerceptron")


def test_a_pocket_must_keep_its_best_weights(scratch):
    check(written(scratch, POCKET)).assert_passed()
    source = POCKET.replace("< fewest", "!= fewest")
    assert first_line(scratch, source, failures="saved") == ("fail", "wrong-step", "if len(wrong) != fewest:")
    assert vm.replay(next((scratch / "saved").iterdir())).status == "fail"


def test_a_score_that_is_summed_in_a_loop_from_b_is_not_blamed(scratch):
    source = base("list_perceptron").replace("wrong == 0", "wrong == 1")
    report = check(written(scratch, source))
    assert report.status == "fail"
    assert [one.code for one in report.locations] == ["if wrong == 1:"]


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("perceptron", "mistakes == 0", "mistakes != 0", "not-converged"),
        (
            "perceptron",
            "self.learning_rate * y[i] * X[i]",
            "(self.learning_rate + y[i]) * X[i]",
            "wrong-step",
        ),
        (
            "perceptron",
            "np.asarray(X) @ self.w + self.b",
            "np.asarray(X) @ self.w - self.b",
            "predict-mismatch",
        ),
        ("perceptron", "> 0, 1, -1", "> 0, 2, -1", "predict-mismatch"),
        ("cached_smo", "t[q] * (self.cache[p] -", "t[q] + (self.cache[p] -", "wrong-step"),
        ("dual_qp", "@ self.w + self.b", "@ self.w - self.b", "wrong-intercept"),
    ],
    ids=[
        "an early end",
        "an update that is 0",
        "−b in a perceptron",
        "a label",
        "beside a copy of α",
        "−b after a QP",
    ],
)
def test_lines_that_need_no_repair(scratch, name, old, new, cause):
    report = check(written(scratch, base(name).replace(old, new)), examples=20)
    assert (report.causes[0], report.locations[0].line) == (cause, line_of(base(name), old))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("masked_descent", "lr / (t", "lr * (t"),
        ("random_perceptron", "theta = theta + self.eta * y[k] * rows[k]", "pass"),
    ],
    ids=["it diverges", "no update"],
)
def test_no_line_is_named_without_evidence(scratch, name, old, new):
    report = check(written(scratch, base(name).replace(old, new)))
    assert (report.status, report.locations) == ("fail", [])
