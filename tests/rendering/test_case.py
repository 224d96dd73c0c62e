import tracemalloc
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from verify_margin import kernels, rendering
from verify_margin.problem import Problem
from verify_margin.rendering.case import describe_case
from verify_margin.rendering.figures import case_figures
from verify_margin.results import Findings
from verify_margin.solution import Solution

from .samples import blobs, failing_solver, fit, judged, not_separable

THREE = Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
BEST = Solution([0.5, 0.5], -2, [0.25, 0, 0.25])


def offsets(points, line):
    """The signed distance of each point from a straight line."""
    start, (across, up) = line[0], np.subtract(line[1], line[0])
    return np.subtract(points, start) @ [-up, across] / np.hypot(across, up)


def test_a_small_case_holds_every_row_and_both_answers():
    case = failing_solver().case
    assert [
        (row.index, row.x, row.y, row.cost, row.alpha, row.margin, row.at_fault) for row in case.rows
    ] == [
        (0, [3, 3], 1, 1, 0.25, 0.75, True),
        (1, [4, 3], 1, 1, 0, 1.25, False),
        (2, [1, 1], -1, 1, 0.25, 1.25, True),
    ]
    assert (case.candidate.w, case.candidate.b) == ([0.5, 0.5], -2.25)
    assert case.candidate.margin == pytest.approx(2**0.5)
    for boundary, sums in ((case.picture.candidate, [4.5, 2.5, 6.5]), (case.picture.optimum, [4, 2, 6])):
        assert np.sum(boundary.zero + boundary.margins, axis=2) == pytest.approx(np.transpose([sums, sums]))


def test_w_is_derived_from_alpha():
    assert describe_case(THREE, solution=Solution(None, -2, BEST.alpha)).candidate.w == [0.5, 0.5]


def test_after_a_crash_the_rows_do_not_borrow_the_optimum():
    case = describe_case(THREE, optimum=BEST, error="ZeroDivisionError")
    assert {(row.alpha, row.margin) for row in case.rows} == {(None, None)}
    assert case.picture.optimum.zero
    assert case.picture.candidate is None


@pytest.mark.parametrize("n_features", [1, 2, 3, 40])
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_rows_are_drawn_at_their_true_distance_from_both_boundaries(n_features, store):
    X, y = blobs(30, n_features)
    answers = {"optimum": fit(Problem(X, y, C=4))[0], "candidate": fit(Problem(X, y, C=0.05))[0]}
    problem = Problem(store(X), y, C=4)
    picture = describe_case(problem, solution=answers["candidate"], optimum=answers["optimum"]).picture
    for name, answer in answers.items():
        true = (X @ answer.w + answer.b) / np.linalg.norm(answer.w)
        drawn = offsets(picture.points, getattr(picture, name).zero[0])
        assert drawn * np.sign(drawn @ true) == pytest.approx(true)


def test_with_parallel_boundaries_the_second_axis_still_spreads_the_rows():
    problem = Problem(*blobs(30, 5), C=1)
    best, _ = fit(problem)
    picture = describe_case(problem, solution=Solution(best.w, best.b + 0.3), optimum=best).picture
    assert np.std(picture.points, axis=0)[1] > 0.8


def test_a_kernels_curves_lie_on_its_levels():
    problem = Problem(*blobs(40, 2), C=4, kernel=kernels.RBF(0.5))
    best, margins = fit(problem)
    case = describe_case(problem, solution=best, margins=margins)
    beta, boundary = best.alpha * problem.y, case.picture.candidate
    for lines, level in ((boundary.zero, 0), (boundary.margins, 1)):
        values = problem.kernel(np.vstack(lines), problem.X) @ beta + best.b
        assert np.abs(values) == pytest.approx(level, abs=0.02)
    assert case.candidate.margin == pytest.approx((beta @ problem.gram() @ beta) ** -0.5)


@pytest.mark.parametrize("kind", ["many features", "precomputed", "too narrow for a grid"])
def test_where_no_curve_would_be_true_rows_are_drawn_at_their_decision_values(kind):
    X, y = blobs(40, 5 if kind == "many features" else 2)
    problem = Problem(X, y, C=4, kernel=kernels.RBF(1e5 if "narrow" in kind else 0.5))
    if kind == "precomputed":
        problem = Problem(problem.gram(), y, C=4, kernel="precomputed")
    true = np.transpose([y * fit(problem)[1], y * fit(problem, C=0.5)[1]])
    assert np.array(judged(problem, C=0.5).picture.points) == pytest.approx(true)


def test_a_kernel_that_is_defined_only_on_the_rows_is_still_drawn():
    table = np.array([[2.0, 1], [1, 2]])
    problem = Problem([[0], [1]], [1, -1], kernel=lambda A, B: table[np.ix_(*(ids(M) for M in (A, B)))])

    def ids(M):
        return [{0.0: 0, 1.0: 1}[value] for value in M[:, 0]]

    assert describe_case(problem, solution=Solution(alpha=[1, 1])).picture.points == [(1, 0), (-1, 1)]


