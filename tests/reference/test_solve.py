import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_digits, load_iris

import verify_margin as vm
from tests.samples import clouds, lines, problem_of
from verify_margin import progress
from verify_margin.proof.bound import prove_bound
from verify_margin.proof.evaluator import Evaluator
from verify_margin.reference.guesses import from_newton, from_sample
from verify_margin.reference.search import search

WORKED = [
    ([[1, 1]], [[0, 0]], [1, 1], [1, 1], -1),
    ([[3, 3], [4, 3]], [[1, 1]], [0.25, 0, 0.25], [0.5, 0.5], -2),
    ([[1, 2], [2, 3], [3, 3]], [[2, 1], [3, 2]], [0.5, 0, 2, 0, 2.5], [-1, 2], -2),
]


@pytest.mark.parametrize(("positive", "negative", "alpha", "w", "b"), WORKED)
def test_worked_examples(positive, negative, alpha, w, b):
    problem = problem_of(positive, negative)
    best = vm.solve(problem)
    assert (best.alpha.tolist(), best.w.tolist(), best.b, best.proof) == (alpha, w, b, "exact")
    for route in (vm.reference.primal, vm.reference.dual):
        answer = route(problem)
        assert [*answer.alpha, *answer.w, answer.b] == pytest.approx([*alpha, *w, b], abs=1e-4)


def test_exclusive_or_under_a_polynomial_kernel():
    best = vm.solve(problem_of([[-1, 1], [1, -1]], [[-1, -1], [1, 1]], kernel=vm.kernels.Polynomial(2, 1, 1)))
    assert (best.alpha.tolist(), best.b, best.objective, best.proof) == ([1 / 8] * 4, 0, 1 / 4, "exact")


@pytest.mark.parametrize("case", lines("hard_margin.jsonl"), ids=lambda case: case["id"])
def test_awkward_hard_margins(case):
    problem = vm.Problem(case["X"], case["y"])
    if case["separable"]:
        best = vm.solve(problem)
        assert (best.w.tolist(), best.b) == (case["w"], case["b"])
        assert best.margin == pytest.approx(case["margin"], rel=1e-15, abs=0)
        return
    with pytest.raises(vm.NotSeparableError) as caught:
        vm.solve(problem)
    weights = caught.value.certificate.alpha
    for side in (problem.y > 0, problem.y < 0):
        assert weights[side].sum() == pytest.approx(1)
        assert weights[side] @ problem.X[side] == pytest.approx(
            caught.value.point, abs=1e-12 * np.abs(problem.X).max()
        )


@pytest.mark.parametrize("gap", [1e-300, 1e-4, 2000, 1e300])
def test_two_points_at_any_distance(gap):
    best = vm.solve(vm.Problem([[0], [gap]], [0, 1]))
    assert (best.w[0], best.b, best.margin) == (2 / gap, -1, gap / 2)


def test_real_data_unscaled():
    X, y = load_iris(return_X_y=True)
    assert vm.solve(vm.Problem(X[:100], y[:100])).margin == pytest.approx(0.817555769288821, rel=1e-14)
    with pytest.raises(vm.NotSeparableError):
        vm.solve(vm.Problem(X[50:], y[50:]))
    margin = vm.solve(vm.Problem(*load_breast_cancer(return_X_y=True))).margin
    assert margin == pytest.approx(4.13713684254531e-05, rel=1e-14, abs=0)


@given(
    vm.strategies.planted_problems(margin=st.sampled_from([1, 1e-6]), scale=st.sampled_from([1, 1e-9, 1e9]))
)
def test_planted_optima_are_found_exactly(planted):
    best = vm.solve(planted.problem)
    assert [*best.w, best.b] == [*planted.optimum.w, planted.optimum.b]


@given(vm.strategies.problems(rows=(2, 10), features=(1, 4)), st.randoms())
def test_a_useless_guess_does_not_change_the_answer(problem, random):
    guess = np.minimum([random.choice([0, 0.3, 50]) for _ in problem.y], problem.dual.upper) * problem.y
    found, best = search(Evaluator(problem.dual), [guess]), vm.solve(problem)
    assert found.bounds[0] <= best.bounds[1]
    assert best.bounds[0] <= found.bounds[1]


def test_b_is_an_interval_where_no_multiplier_is_free():
    best = vm.solve(problem_of([[4]], [[3]], C=0.5))
    assert (best.w[0], best.b_interval, best.b) == (0.5, (-2.5, -1.0), -1.75)


def test_a_row_of_weight_zero_takes_no_part():
    best = vm.solve(vm.Problem([[0], [2], [-9]], [0, 1, 1], sample_weight=[1, 1, 0]))
    assert (best.w[0], best.b, best.alpha[2]) == (1, -1, 0)


