"""Every trap that breaks a naive checker."""

from functools import partial

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.svm import SVC

import verify_margin as vm
from tests import campaign
from tests.samples import answer_of, clouds, lines, problem_of, statuses
from verify_margin.checks import examine

TEXTBOOK = problem_of([[3, 3], [4, 3]], [[1, 1]])
X, y = clouds()


def verdicts(problem, solution):
    return {examine(problem, view).status for view in campaign.views(problem, solution)}


@pytest.mark.parametrize("case", lines("solutions.jsonl"), ids=lambda case: case["id"])
def test_outputs_of_public_implementations(case):
    settings = dict(case["kernel"])
    problem = vm.Problem(
        case["X"], case["y"], case["C"], vm.kernels.BY_NAME[settings.pop("name")](**settings)
    )
    assert (
        vm.check_solution(problem, vm.Solution(case["w"], case["b"], case["alpha"])).status == case["truth"]
    )


def test_a_slice_of_the_campaign():
    tally = campaign.run(120)
    assert tally["problems"] == 120
    assert len(tally) == 11, tally  # every kind of trial took place


def test_each_condition_is_reported_with_its_residual_and_row():
    report = vm.check_solution(TEXTBOOK, vm.Solution([0.5, 0.5], -2.25, [0.25, 0, 0.25]))
    checks = {check.name: check for check in report.checks}
    feasibility, slackness = checks["primal-feasibility"], checks["complementary-slackness"]
    assert (feasibility.residual, feasibility.threshold, feasibility.worst_row) == (
        pytest.approx(0.25),
        5e-3,
        0,
    )
    assert (slackness.status, slackness.worst_row, report.residual) == ("fail", 2, pytest.approx(0.25))
    assert {name for name, check in checks.items() if check.status == "pass"} == {
        "finite",
        "alpha-bounds",
        "alpha-balance",
        "stationarity",
        "reference-margin",
        "reference-w",
        "reference-f",
    }


def test_what_cannot_be_evaluated_is_not_shown_as_passed():
    without_alpha = statuses(vm.check_solution(TEXTBOOK, vm.Solution([0.5, 0.5], -2)))
    without_w = statuses(vm.check_solution(TEXTBOOK, vm.Solution(None, -2, [0.25, 0, 0.25])))
    assert {name for name, status in without_alpha.items() if status != "pass"} == {
        "alpha-bounds",
        "alpha-balance",
    }
    assert {name: status for name, status in without_w.items() if status != "pass"} == {
        "stationarity": "skipped"
    }


def test_perfect_accuracy_and_feasible_multipliers_hide_nothing():
    report = vm.check_solution(TEXTBOOK, vm.Solution([1, 1], -4, [0.5, 0, 0.5]))
    found = statuses(report)
    assert [
        found[name] for name in ("primal-feasibility", "alpha-bounds", "alpha-balance", "stationarity")
    ] == ["pass"] * 4
    assert (found["complementary-slackness"], report.status) == ("fail", "fail")


def test_a_wrong_alpha_fails_beside_a_right_w():
    problem = problem_of([[1], [3]], [[1], [-1]], C=1)
    best = vm.solve(problem)
    assert not vm.check_solution(problem, vm.Solution(best.w, best.b, best.alpha - [0.5, 0, 0.5, 0]))
    assert (
        statuses(vm.check_solution(problem, vm.Solution(best.w, best.b, -best.alpha)))["alpha-bounds"]
        == "fail"
    )


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_alpha_is_not_unique(share):
    assert verdicts(
        problem_of([[1], [1]], [[-1]]), vm.Solution([1], 0, [share / 2, (1 - share) / 2, 0.5])
    ) == {"pass"}


@pytest.mark.parametrize(
    ("b", "verdict"), [(-2.55, "fail"), (-2.5, "pass"), (-1.3, "pass"), (-1, "pass"), (-0.95, "fail")]
)
def test_b_may_lie_anywhere_in_its_interval(b, verdict):
    assert verdicts(problem_of([[4]], [[3]], C=0.5), vm.Solution([0.5], b, [0.5, 0.5])) == {verdict}


def test_costs_that_tie_only_on_paper_still_give_an_interval():
    problem = vm.Problem([[1], [0], [0], [0]], [1, 0, 0, 0], C=1, sample_weight=[0.3, 0.1, 0.1, 0.1])
    for b in (-0.9, 0.6):
        assert verdicts(problem, vm.Solution([0.3], b, problem.costs)) == {"pass"}


def test_w_can_be_zero():
    problem = problem_of([[0]], [[-1], [1]], C=1)
    assert verdicts(problem, vm.Solution([0], -1, [1, 0.5, 0.5])) == {"pass"}
    assert not vm.check_solution(problem, vm.Solution([0.1], -1))


def test_a_part_of_w_that_no_row_sees_is_still_wrong():
    assert not vm.check_solution(problem_of([[1, 0]], [[-1, 0]], C=1), vm.Solution([1, 0.05], 0))


