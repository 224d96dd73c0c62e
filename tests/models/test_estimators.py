import pickle

import numpy as np
import pytest
from scipy.sparse import csr_array, csr_matrix
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.linear_model import LogisticRegression, Perceptron, SGDClassifier, SGDOneClassSVM, SGDRegressor
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, LinearSVC, NuSVC

from verify_margin.errors import InputError

from .kkt import blobs, claims, decision, passing, residual, weights, worst

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

EXACT = {"tol": 1e-8, "max_iter": 100_000, "random_state": 0}
MODELS = {
    "rbf": lambda **more: SVC(C=2, **more),
    "linear": lambda **more: SVC(kernel="linear", **more),
    "poly": lambda **more: SVC(kernel="poly", degree=2, coef0=1, gamma="auto", **more),
    "squared": lambda **more: LinearSVC(intercept_scaling=3, **EXACT, **more),
    "hinge": lambda **more: LinearSVC(loss="hinge", fit_intercept=False, **EXACT, **more),
}


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3, 1: 0.5}])
@pytest.mark.parametrize("form", [np.asarray, csr_matrix])
def test_a_weighted_model_is_optimal_in_any_row_order(kind, n_classes, class_weight, form):
    (X, y), weight = blobs(n_classes, 61), weights(61)
    model = MODELS[kind](class_weight=class_weight).fit(form(X), y, sample_weight=weight)
    found = passing(model, form(X), y, sample_weight=weight)
    assert len(found) == (1 if n_classes == 2 else 4 if isinstance(model, LinearSVC) else 6)
    order = np.random.default_rng(0).permutation(61)
    passing(model, X[order], y[order], sample_weight=weight[order])
    assert worst(model, csr_array(X), y) > 0.05


def test_a_claim_holds_the_models_own_numbers():
    model = SVC(kernel="linear", C=10, tol=1e-9).fit([[3, 3], [4, 3], [1, 1]], ["yes", "yes", "no"])
    (claim,) = claims(model, [[3, 3], [4, 3], [1, 1]], ["yes", "yes", "no"])
    assert (claim.name, claim.problem.labels, claim.problem.C) == ("no against yes", ("no", "yes"), 10)
    np.testing.assert_allclose(
        [*claim.solution.alpha, *claim.solution.w, claim.solution.b], [0.25, 0, 0.25, 0.5, 0.5, -2]
    )
    np.testing.assert_allclose(claim.probe_values, [1, 1.5, -1])


def test_digits_has_45_pairs_and_the_model_is_left_alone():
    X, y = (part[:500] for part in load_digits(return_X_y=True))
    model = SVC().fit(X, y)
    before = pickle.dumps(model)
    assert len(claims(model, X, y)) == 45
    last = passing(model, X, y)[-1]
    assert (last.name, last.rows.tolist()) == ("8 against 9", np.flatnonzero(y >= 8).tolist())
    assert pickle.dumps(model) == before


def test_large_data_is_probed_lightly():
    X, y = blobs(n_rows=600)
    (claim,) = passing(SVC().fit(X, y), X, y)
    assert len(claim.probe_rows) == 200


def test_float32_kernel_cache_shows_on_unscaled_data():
    X, y = load_breast_cancer(return_X_y=True)
    assert 0.1 < worst(SVC(kernel="linear").fit(X, y), X, y) < 2


@pytest.mark.parametrize("n_classes", [2, 3])
def test_nu_svc_is_judged_by_its_nu_and_by_the_class_weights_that_it_ignores(n_classes):
    (X, y), weight = blobs(n_classes), weights()
    model = NuSVC(nu=0.5, tol=1e-6).fit(X, y, sample_weight=weight)
    passing(model, X, y, sample_weight=weight)
    assert worst(model, X, y, sample_weight=weight, nu=0.3) > 0.05
    assert worst(NuSVC(tol=1e-6, class_weight={0: 4}).fit(X, y), X, y) > 0.05


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    ("loss", "alpha", "class_weight"), [("hinge", 0.25, "balanced"), ("squared_hinge", 1, {0: 3, 1: 0.5})]
)
def test_sgd_run_long_reaches_its_objective(n_classes, loss, alpha, class_weight):
    (X, y), weight = blobs(n_classes, 31), weights(31)
    model = SGDClassifier(
        loss, alpha=alpha, tol=None, max_iter=30_000, class_weight=class_weight, random_state=0
    )
    model.fit(X, y, sample_weight=weight)
    passing(model, X, y, sample_weight=weight)
    assert worst(model, X, y, sample_weight=weight, C=0.1 / (alpha * 31)) > 0.05


