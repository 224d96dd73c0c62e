import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import verify_margin as vm
from tests.samples import problem_of, statuses
from verify_margin.checks import Judge
from verify_margin.checks.perceptron import judge_perceptron, novikoff_bound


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
    verdict = judge_perceptron(
        Judge(problem), run, run.converged, run.history.updates if run.history.novikoff else None
    )
    assert (run.converged, verdict.status, len(verdict.checks)) == (True, "pass", 2 + run.history.novikoff)
    assert (problem.y * (problem.X @ run.w + run.b)).min() / np.linalg.norm(run.w) <= vm.solve(
        problem
    ).margin * (1 + 1e-12)


@given(vm.strategies.conflicting_problems(rows=(2, 10)))
def test_the_perceptron_stops_and_says_so(problem):
    judge = Judge(problem.replace(C=None))
    run = vm.perceptron(problem, max_epochs=50)
    assert [judge_perceptron(judge, run, claim, None).status for claim in (run.converged, True)] == [
        "pass",
        "fail",
    ]


def test_the_svms_own_ratio_is_not_novikoffs_bound():
    problem = problem_of([[0.1]], [[0.0]])
    run = vm.perceptron(problem)
    assert 0.1**2 / vm.solve(problem).margin ** 2 < run.history.updates <= novikoff_bound(problem)
    assert judge_perceptron(Judge(problem), run, True, novikoff_bound(problem) + 1).failed("novikoff")


def test_a_row_on_the_boundary_is_a_mistake():
    assert judge_perceptron(Judge(problem_of([[1]], [[0]])), vm.Solution([1], 0), None, None).failed(
        "separates"
    )