def test_under_a_tiny_c_a_wrong_w_fails_though_it_moves_no_margin():
    problem = vm.Problem(X[:30], np.resize([1, -1], 30), C=1e-6)
    best = vm.solve(problem)
    assert vm.check_solution(problem, vm.Solution(best.w, best.b))
    assert not vm.check_solution(problem, vm.Solution(-best.w, best.b))


def test_the_duality_gap_does_not_mislead_at_a_huge_c():
    problem = vm.Problem(*clouds(apart=3), C=1e10)
    solution = answer_of(SVC(kernel="linear", C=1e10).fit(problem.X, problem.y), 40)
    assert examine(problem, solution).objective > 1e3 * vm.solve(problem).objective
    assert verdicts(problem, solution) == {"pass"}


@pytest.mark.parametrize("scale", [1e-8, 1, 1e8])
def test_interior_point_multipliers_at_any_scale(scale):
    inside = vm.reference.dual(vm.Problem(X, y, C=1))
    assert ((inside.alpha != 0) & (inside.alpha != 1)).all()
    problem = vm.Problem(X * scale, y, C=scale**-2)
    assert verdicts(problem, vm.Solution(inside.w / scale, inside.b, inside.alpha / scale**2)) == {"pass"}
    assert verdicts(
        problem, vm.Solution(1.1 * inside.w / scale, inside.b, 1.1 * inside.alpha / scale**2)
    ) == {"fail"}


@pytest.mark.parametrize(
    "case", [case for case in lines("hard_margin.jsonl") if case["separable"]], ids=lambda case: case["id"]
)
def test_the_rounded_optimum_passes_however_awkward_the_data(case):
    problem = vm.Problem(case["X"], case["y"])
    best, judge = vm.solve(problem), partial(examine, problem)
    assert judge(best).status == judge(vm.Solution(case["w"], case["b"])).status == "pass"
    assert (
        judge(vm.Solution(None, best.b, best.alpha)).status != "fail"
    )  # floats may not carry α finely enough
    assert judge(vm.Solution(case["w"], case["b"] + 0.05)).status == "fail"


def test_a_huge_c_is_not_a_hard_margin_on_small_data():
    problem = TEXTBOOK.replace(X=TEXTBOOK.X * 1e-6)
    report = vm.check_solution(problem, answer_of(SVC(kernel="linear", C=1e10).fit(problem.X, problem.y), 3))
    assert (report.status, report.causes) == ("fail", ["wrong-c"])


def test_an_indefinite_kernel_never_passes():
    problem = vm.Problem(X, y, 1, vm.kernels.Sigmoid(1, 1))
    solution = answer_of(SVC(kernel="sigmoid", gamma=1, coef0=1).fit(X, y), 40)
    report = vm.check_solution(problem, solution)
    assert (report.status, report.residual < 1e-3) == ("inconclusive", True)
    assert vm.check_solution(problem, vm.Solution(None, solution.b + 1, solution.alpha)).status == "fail"


def test_libsvm_on_uncentred_data_is_a_real_failure():
    problem = vm.Problem(X + 1000, y, C=1)
    report = vm.check_solution(problem, answer_of(SVC(kernel="linear").fit(problem.X, y), 40))
    assert (report.status, report.causes) == ("fail", ["float32-precision"])


@pytest.mark.parametrize("C", [None, 1])
@pytest.mark.parametrize("size", [1e8, 1e17, 1e300])
def test_huge_outputs_do_not_widen_the_tolerance(C, size):
    problem = problem_of([[1], [1]], [[-1], [-1]], C=C)
    for solution in [
        vm.Solution([size], 0),
        vm.Solution([1], size),
        vm.Solution(None, 0, [size] * 4),
        vm.Solution([1], 0, [size, 0.5 - size, 0.25, 0.25]),
        vm.Solution(None, 0.5, [size, 0.5 - size, 0.25, 0.25]),
    ]:
        assert vm.check_solution(problem, solution).status == "fail", solution


@pytest.mark.parametrize(
    "solution",
    [vm.Solution([np.nan, 1], 0), vm.Solution([1, 1], np.inf), vm.Solution(None, 0, [1, np.nan, 1])],
)
def test_nan_is_a_failure(solution):
    report = vm.check_solution(TEXTBOOK, solution)
    assert (report.status, report.causes) == ("fail", ["not-finite"])


def test_every_answer_to_an_impossible_problem_fails():
    report = vm.check_solution(problem_of([[0]], [[-1], [1]]), vm.Solution([0], -1))
    assert (report.status, report.proof.kind) == ("fail", "not-separable")


def test_where_floats_cannot_decide_the_verdict_says_so():
    problem = problem_of([[3e15 + 8]], [[3e15 + 1]])
    assert vm.check_solution(problem, vm.solve(problem)).status == "inconclusive"


@pytest.mark.parametrize(
    "solution", [vm.Solution([1], 0), vm.Solution(None, 0, [1, 1]), vm.Solution(None, 0), ([1, 1], 0)]
)
def test_a_solution_of_the_wrong_shape_is_bad_input(solution):
    with pytest.raises(vm.InputError):
        vm.check_solution(TEXTBOOK, solution)