def test_support_vectors_that_are_not_grouped_by_class():
    X, y = blobs()
    model = SVC().fit(X, y)
    order = model.support_.argsort()
    model.support_, model.support_vectors_ = model.support_[order], model.support_vectors_[order]
    model.dual_coef_, model._dual_coef_ = model.dual_coef_[:, order], model._dual_coef_[:, order]
    passing(model, X, y)


@pytest.mark.parametrize("seed", range(5))
def test_duplicates_take_the_multipliers_that_their_weights_allow(seed):
    random = np.random.default_rng(seed)
    X, y = random.integers(0, 3, (90, 2)).astype(float), random.integers(0, 3, 90)
    weight = weights(90, seed)
    model = SVC(gamma=0.5).fit(X, y, sample_weight=weight)
    order = random.permutation(90)
    passing(model, X[order], y[order], sample_weight=weight[order])
    passing(model, X, y, sample_weight=weight)


def test_duplicates_that_trade_weights_in_place():
    X, y = np.array([[0.0], [0], [1], [1]]), [0, 0, 1, 1]
    model = SVC(kernel="linear", C=0.1).fit(X, y, sample_weight=[1, 2, 1, 2])
    (claim,) = passing(model, X, y, sample_weight=[2, 1, 1, 2])
    np.testing.assert_allclose(claim.solution.alpha, [0.2, 0.1, 0.1, 0.2])


def test_shuffled_rows_far_from_the_origin_are_told_apart():
    X, y = blobs()
    X += 1e6
    model = SVC(gamma=1).fit(X, y)
    order = np.roll(np.arange(60), 2)  # every row keeps its label
    (straight,), (rolled,) = claims(model, X, y), claims(model, X[order], y[order])
    assert rolled.solution.alpha.tolist() == straight.solution.alpha[order].tolist()


def test_float32_rows_read_back_from_text():
    X, y = blobs(n_features=20)
    model = SVC().fit(X.astype(np.float32), y)
    passing(model, X.astype(np.float32).astype(str).astype(float)[::-1], y[::-1])


@pytest.mark.parametrize("n_classes", [2, 3])
def test_precomputed_and_callable_kernels(n_classes):
    X, y = blobs(n_classes)
    passing(SVC(kernel="precomputed").fit(rbf_kernel(X), y), rbf_kernel(X), y)
    passing(SVC(kernel=rbf_kernel).fit(X, y), X[::-1], y[::-1])
    assert next(iter(claims(SVC(kernel=rbf_kernel).fit(X, y), X + 1, y))).mismatch


@pytest.mark.parametrize("kernel", ["precomputed", rbf_kernel])
def test_zero_weights_leave_such_a_model_optimal_but_predicting_wrongly(kernel):
    X, y = blobs()
    X = X if callable(kernel) else rbf_kernel(X)
    (claim,) = claims(SVC(kernel=kernel).fit(X, y, sample_weight=weights()), X, y, sample_weight=weights())
    assert residual(claim) < 5e-3
    assert abs(claim.probe_values - decision(claim)).max() > 0.1


def test_edited_public_coefficients_are_not_what_the_model_predicts_with():
    X, y = blobs()
    model = SVC().fit(X, y)
    model.intercept_ = model.intercept_ + 0.5
    (claim,) = claims(model, X, y)
    np.testing.assert_allclose(decision(claim) - claim.probe_values, 0.5)
    model._dual_coef_ = model._dual_coef_[:, 1:]
    with pytest.raises(InputError, match="do not fit"):
        claims(model, X, y)


