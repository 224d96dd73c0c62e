import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import verify_margin as vm
from tests.samples import python

X, y = [[0.0, 1], [2, 3], [4, 4]], [0, 1, 1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"X": [[0, np.nan], [1, 1], [2, 2]]}, r"X\[0, 1\] is nan"),
        ({"intercept": "penalised", "intercept_scaling": 1e200}, "out of range"),
        ({"X": scipy.sparse.csr_array([[0, 1], [np.inf, 1], [2, 2]])}, r"X\[1, 0\] is inf"),
        ({"X": np.ma.masked_equal(X, 3)}, r"X\[1, 1\] is nan"),
        ({"X": [[0, 1], [1], [2, 2]]}, "ragged"),
        ({"X": [], "y": []}, "empty"),
        ({"X": [1, 2, 3]}, "reshape"),
        ({"X": [["a"], ["b"], ["c"]]}, "not a table of real numbers"),
        ({"X": np.array(X) * 1j}, "complex"),
        ({"y": [1, 1, 1]}, "one class"),
        ({"y": [1, 2, 3]}, "3 classes"),
        ({"y": [0, 1]}, "3 rows but y"),
        ({"y": [0, 1, np.nan]}, "NaN"),
        ({"y": ["a", None, "b"]}, "missing labels"),
        ({"C": 0}, "positive"),
        ({"C": np.nan}, "positive"),
        ({"C": 1, "sample_weight": [1, -1, 1]}, "negative"),
        ({"C": 1, "sample_weight": [0, 1, 1]}, "class 0 has weight 0"),
        ({"C": 1, "class_weight": {7: 2}}, "labels are 0 and 1"),
        ({"loss": "log"}, "hinge, squared_hinge"),
        ({"kernel": "gauss"}, "choose from"),
        ({"kernel": "precomputed"}, "square"),
    ],
)
def test_bad_input_gets_one_line_with_the_cause(arguments, words):
    with pytest.raises(vm.InputError, match=words) as caught:
        vm.Problem(**{"X": X, "y": y} | arguments)
    assert "\n" not in str(caught.value)


def test_the_larger_label_is_positive_and_weights_multiply():
    problem = vm.Problem(
        pd.DataFrame(X), pd.Series(["no", "yes", "no"]), 2, sample_weight=[1, 3, 0], class_weight={"yes": 5}
    )
    assert problem.y.tolist() == [-1, 1, -1]
    assert problem.costs.tolist() == [2, 30, 0]


def test_a_later_change_to_the_array_does_not_reach_the_problem():
    rows = np.array(X)
    problem = vm.Problem(rows, y)
    rows[:] = 0
    assert problem.X.tolist() == X


def test_the_repr_of_a_small_problem_rebuilds_it():
    problem = vm.Problem(X, y, 0.5, vm.kernels.RBF(2), [1, 2, 3], "squared_hinge", "none")
    again = eval(repr(problem), {"Problem": vm.Problem, "RBF": vm.kernels.RBF})
    assert vm.solve(again).objective == vm.solve(problem).objective


def test_importing_loads_nothing_heavy():
    code = "import sys, verify_margin, verify_margin.pytest_plugin, verify_margin.cli; print(*sys.modules)"
    assert not {"numpy", "cvxpy", "numba", "sklearn", "hypothesis"} & set(
        python("-c", code, check=True).stdout.split()
    )


@pytest.mark.parametrize("storage", [np.array, scipy.sparse.csr_array])
def test_a_problem_cannot_go_stale(storage):
    X, weight = storage([[3.0, 3], [4, 3], [1, 1]]), np.ones(3)
    problem = vm.Problem(X, [1, 1, -1], C=1, sample_weight=weight)
    X *= 2
    weight *= 0.01
    with pytest.raises(AttributeError):
        problem.C = 0.01
    for numbers in (
        getattr(problem.X, "indices", problem.X),
        problem.y,
        problem.sample_weight,
        problem.costs,
    ):
        with pytest.raises(ValueError, match="read-only"):
            numbers[0] = 0
    assert list(vm.solve(problem).w) == [0.5, 0.5]