@pytest.mark.parametrize(
    "kernel", [vm.kernels.Linear(), vm.kernels.RBF(0.3), vm.kernels.Polynomial(3, 0.2, 1)], ids=str
)
@pytest.mark.parametrize("intercept", ["free", "penalised", "none"])
def test_every_form_of_one_problem_has_one_optimum(kernel, intercept):
    X, y = clouds()
    forms = [
        (X, kernel),
        (scipy.sparse.csr_matrix(X), kernel),
        (kernel(X, X), "precomputed"),
        (X, kernel.__call__),
    ]
    bounds = np.array(
        [vm.solve(vm.Problem(rows, y, 2, form, intercept=intercept)).bounds for rows, form in forms]
    )
    assert bounds[:, 0].max() <= bounds[:, 1].min()
    assert np.ptp(bounds) < 1e-7 * bounds.min()


def test_wide_sparse_data_is_not_made_dense():
    X = scipy.sparse.random_array(
        (400, 20_000_000), density=1e-6, rng=np.random.default_rng(0)
    )  # 64 GB if dense
    best = vm.solve(vm.Problem(X, np.arange(400) % 2, C=1))
    assert best.width <= 1e-7


@pytest.mark.parametrize(
    ("rows", "options"), [(20_000, {}), (20_000, {"C": 1}), (5000, {"C": 9, "loss": "squared_hinge"})]
)
def test_large_linear_problems(rows, options):
    X, y = clouds(rows, 10, apart=1 if options else 6)
    problem = vm.Problem(X, y, **options)
    best = vm.solve(problem)
    assert best.width <= 1e-7
    assert np.allclose(vm.smo(problem, tol=1e-6).w, best.w, atol=1e-4)


def test_a_kernel_problem_on_real_data_gets_a_narrow_bound_with_progress():
    X, digit = load_digits(return_X_y=True)
    steps = []
    with progress.sent_to(lambda *step: steps.append(step)):
        best = vm.solve(vm.Problem(X, digit % 2, C=1, kernel="rbf"))
    assert (best.proof, best.width <= 1e-7, len(steps) > 5) == ("bound", True, True)


@pytest.mark.parametrize("kernel", ["rbf", "poly", lambda A, B: A @ B.T])
def test_one_point_in_both_classes_is_not_separable_under_any_kernel(kernel):
    with pytest.raises(vm.NotSeparableError) as caught:
        vm.solve(problem_of([[1, 0.0], [5, 5]], [[1, -0.0]], kernel=kernel))
    assert vm.check_certificate(caught.value.certificate).passed


def test_an_indefinite_kernel_has_no_proof():
    with pytest.raises(vm.UndecidedError, match="positive semidefinite"):
        vm.solve(vm.Problem(*clouds(), C=1, kernel=vm.kernels.Sigmoid(1, 1)))


def test_too_many_rows_for_a_kernel_are_refused_with_what_would_fit():
    with pytest.raises(vm.InputError, match="20,000 rows would fit"):
        vm.solve(vm.Problem(*clouds(20_001), C=1, kernel="rbf"))


def test_newton_reaches_a_large_c_on_large_features():
    random = np.random.default_rng(0)
    X = random.normal([800, 33_000], [500, 13_000], (4000, 2))
    evaluator = Evaluator(vm.Problem(X, X[:, 0] + 300 * random.normal(size=4000) > 1900, C=1000).dual)
    assert prove_bound(evaluator, from_newton(evaluator), 0).width <= 1e-7


def test_a_hard_rbf_margin_is_given_up_at_once_only_if_it_is_too_thin_to_bound():
    random = np.random.default_rng(0)
    X = random.normal(size=(700, 2))
    noisy, tasks = X[:, 0] + random.normal(size=700) > 0, set()
    with (
        progress.sent_to(lambda task, *_: tasks.add(task)),
        pytest.raises(vm.UndecidedError, match="pass a C"),
    ):
        vm.solve(vm.Problem(X, noisy, kernel="rbf"))
    assert "Refining the multipliers" not in tasks
    vm.solve(vm.Problem(X, X[:, 0] > 0, kernel="rbf")).certificate.verify()
    vm.solve(vm.Problem(X, noisy, kernel=vm.kernels.RBF(300))).certificate.verify()


def test_a_sample_finds_the_optimum_of_one_class_under_a_kernel():
    problem = vm.OneClassProblem(np.random.default_rng(0).normal(size=(2100, 5)), 0.3, "rbf")
    evaluator = Evaluator(problem.dual)
    assert prove_bound(evaluator, from_sample(evaluator), 0.0).width <= 1e-7


def test_a_kernel_that_is_zero_everywhere():
    problem = vm.Problem([[0.0], [0.0]], [1, -1], 1.0, vm.kernels.Polynomial(2, 1.0, 0.0))
    assert vm.solve(problem).objective == 2
