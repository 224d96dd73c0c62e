import tracemalloc

import numpy as np
import pytest
import scipy.sparse
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.svm import SVC
from threadpoolctl import threadpool_info, threadpool_limits

from verify_margin import InputError, Problem, kernels, progress
from verify_margin.solvers import smo

XOR = [[-1, 1], [1, -1], [-1, -1], [1, 1]], [1, 1, -1, -1]


def noisy(rows, features=4, noise=0.7, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, features))
    return X, X.sum(axis=1) + noise * random.normal(size=rows) > 0


def assert_optimal(problem, solution, tol=1e-3):
    """The KKT conditions, from the textbook and with none of the solver's code."""
    alpha, y = solution.alpha, problem.y
    assert solution.converged
    assert solution.message == ""
    assert ((alpha >= 0) & (alpha <= problem.dual.upper)).all()
    assert abs(alpha @ y) <= 1e-13 * alpha.sum()
    if problem.is_linear:
        assert (abs(solution.w - (alpha * y) @ problem.X) <= 1e-12 * (alpha @ abs(problem.X))).all()
        f = problem.X @ solution.w
    else:
        assert solution.w is None
        f = (alpha * y) @ problem.gram()
    excess = y * (f + solution.b) + problem.dual.ridge * alpha - 1
    assert excess[alpha < problem.dual.upper].min(initial=0) >= -tol
    assert excess[alpha > 0].max() <= tol


@pytest.mark.parametrize(
    ("X", "y", "alpha", "w", "b"),
    [
        ([[1, 1], [0, 0]], [1, -1], [1, 1], [1, 1], -1),
        ([[3, 3], [4, 3], [1, 1]], [1, 1, -1], [0.25, 0, 0.25], [0.5, 0.5], -2),
        ([[1, 2], [2, 3], [3, 3], [2, 1], [3, 2]], [1, 1, 1, -1, -1], [0.5, 0, 2, 0, 2.5], [-1, 2], -2),
    ],
)
def test_worked_examples(X, y, alpha, w, b):
    solution = smo(Problem(X, y))
    np.testing.assert_allclose(solution.alpha, alpha, rtol=1e-13)
    np.testing.assert_allclose([*solution.w, solution.b], [*w, b], rtol=1e-13)


def test_worked_example_with_a_kernel():
    solution = smo(Problem(*XOR, kernel=kernels.Polynomial(degree=2)))
    assert solution.alpha.tolist() == [0.125] * 4
    assert solution.b == 0


@pytest.mark.parametrize("rows", [40, 700])
@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly", lambda A, B: (A @ B.T + 1) ** 2])
def test_meets_the_kkt_conditions_with_weights(rows, loss, kernel):
    weight = np.random.default_rng(1).choice([0, 0.1, 1, 3], rows)
    problem = Problem(*noisy(rows), C=2, kernel=kernel, loss=loss, sample_weight=weight)
    assert_optimal(problem, smo(problem, tol=1e-7), tol=1e-7)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_agrees_with_libsvm(kernel):
    X, y = noisy(1200)
    ours = smo(Problem(X, y, C=0.7, kernel=kernel), tol=1e-8)
    theirs = SVC(C=0.7, kernel=kernel, coef0=1, tol=1e-8).fit(X, y)
    assert np.flatnonzero(ours.alpha).tolist() == sorted(theirs.support_)
    assert (ours.alpha == 0.7).sum() == (abs(theirs.dual_coef_) == 0.7).sum()
    assert ours.b == pytest.approx(theirs.intercept_[0], abs=1e-4)


@pytest.mark.parametrize("layout", [np.asarray, scipy.sparse.csr_array])
def test_precomputed_kernel(layout):
    problem = Problem(*noisy(600), C=1, kernel="rbf")
    assert_optimal(problem, smo(problem.replace(X=layout(problem.gram()), kernel="precomputed")))


def test_indefinite_kernel_reaches_a_stationary_point():
    problem = Problem(*noisy(100), C=10, kernel=kernels.Sigmoid(gamma=1, coef0=-1))
    assert np.linalg.eigvalsh(problem.gram())[0] < -1
    assert_optimal(problem, smo(problem))
    assert "positive semidefinite" in smo(problem.replace(loss="squared_hinge")).message


