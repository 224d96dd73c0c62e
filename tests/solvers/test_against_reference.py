"""Both solvers against the proof, and against CVXPY's primal and dual with none of the judge's code."""

from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verify_margin as vm
from tests.samples import problem_of, statuses
from verify_margin.checks.perceptron import judge_perceptron, novikoff_bound
from verify_margin.reference.solving import truth_of
from verify_margin.solvers import _descent


def objective(problem, solution):
    """The dual objective of a feasible α, as a textbook writes it."""
    alpha, used = solution.alpha, problem.costs > 0
    ridge = (alpha[used] ** 2 / (4 * problem.costs[used])).sum() if problem.loss == "squared_hinge" else 0
    return alpha.sum() - (alpha * problem.y) @ problem.gram() @ (alpha * problem.y) / 2 - ridge


def contract(problem, run, *claims):
    return judge_perceptron(problem, truth_of(problem), run, *claims)


@given(
    vm.strategies.separable_problems(
        margin=st.sampled_from([1, 0.01]),
        scale=st.sampled_from([1, 1e-3, 1e3]),
        offset=st.sampled_from([0, 100]),
    )
)
def test_smo_meets_every_condition(problem):
    solution = vm.smo(problem)
    assert solution.converged
    assert set(statuses(vm.check_solution(problem, solution)).values()) == {"pass"}


@pytest.mark.parametrize("newton", [True, False], ids=["with Newton steps", "pair steps alone"])
@pytest.mark.parametrize("large", [True, False], ids=["by working sets", "whole"])
def test_smo_agrees_with_cvxpy(newton, large):
    """The sizes at which SMO changes its method are lowered, so that generated problems reach each one."""
    soft = vm.strategies.weighted_problems(
        kernel=vm.strategies.kernels(), loss=st.sampled_from(["hinge", "squared_hinge"])
    )

    @settings(max_examples=25)
    @given(soft | vm.strategies.separable_problems(rows=(10, 40)))
    def agrees(problem):
        solution = vm.smo(problem, tol=1e-6)
        assert solution.converged
        for reference in (vm.reference.primal(problem), vm.reference.dual(problem)):
            assert objective(problem, solution) == pytest.approx(objective(problem, reference), rel=1e-5)
        vm.check_solution(problem, solution, tol=1e-4).assert_passed()

    with ExitStack() as stack:
        sets = stack.enter_context(
            patch.object(
                _descent.Subproblem,
                "_working_set",
                autospec=True,
                side_effect=_descent.Subproblem._working_set,
            )
        )
        if large:
            stack.enter_context(patch.multiple(_descent, WHOLE=4, BLOCK=12))
        if not newton:
            stack.enter_context(patch.object(_descent, "face_steps"))
        agrees()
    assert sets.called == large


@given(
    vm.strategies.separable_problems(),
    st.fixed_dictionaries(
        {
            "batch_size": st.sampled_from([1, 3, None]),
            "start": st.sampled_from(["zero", "random"]),
            "shuffle": st.booleans(),
            "learning_rate": st.sampled_from([1, 0.1]),
        }
    ),
)
def test_the_perceptron_keeps_its_contract(problem, options):
    run = vm.perceptron(problem, **options)
    verdict = contract(problem, run, run.converged, run.history.updates if run.history.novikoff else None)
    assert (run.converged, verdict.status, len(verdict.checks)) == (True, "pass", 1 + run.history.novikoff)


@given(vm.strategies.separable_problems())
def test_the_perceptron_keeps_to_novikoffs_bound_as_cvxpy_gives_it(problem):
    lifted = problem.replace(X=np.column_stack([problem.X, np.ones(problem.n_rows)]), intercept="none")
    for reference in (vm.reference.primal(lifted), vm.reference.dual(lifted)):
        bound = (lifted.X**2).sum(axis=1).max() * (reference.w @ reference.w)
        assert novikoff_bound(problem) == pytest.approx(bound, rel=1e-4)
        assert vm.perceptron(problem).history.updates <= bound * (1 + 1e-4)


@given(vm.strategies.conflicting_problems(rows=(2, 10)))
def test_the_perceptron_stops_and_says_so(problem):
    hard, run = problem.replace(C=None), vm.perceptron(problem, max_epochs=50)
    with pytest.raises(vm.UndecidedError, match="infeasible"):
        vm.reference.primal(hard)
    assert [contract(hard, run, claim).status for claim in (run.converged, True)] == ["pass", "fail"]


def test_the_svms_own_ratio_is_not_novikoffs_bound():
    problem = problem_of([[0.1]], [[0.0]])
    run = vm.perceptron(problem)
    assert 0.1**2 / vm.solve(problem).margin ** 2 < run.history.updates <= novikoff_bound(problem)
    assert contract(problem, run, True, novikoff_bound(problem) + 1).failed("novikoff")


def test_a_row_on_the_boundary_is_a_mistake():
    assert contract(problem_of([[1]], [[0]]), vm.Solution([1], 0)).failed("separates")
