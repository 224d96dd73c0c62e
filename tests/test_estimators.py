import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_breast_cancer
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import laplacian_kernel, rbf_kernel
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

import verify_margin as vm
from tests.models.kkt import blobs, weights
from verify_margin.arrays import dense
from verify_margin.estimators import SVC, SVR, OneClassSVM


def failed_checks(model):
    results = check_estimator(model, on_fail=None, on_skip=None)
    assert len(results) > 40
    return {one["check_name"]: one["exception"] for one in results if one["status"] == "failed"}


@pytest.mark.parametrize("ours", [SVC, SVR, OneClassSVM])
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks_pass_wherever_its_own_estimator_does(ours):
    excused = failed_checks(getattr(svm, ours.__name__)())
    assert {name: error for name, error in failed_checks(ours()).items() if name not in excused} == {}


@pytest.mark.parametrize("form", [np.array, csr_array])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly", "precomputed", laplacian_kernel])
@pytest.mark.parametrize(
    ("ours", "n_classes", "settings"),
    [
        (SVC, 2, {"class_weight": "balanced"}),
        (SVC, 4, {"class_weight": {0: 1.5}, "gamma": "auto"}),
        (SVC, 4, {"decision_function_shape": "ovo", "C": 3}),
        (SVR, 4, {"epsilon": 0.3}),
        (OneClassSVM, 2, {"nu": 0.3}),
    ],
)
def test_the_numbers_are_scikit_learns_and_optimal(ours, n_classes, settings, kernel, form):
    (X, y), new, weight = blobs(n_classes, 50), blobs(seed=1)[0] + 2, 0.5 + weights(50)
    X, new = X + 2, new
    X, new = (rbf_kernel(rows, X) if kernel == "precomputed" else form(rows) for rows in (X, new))
    settings = settings | {"kernel": kernel, "coef0": 1, "degree": 2, "tol": 1e-8}
    model, peer = (kind(**settings).fit(X, y, weight) for kind in (ours, getattr(svm, ours.__name__)))
    method = "predict" if ours is SVR else "decision_function"
    np.testing.assert_allclose(getattr(model, method)(new), getattr(peer, method)(new), rtol=1e-3, atol=2e-3)
    assert model.predict(new) == pytest.approx(peer.predict(new), abs=2e-3)
    for name in ["support_", "n_support_", "dual_coef_", "intercept_"] + ["coef_"] * (kernel == "linear"):
        np.testing.assert_allclose(
            dense(getattr(model, name)), dense(getattr(peer, name)), rtol=1e-3, atol=2e-2
        )
    vm.check_model(model, X, y, sample_weight=weight).assert_passed()


@pytest.mark.parametrize("ours", [SVC, SVR, OneClassSVM])
def test_rows_of_weight_0(ours):
    (X, y), weight = blobs(3), weights()
    model = ours().fit(X, y, sample_weight=weight)
    assert weight[model.support_].all()
    vm.check_model(model, X, y, sample_weight=weight).assert_passed()


def test_a_class_without_weight_is_never_predicted():
    X, y = blobs(3)
    model, without = SVC(gamma=1).fit(X, y, y != 1), SVC(gamma=1).fit(X[y != 1], y[y != 1])
    assert model.predict(X).tolist() == without.predict(X).tolist()


def test_it_is_the_remedy_for_float32():
    X, y = load_breast_cancer(return_X_y=True)
    report = vm.check_model(svm.SVC(kernel="linear").fit(X, y), X, y)
    assert "verify_margin.estimators" in report.explanations[0].fix
    model = SVC(kernel="linear").fit(X, y)
    vm.check_model(model, X, y).assert_passed()
    assert model.predict(X).tolist() == report.optimum.predict(X).tolist()


def test_the_answer_does_not_depend_on_the_threads():
    X, y = blobs(4, 1200)
    values = []
    for count in (1, 2):
        with threadpool_limits(count):
            values.append(SVC(decision_function_shape="ovo").fit(X, y).decision_function(X).tolist())
    assert values[0] == values[1]


def test_check_solver():
    vm.check_solver(SVC, examples=30, envelope=False).assert_passed()


def test_stopping_short_is_a_warning_and_probabilities_are_left_to_calibration():
    X, y = blobs()
    with pytest.warns(ConvergenceWarning, match="raise max_iter"):
        model = SVC(max_iter=3).fit(X, y)
    assert (model.fit_status_, vm.check_model(model, X, y).causes) == (1, ["not-converged"])
    with pytest.raises(ValueError, match="CalibratedClassifierCV"):
        SVC(probability=True).fit(X, y)
    vm.check_model(CalibratedClassifierCV(SVC()).fit(X, y), X, y).assert_passed()