def test_w_of_zero_has_no_boundary_and_says_so():
    case = describe_case(Problem(*blobs(6, 4), C=1), solution=Solution(np.zeros(4), 1))
    assert case.picture.candidate.zero == []
    assert "the same at every row" in case.picture.caption
    assert "no boundary in view" in rendering.case_svg(case)


def test_hulls_and_their_common_point():
    picture = not_separable().case.picture
    assert picture.common_point == (1, 1)
    assert picture.hulls == [[(0, 0), (2, 2), (0, 1.5)], [(0, 2), (2, 0), (3, 1)]]


def test_the_common_point_of_many_features_is_inside_both_drawn_hulls():
    X, y = blobs(3000, 7)
    X[1::2] += X[::2].mean(axis=0) - X[1::2].mean(axis=0)
    picture = describe_case(Problem(X, y), hull_weights=np.full(3000, 1 / 1500)).picture
    for hull in picture.hulls:
        assert all(offsets(picture.common_point, (hull[i - 1], hull[i])) > 0 for i in range(len(hull)))


def test_a_large_case_keeps_the_worst_rows_the_support_and_a_rare_class():
    X, y = blobs(200_000, 3)
    y[:], y[7] = -1, 1
    alpha = np.zeros(len(y))
    alpha[[11, 150_000]] = 1
    at_fault = list(range(199_999, 190_000, -1))
    arguments = {"solution": Solution([1, 0, 0], 0, alpha), "at_fault": at_fault}
    case = describe_case(Problem(X, y, C=1), **arguments)
    assert {7, 11, 150_000, *at_fault[:200]} <= {row.index for row in case.rows}
    assert len(case.rows) == len(case.picture.points) <= 1000
    assert all(row.at_fault == (row.index > 190_000) for row in case.rows)
    assert (case.n_at_fault, case.worst_rows[:2]) == (9999, [199_999, 199_998])
    assert case == describe_case(Problem(X, y, C=1), **arguments)


def test_the_work_for_a_large_kernel_model_is_bounded():
    pairs = []

    def kernel(A, B):
        pairs.append(len(A) * len(B))
        return A @ B.T

    X, y = blobs(100_000, 2)
    answer = Solution(alpha=np.ones(len(y)))
    case = describe_case(
        Problem(X, y, C=1, kernel=kernel), solution=answer, margins=y * X[:, 0], optimum=answer
    )
    assert sum(pairs) < 5e6
    assert [x for x, _ in case.picture.points] == [row.x[0] for row in case.rows]


def test_wide_sparse_rows_stay_sparse():
    generator = np.random.default_rng(0)
    X = sparse.csr_array((np.ones(5000), (np.arange(5000) // 10, generator.integers(100_000, size=5000))))
    problem = Problem(X, np.resize([1, -1], 500), C=1)
    tracemalloc.start()
    case = describe_case(problem, solution=Solution(alpha=np.ones(500)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6  # the dense rows would take 400 MB
    assert len(case.picture.points) == 500


@st.composite
def strange_cases(draw):
    n_rows, n_features = draw(st.integers(2, 5)), draw(st.integers(1, 3))
    ordinary = st.sampled_from([0.0, 1.0, -1.0, 0.5, 3.0])

    def numbers(size, elements):
        return np.array(draw(st.lists(elements, min_size=size, max_size=size)))

    def vector(size):
        if draw(st.integers(0, 3)) == 0:
            return None
        return numbers(
            draw(st.sampled_from([size] * 5 + [0])), draw(st.sampled_from([ordinary, st.floats()]))
        )

    def solution():
        return Solution(
            vector(n_features), draw(ordinary | st.floats()), vector(n_rows), decision=vector(n_rows)
        )

    finite = st.floats(allow_nan=False, allow_infinity=False)
    X = numbers(n_rows * n_features, draw(st.sampled_from([ordinary, finite]))).reshape(n_rows, -1)
    problem = Problem(
        draw(st.sampled_from([np.asarray, sparse.csr_array]))(X),
        np.resize([1, -1], n_rows),
        C=draw(st.sampled_from([None, 1e-200, 1, 1e200])),
        kernel=draw(st.sampled_from([kernels.Linear(), kernels.RBF(), kernels.Polynomial()])),
        loss=draw(st.sampled_from(["hinge", "squared_hinge"])),
    )
    if draw(st.integers(0, 5)) == 0:
        return describe_case(problem, hull_weights=np.array([1.0, 1.0] + [0.0] * (n_rows - 2)))
    return describe_case(
        problem, solution=solution(), margins=vector(n_rows), optimum=solution(), at_fault=[1]
    )


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=150)
@given(strange_cases())
def test_any_answer_can_be_described_and_drawn(case):
    findings = Findings(kind="solution", subject="odd", status="fail", summary="", case=case)
    assert "← at fault" in rendering.to_text(findings) or not case.n_at_fault
    for figure in case_figures(findings):
        for path in ElementTree.fromstring(figure.svg).iterfind(".//{*}path"):
            assert "n" not in path.get("d")  # neither nan nor inf