@pytest.mark.parametrize("kernel", ["linear", kernels.RBF(0.1), kernels.Polynomial(2, 0.1)])
@pytest.mark.parametrize("full_columns", [0, 2])
def test_wide_sparse_data_stays_sparse(kernel, full_columns):
    common, y = noisy(600, 2)
    random = np.random.default_rng(0)
    entries = random.normal(size=6000), (np.arange(6000) // 10, 50 * random.integers(2000, size=6000))
    rare = scipy.sparse.csr_array(entries, shape=(600, 100_000))
    problem = Problem(scipy.sparse.hstack([rare, common[:, :full_columns] + 5]), y, C=1, kernel=kernel)
    assert_optimal(problem, smo(problem))
    assert peak_mb(lambda: smo(problem)) < 30  # dense, it would take 458


def peak_mb(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("cache_mb", [1e-6, 0.5])
def test_a_tiny_cache_is_enough(cache_mb):
    problem = Problem(*noisy(900), C=1, kernel="rbf")
    assert_optimal(problem, smo(problem, cache_mb=cache_mb))


def test_the_cache_keeps_to_its_bound():
    problem = Problem(*noisy(3000), C=1, kernel="rbf")
    assert peak_mb(lambda: smo(problem)) > 60
    assert peak_mb(lambda: smo(problem, cache_mb=8)) < 8 + 8


@pytest.mark.parametrize("layout", [np.asarray, scipy.sparse.csr_array])
@pytest.mark.parametrize("kernel", ["linear", kernels.RBF(0.5)])
def test_data_far_from_the_origin(kernel, layout):
    X, y = noisy(60)
    problem = Problem(layout(X + 1e7), y, C=1, kernel=kernel)
    assert_optimal(problem.replace(X=X + 1e7), smo(problem, tol=1e-6), tol=1e-6)


def test_rbf_on_clusters_far_apart():
    X, y = noisy(30)
    alone = smo(Problem(X, y, C=1, kernel=kernels.RBF(0.5)), tol=1e-9)
    twice = smo(Problem(np.r_[X, X + 2**24], np.r_[y, y], C=1, kernel=kernels.RBF(0.5)), tol=1e-9)
    np.testing.assert_allclose(twice.alpha, np.tile(alone.alpha, 2), atol=1e-6)


@pytest.mark.parametrize("scale", [1e-100, 1e-4, 2000, 1e100])
def test_scale_does_not_matter_to_a_hard_margin(scale):
    X, y = load_iris(return_X_y=True)
    solution = smo(Problem(X[:100] * scale, y[:100]), tol=1e-10)
    assert 1 / np.linalg.norm(solution.w * scale) == pytest.approx(0.817555769288821, rel=1e-9)


@pytest.mark.parametrize(
    "problem", [Problem(*load_breast_cancer(return_X_y=True), C=100), Problem(*noisy(60), C=1e9)]
)
def test_ill_conditioned_problems_take_few_steps(problem):
    assert_optimal(problem, smo(problem, max_iter=100_000))


def test_no_free_multiplier_gives_the_middle_of_the_interval():
    solution = smo(Problem([[0], [1]], [-1, 1], C=0.1))
    assert solution.alpha.tolist() == [0.1, 0.1]
    assert solution.b == pytest.approx(-0.05)


def test_a_row_of_weight_zero_has_no_effect():
    solution = smo(Problem([[0], [1e300], [2]], [-1, -1, 1], sample_weight=[1, 0, 1]))
    assert (solution.alpha.tolist(), solution.b) == ([0.5, 0, 0.5], -1)


@pytest.mark.parametrize(
    "problem",
    [
        Problem(*XOR),
        Problem([[0], [0]], [1, -1]),
        Problem([[0, 0], [2, 0], [1, 0], [1, 1]], [1, 1, -1, -1]),  # the hulls only touch
        Problem([[1], [1], [2]], [1, -1, 1], kernel="rbf"),
        Problem(*(part[50:] for part in load_iris(return_X_y=True))),
        Problem(*noisy(3000, 20, noise=0.3)),
    ],
)
def test_ends_quickly_on_data_that_is_not_separable(problem):
    solution = smo(problem)
    assert solution.converged is False
    assert "not separable" in solution.message
    assert solution.iterations < 50_000
    assert np.isfinite([*solution.alpha, solution.b]).all()


@pytest.mark.parametrize("rows", [50, 1000])
def test_iteration_limit(rows):
    solution = smo(Problem(*noisy(rows), C=1), max_iter=3)
    assert (solution.converged, solution.iterations) == (False, 3)
    assert "max_iter" in solution.message
    assert 2 <= np.count_nonzero(solution.alpha) <= 6


@pytest.mark.parametrize("rows", [50, 1000])
def test_does_not_claim_a_tolerance_below_rounding(rows):
    solution = smo(Problem(*noisy(rows), C=1), tol=1e-20)
    assert solution.converged is False
    assert "rounding" in solution.message


def test_reports_overflow():
    solution = smo(Problem([[0], [1e200]], [0, 1]))
    assert solution.converged is False
    assert "overflowed" in solution.message


def test_reports_progress():
    seen = []
    with progress.sent_to(lambda task, done, total: seen.append(done)):
        solution = smo(Problem(*noisy(1000), C=1))
    assert len(seen) > 1
    assert seen[-1] == solution.iterations


@pytest.mark.parametrize(
    ("problem", "options", "words"),
    [
        (Problem(*XOR, intercept="none"), {}, "free intercept"),
        (Problem(*XOR, intercept="penalised"), {}, "free intercept"),
        (Problem([[1, 2], [0, 1]], [0, 1], kernel="precomputed"), {}, "not symmetric"),
        (Problem(*XOR), {"tol": float("nan")}, "tol=nan"),
        (Problem(*XOR), {"max_iter": 0}, "max_iter=0"),
        (Problem(*XOR), {"cache_mb": -1}, "cache_mb=-1"),
        (XOR, {}, "pass vm.Problem"),
    ],
)
def test_bad_input(problem, options, words):
    with pytest.raises(InputError, match=words):
        smo(problem, **options)


def test_threads_change_neither_the_answer_nor_the_blas_settings():
    problem, answers = Problem(*noisy(1500), C=1, kernel="rbf"), []
    for count in (1, 2):
        with threadpool_limits(count):
            before = threadpool_info()
            answers.append(smo(problem).alpha.tolist())
            assert threadpool_info() == before
    assert answers[0] == answers[1]