def test_a_large_answer_is_judged_without_solving():
    problem = vm.Problem(*clouds(3000, 5), C=1)
    solution = vm.smo(problem)
    found = [examine(problem, view) for view in campaign.views(problem, solution)]
    assert {(verdict.status, verdict.truth) for verdict in found} == {("pass", None)}
    assert verdicts(problem, vm.Solution(solution.w, solution.b + 0.05, solution.alpha)) == {"fail"}


def test_an_interior_point_answer_on_a_flat_objective():
    """w = 0 is optimal, and a feature that only one row has is free to be a little off."""
    X = np.column_stack([np.random.default_rng(0).normal(size=900), 30 * np.eye(900)[1]])
    X[::3, 0] = (X[1::3, 0] + X[2::3, 0]) / 2
    problem = vm.Problem(np.vstack([X, X[1] * [1, 0]]), np.arange(901) % 3 == 0, C=10)
    problem = problem.replace(y=np.append(problem.y[:900], -1))
    assert vm.solve(problem).w == pytest.approx([0, 0], abs=1e-9)
    assert vm.check_solution(problem, vm.Solution([0, -1e-3], -1))
    assert not vm.check_solution(problem, vm.Solution([0, -1e-1], -1))


def census(rows, seed=0):
    """Unscaled features, as people's tables have them."""
    random = np.random.default_rng(seed)
    X = random.normal([5e4, 40, 0.5], [2e4, 12, 0.2], (rows, 3))
    return X, np.sign((X - X.mean(axis=0)) / X.std(axis=0) @ [1, 1, 1] + random.normal(size=rows))


@pytest.mark.parametrize("intercept", ["free", "penalised", "none"])
@pytest.mark.parametrize(("rows", "C"), [(200, 100), (5000, 1), (5000, 100)])
def test_unscaled_features_are_solved_and_the_optimum_passes(rows, C, intercept):
    problem = vm.Problem(*census(rows), C, intercept=intercept)
    best = vm.solve(problem)
    assert best.width <= 1e-7
    assert vm.check_solution(problem, vm.Solution(best.w, best.b)).status == "pass"
    assert "fail" not in verdicts(problem, best)
    assert vm.check_solution(problem, vm.Solution(best.w, best.b + 0.05)).status == "fail"


@pytest.mark.parametrize("intercept", ["free", "penalised", "none"])
def test_a_flipped_w_fails_on_tiny_features(intercept):
    problem = vm.Problem(X[:30] * 1e-4, np.resize([1, -1], 30), C=1, intercept=intercept)
    best = vm.solve(problem)
    assert vm.check_solution(problem, vm.Solution(best.w, best.b))
    assert vm.check_solution(problem, vm.Solution(-best.w, best.b)).status == "fail"


def test_heavy_rows_do_not_hide_the_pull_of_light_ones():
    """The heavy pair leaves b free in −1..1, and the light row then fixes it at 1."""
    problem = vm.Problem([[0], [0], [0]], [1, -1, 1], C=1, sample_weight=[1e8, 1e8, 1])
    assert vm.check_solution(problem, vm.Solution([0], 1))
    assert vm.check_solution(problem, vm.Solution([0], 0)).status == "fail"


def test_a_far_row_of_weight_zero_changes_nothing():
    problem = vm.Problem(np.vstack([X, [1e12] * 3]), [*y, 1], C=1, sample_weight=[1] * 40 + [0])
    best = vm.solve(problem)
    assert best.w == pytest.approx(vm.solve(vm.Problem(X, y, C=1)).w)
    assert verdicts(problem, best) == {"pass"}
    assert verdicts(problem, vm.Solution(best.w, best.b + 0.05, best.alpha)) == {"fail"}


def test_a_kernel_matrix_given_in_float32_can_pass():
    X, y = clouds(400, 2)
    gram = vm.kernels.RBF(0.5)(X, X).astype(np.float32)
    problem = vm.Problem(gram, y, 1, "precomputed")
    solution = answer_of(SVC(kernel="precomputed").fit(gram, y), 400)
    assert verdicts(problem, solution) == {"pass"}
    assert verdicts(problem, vm.Solution(None, solution.b + 0.05, solution.alpha)) == {"fail"}


def test_full_data_in_sparse_storage_is_proved_as_tightly():
    problem = vm.Problem(csr_array(X + 1e6), y, 1, vm.kernels.RBF(0.5))
    assert vm.solve(problem).width <= 1e-7


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("intercept", ["free", "penalised"])
def test_alpha_out_of_bounds_is_not_blamed_on_rounding(kernel, intercept):
    random = np.random.default_rng(1)
    rows = random.normal(size=(30, 2))
    pose = partial(
        vm.Problem, rows, rows[:, 0] + random.normal(size=30) > 0, kernel=kernel, intercept=intercept
    )
    other = vm.solve(pose(C=2))
    verdict = examine(pose(C=1), vm.Solution(other.w, other.b, other.alpha))
    assert verdict.failed("alpha-bounds")
    assert not [check.name for check in verdict.checks if "float64" in check.note]