@pytest.mark.parametrize(
    ("trained", "given"),
    [
        ([0, 1], [0.0, 1.0]),
        ([False, True], ["FALSE", "TRUE"]),
        (["0", "1"], [0.0, 1.0]),
        (["10", "9"], [10, 9]),
        (["Yes", "no"], ["yes", "no "]),
        (["A", "a"], ["A", "a"]),
    ],
)
@pytest.mark.parametrize("kind", ["rbf", "squared"])
def test_labels_in_another_spelling(trained, given, kind):
    X, y = blobs()
    (claim,) = passing(MODELS[kind]().fit(X, np.array(trained)[y]), X, np.array(given)[y])
    assert claim.problem.labels == tuple(sorted(given))


def test_other_data_is_a_mismatch():
    X, y = blobs()
    model = SVC().fit(X, y)
    (swapped,), (relabelled,) = claims(model, X, 1 - y), claims(model, X, y + 1)
    assert swapped.flipped
    assert relabelled.mismatch == "the model's labels are 0, 1 but the data's are 1, 2"
    edited = X.copy()
    edited[model.support_[0], 0] += 0.01
    (claim,) = claims(model, edited, y)
    assert (claim.mismatch[:16], claim.flipped, claim.solution) == ("1 of the model's", False, None)


def test_dropping_a_row_beyond_the_margin_matters_only_to_gamma_scale():
    X, y = blobs()
    for gamma, evidence in ((0.5, ""), ("scale", 'gamma="scale"')):
        model = SVC(gamma=gamma).fit(X, y)
        keep = np.arange(60) != np.setdiff1d(np.arange(60), model.support_)[0]
        (claim,) = claims(model, X[keep], y[keep])
        assert claim.mismatch[:13] == evidence
        assert bool(evidence) or claim.other_data == "the model was fitted on 60 rows but the data has 59"


@pytest.mark.parametrize("kind", [SVC, LinearSVC, SGDClassifier])
def test_an_iteration_limit_is_reported(kind):
    X, y = blobs()
    (stopped,), (finished,) = claims(kind(max_iter=1).fit(X, y), X, y), claims(kind().fit(X, y), X, y)
    assert (stopped.stopped_early, finished.stopped_early) == (f"{kind.__name__} stopped at max_iter=1", "")


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (LinearSVC(penalty="l1"), "L1 penalty"),
        (SGDClassifier(penalty="elasticnet"), "elastic net"),
        (SGDClassifier(penalty=None), "no penalty"),
        (SGDClassifier("log_loss"), "logistic"),
        (LogisticRegression(), "logistic"),
        (SGDRegressor(), r"SGDRegressor \(regression"),
        (SGDOneClassSVM(), "one-class"),
        (Perceptron(), "Perceptron"),
    ],
)
def test_other_objectives_are_refused_by_name(model, words):
    X, y = blobs()
    with pytest.raises(InputError, match=words):
        claims(model.fit(X, y), X, y)


def test_bad_input():
    X, y = blobs(3)
    model = SVC().fit(X, y)
    for words, arguments, options in [
        ("not fitted", (SVC(), X, y), {}),
        ("is a class", (SVC, X, y), {}),
        ("dict as a model", ({}, X, y), {}),
        ("3 features but the data has 2", (model, X[:, :2], y), {}),
        ("60 rows but y", (model, X, y[1:]), {}),
        ("not an array", (model, None, y), {}),
        ("NaN", (model, X, np.where(y, y, np.nan)), {}),
        ("negative", (model, X, y), {"sample_weight": -y}),
        ("class 0 has weight 0", (model, X, y), {"sample_weight": y}),
        ("lost a class", (SVC().fit(X, y, sample_weight=y), X, y), {}),
        ("-C 0", (model, X, y), {"C": 0}),
        ("--nu does not apply", (model, X, y), {"nu": 0.5}),
        ("--class-weight names '7'", (model, X, y), {"class_weight": {"7": 2}}),
        ("--nu in place of -C", (NuSVC().fit(X, y), X, y), {"C": 1}),
    ]:
        with pytest.raises(InputError, match=words):
            claims(*arguments, **options)
