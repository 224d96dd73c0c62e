import shutil

import pytest
from hypothesis import given, settings
from sklearn.svm import SVC

import verify_margin as vm
from tests.samples import EXAMPLES, python
from tests.zoo.linear import TextbookSVM

USERS_TESTS = """
import verify_margin as vm
from my_svm import SVM

class Local(SVM):
    pass

@vm.parametrize_with_checks([Local], examples=10, expected_failures={"soft-margin": "b is averaged"})
def test_declared(solver, check):
    check(solver)

@vm.parametrize_with_checks([SVM], examples=10, expected_failures={"SVM-predict": "not so"})
def test_undeclared(check):
    check()
"""


def test_one_item_for_each_property_under_xdist(scratch):
    shutil.copy(EXAMPLES / "my_svm.py", scratch)
    (scratch / "test_mine.py").write_text(USERS_TESTS)
    output = python("-m", "pytest", "-n", 2, "-rA").stdout
    for line in [
        "PASSED test_mine.py::test_declared[Local-hard-margin]",
        "XFAIL test_mine.py::test_declared[Local-soft-margin] - b is averaged",
        "FAILED test_mine.py::test_undeclared[SVM-soft-margin]",
        "FAILED test_mine.py::test_undeclared[SVM-predict]",
        "wrong-intercept",
        "it takes no sample_weight",
    ]:
        assert line in output


def test_a_misspelt_expected_failure_is_refused():
    with pytest.raises(vm.InputError, match="soft-margin"):
        vm.parametrize_with_checks([TextbookSVM], expected_failures={"soft": "why"})


def test_assert_passed_shrinks_inside_the_users_own_property():
    @given(vm.strategies.separable_problems())
    def mine(problem):
        best = vm.smo(problem)
        vm.check_solution(problem, vm.Solution(best.w, best.b + (problem.n_rows > 2))).assert_passed()

    with pytest.raises(AssertionError, match="3 rows, 1 feature"):
        mine()


@settings(max_examples=1)
@given(vm.strategies.overlapping_problems())
def test_check_solver_works_inside_a_property(problem):
    vm.check_solver(TextbookSVM, examples=3, data=problem, envelope=False).assert_passed()


def test_an_items_name_is_the_same_in_every_process():
    @vm.parametrize_with_checks([SVC(kernel=lambda A, B: A @ B.T)])
    def test(check): ...

    assert not any("0x" in item.id for item in test.pytestmark[0].args[1])
