"""The line at fault, the verdict `approximate`, and advice that ends the loop."""

import inspect
import json
from functools import partial

import pytest
from click.testing import CliRunner
from sklearn.svm import SVC

import verify_margin as vm
from tests.diagnosis.steps.solvers.perceptrons import Pocket
from tests.samples import EXAMPLES, ROOT
from verify_margin.cli import main

check = partial(vm.check_solver, examples=10, envelope=False, failures=None)
SMO = (EXAMPLES / "my_smo.py").read_text(encoding="utf-8")
FAITHFUL = SMO.replace("np.sign(self.f(X[j])) - y[j]", "self.f(X[j]) - y[j]")
DESCENT = """import numpy as np
def fit(X, y, lam=0.1, steps=150):
    w, b = np.zeros(X.shape[1]), 0.0
    for t in range(1, steps + 1):
        pull = y * (y * (X @ w + b) < 1) / len(y)
        gradient = 2 * lam * w - pull @ X
        w, b = w - gradient / t**0.5, b + pull.sum() / t**0.5
    return w, b
"""


def written(folder, source):
    (folder / "solver.py").write_text(source, encoding="utf-8")
    return "solver.py"


def base(name):
    return (ROOT / "tests" / "mutation" / "bases" / f"{name}.py").read_text(encoding="utf-8")


def line_of(source, text):
    return next(number for number, line in enumerate(source.splitlines(), 1) if text in line)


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


@pytest.mark.parametrize(
    "source",
    [
        DESCENT.replace("return w, b", "return w, b * (X.shape[1] > 1)"),
        FAITHFUL.replace("return self\n", "self.alpha /= 1 + (X.shape[1] == 1)\n        return self\n"),
    ],
    ids=["descent", "SMO"],
)
def test_right_steps_do_not_excuse_a_rare_fault(scratch, source):
    assert source not in (DESCENT, FAITHFUL)
    assert check(written(scratch, source)).status == "fail"


def test_a_line_in_a_notebook_has_its_cell(scratch):
    cells = [
        {"cell_type": "markdown", "source": ["# SMO"]},
        {"cell_type": "code", "source": SMO.splitlines(True)},
    ]
    (scratch / "svm.ipynb").write_text(json.dumps({"cells": cells}))
    where = check("svm.ipynb").locations[0]
    assert (where.file, where.line) == ("svm.ipynb, cell 2", line_of(SMO, "np.sign(self.f(X[j]))"))


@pytest.mark.parametrize(
    ("source", "words"), [(FAITHFUL, "SMO's"), (DESCENT, "1/(2λn)")], ids=["SMO", "descent"]
)
def test_a_faithful_solver_is_approximate(scratch, source, words):
    report = check(written(scratch, source))
    assert (report.status, report.passed, words in str(report)) == ("approximate", False, True)
    with pytest.raises(AssertionError):
        report.assert_passed()
    report.assert_passed(accept="approximate")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("b + pull.sum()", "b + (y * (y * (X @ (w - gradient / t**0.5) + b) < 1)).mean()", "falls towards 0"),
        ("b + pull.sum()", "b + (pull.sum() - 2 * lam * b)", "penalised intercept"),
        ("lam", "c", "λ = c"),
    ],
    ids=["b sees the new w", "b is penalised", "λ is called c"],
)
def test_a_harmless_departure_is_approximate(scratch, old, new, words):
    report = check(written(scratch, DESCENT.replace(old, new)))
    assert (report.status, words in report.explanations[0].summary) == ("approximate", True)


def test_a_loose_compiled_solver_is_approximate_and_has_its_own_exit_code(scratch):
    arguments = ["check-solver", "sklearn.svm:SVC", "--param", "tol=0.3", "--examples", "10"]
    assert [
        CliRunner().invoke(main, arguments + more).exit_code for more in ([], ["--accept", "approximate"])
    ] == [4, 0]


def test_a_loose_solver_that_heads_elsewhere_fails():
    def fit(X, y, C, tol=0.3):
        model = SVC(C=C, kernel="linear", tol=tol).fit(X, y)
        return model.coef_[0] * 1.02, model.intercept_[0]

    assert check(fit).status == "fail"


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


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [("max_epochs=2000", "max_epochs=3", "approximate"), ("mistakes == 0", "mistakes != 0", "fail")],
)
def test_only_its_budget_excuses_a_perceptron(scratch, old, new, status):
    source = base("perceptron")
    assert old in source
    assert check(written(scratch, source.replace(old, new)), examples=60).status == status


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


