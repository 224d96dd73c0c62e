"""`check_solver` on regression, one-class and multiclass solvers."""

import pytest
from sklearn import svm

import verify_margin as vm
from tests.zoo import family

QUICK = {"examples": 12, "envelope": False, "failures": None}


@pytest.mark.parametrize(
    ("solver", "kind", "status", "words"),
    [
        (svm.SVR, "regression", "pass", ""),
        (svm.NuSVR, "regression", "pass", ""),
        (svm.OneClassSVM, "one-class", "pass", ""),
        (svm.LinearSVC(multi_class="crammer_singer", tol=1e-7), "multiclass", "pass", "Crammer–Singer"),
        (family.Tube, "regression", "pass", ""),
        (family.PaperOneClass, "one-class", "pass", "sum to 1"),
        (family.svr_by_descent, "regression", "approximate", "C = 1/(λn)"),
        (family.JointDescent, "multiclass", "approximate", "Weston–Watkins objective, C = 1/(2λn)"),
    ],
)
def test_the_kind_and_the_objective_of_a_right_solver_are_found(solver, kind, status, words):
    report = vm.check_solver(solver, **QUICK)
    assert (report.understood["kind"], report.status) == (kind, status), report
    assert words in report.summary


@pytest.mark.parametrize(
    ("solver", "scheme"),
    [
        (family.AgainstTheRest, "one-against-rest"),
        (family.InPairs, "one-against-one"),
        (family.ClassesPerceptron, "rows of W"),
    ],
)
def test_a_classifier_that_takes_more_classes_is_tried_with_them(solver, scheme):
    report = vm.check_solver(solver, **QUICK)
    report.assert_passed()
    assert scheme in report.understood["classes"]
    assert next(one for one in report.properties if one.name == "several-classes").cases == 6


@pytest.mark.parametrize(
    ("solver", "cause"),
    [
        (family.WholeWidthSVR, "wrong-epsilon"),
        (family.MeanInterceptSVR, "wrong-intercept"),
        (family.svr_of_mean_loss, "wrong-c"),
        (family.InsideShareOneClass, "wrong-nu"),
        (family.FirstToClaim, "wrong-classes"),
        (family.VotesForNeighbour, "wrong-classes"),
        (family.TwoClassHabitPerceptron, "wrong-classes"),
        (family.OwnClassNotPulled, None),
    ],
)
def test_a_wrong_twin_fails_and_its_failure_replays(solver, cause, tmp_path):
    report = vm.check_solver(solver, **QUICK | {"failures": tmp_path})
    assert report.status == "fail", report
    assert cause is None or report.causes[:1] == [cause]
    report.save(tmp_path / "report.html")
    assert vm.replay(report.replay_file, target=solver).status == "fail"
    assert vm.replay(report.replay_file, saved_output=True).status == "fail"


@pytest.mark.parametrize("kind", ["regression", "one-class", "multiclass"])
def test_our_smo_passes_as_each_kind(kind):
    report = vm.check_solver("smo", kind=kind, **QUICK)
    report.assert_passed()
    assert report.understood["kind"] == kind


class MulticlassOfTwo(family.AgainstTheRest):
    def fit(self, X, y):
        assert len(set(y)) == 2
        super().fit(X, y)


def test_one_that_is_named_for_several_classes_and_cannot_take_them_is_no_pass():
    report = vm.check_solver(MulticlassOfTwo, **QUICK)
    assert report.status == "inconclusive"
    assert "no answer on three classes: AssertionError" in report.summary


def test_a_two_class_solver_is_not_held_to_its_files_name(scratch):
    (scratch / "multiclass.py").write_text(
        "import numpy as np\n"
        "class Perceptron:\n"
        "    def fit(self, X, y):\n"
        "        self.classes = np.unique(y)[[0, -1]]\n"
        "        rows = np.c_[X, np.ones(len(X))] * np.where(y == y.max(), 1, -1)[:, None]\n"
        "        self.w = np.zeros(rows.shape[1])\n"
        "        for _ in range(2000):\n"
        "            if (rows @ self.w).min() <= 0:\n"
        "                self.w += rows[(rows @ self.w).argmin()]\n"
        "    def predict(self, X):\n"
        "        return self.classes[1 * (X @ self.w[:-1] + self.w[-1] > 0)]\n"
    )
    vm.check_solver("multiclass.py:Perceptron", **QUICK).assert_passed()


class MIRA(family.ClassesPerceptron):
    pass


class LogisticRegression(family.JointDescent):
    pass


def lasso_svm(X, y, C=1.0, penalty="l1"):
    raise AssertionError


@pytest.mark.parametrize(
    ("solver", "name"), [(MIRA, "MIRA"), (LogisticRegression, "logistic"), (lasso_svm, "L1")]
)
def test_what_is_not_covered_is_refused_by_name(solver, name):
    with pytest.raises(vm.InputError, match=f"{name}.* is not covered"):
        vm.check_solver(solver, **QUICK)