def test_where_a_descent_that_cannot_be_watched_heads(scratch):
    source = """import numpy as np
def fit(X, y, C, steps=300):
    X, w, speed = np.c_[X, np.ones(len(y))], np.zeros(X.shape[1] + 1), 0
    for t in range(1, steps + 1):
        speed = 0.5 * speed + w - C * (y * (y * (X @ w) < 1)) @ X
        w = w - speed / (t + 10)
    return w
"""
    assert check(written(scratch, source)).causes == ["penalised-intercept"]


def test_an_smo_that_never_ends_is_run_with_fewer_steps(scratch):
    source = base("pair_smo").replace("alpha[j] -= y[j] * step", "alpha[j] += y[j] * step")
    source = source.replace("gap < self.tol", "False")
    assert check(written(scratch, source), timeout=1).status == "fail"
    right = check(written(scratch, base("pair_smo").replace("break", "continue")), timeout=1, examples=1)
    assert (right.status, "--param max_iter=2000" in right.summary) == ("inconclusive", True)


def test_the_report_does_not_depend_on_the_number_of_workers(scratch):
    target = written(scratch, DESCENT.replace("steps=150", "steps=2000"))
    one, three = (check(target, jobs=jobs) for jobs in (1, 3))
    assert (one.summary, one.trials, one.explanations) == (three.summary, three.trials, three.explanations)


def test_a_b_that_its_steps_leave_is_not_taken_for_a_spoilt_one(scratch):
    assert check(written(scratch, base("method_smo")), examples=40).status == "approximate"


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
        ("cached_smo", "t[q] * (self.cache[p] -", "t[q] * (self.cache[p] +", "wrong-step"),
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


def test_a_hang_is_told_from_slowness_by_fewer_steps(scratch):
    source = """import time
import numpy as np
def fit(X, y, epochs=1000):
    time.sleep(epochs / 3000)
    while len(y) == 2:
        pass
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        for x, label in zip(X, y):
            if label * (w @ x + b) <= 0:
                w, b = w + label * x, b + label
    return w, b
"""
    check_it = partial(check, kind="perceptron", timeout=1, examples=1)
    report = check_it(written(scratch, source))
    assert (report.status, report.causes[0], report.locations[0].line) == ("fail", "timeout", 5)


def test_a_function_may_mean_either_sign_of_b(scratch):
    wrapper = (
        "def train(X, y, C):\n    model = SVM(C).fit(X, y)\n    w, b = model.w, -model.b\n    return w, b\n"
    )
    target = f"{written(scratch, base('dual_qp') + wrapper)}:train"
    with pytest.raises(vm.InputError, match="--map b=-b"):
        check(target)
    check(target, mapping={"b": "-b"}).assert_passed()


KERNEL_PEGASOS = """import numpy as np
class Pegasos:
    def __init__(self, lam=0.1, n_iter=300, gamma=0.5):
        self.lam, self.n_iter, self.gamma = lam, n_iter, gamma

    def gram(self, X):
        return np.exp(-self.gamma * ((X[:, None] - self.X) ** 2).sum(axis=2))

    def fit(self, X, y):
        self.X, self.y, self.alpha = X, y, np.zeros(len(y))
        Q = self.gram(X) * np.outer(y, y) / self.lam
        for t, i in enumerate(np.random.randint(len(y), size=self.n_iter), 1):
            if self.alpha @ Q[i] / t < 1:
                self.alpha[i] += 1

    def predict(self, X):
        return np.sign(self.gram(X) @ (self.alpha * self.y))
"""


@pytest.mark.parametrize(("test", "status"), [("/ t < 1", "approximate"), ("< 1", "fail")])
def test_the_counts_of_kernel_pegasos_are_not_its_multipliers(scratch, test, status):
    report = check(written(scratch, KERNEL_PEGASOS.replace("/ t < 1", test)))
    assert (report.status, report.locations, "infeasible-alpha" in report.causes) == (status, [], False)


def test_counts_alone_are_refused(scratch):
    with pytest.raises(vm.InputError, match="only counts in alpha"):
        check(written(scratch, KERNEL_PEGASOS.replace("def predict", "def other")))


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
