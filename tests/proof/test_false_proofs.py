"""Nothing false is proved, and no small certificate costs much to check."""

import json
import math
import sys

import numpy as np
import pytest
from scipy.sparse import random_array, vstack

import verify_margin as vm
from tests.samples import python


def certificate(path, claim, alpha, **problem):
    usual = {"sample_weight": None, "loss": "hinge", "intercept": "free", "intercept_scaling": 1}
    witness = {"rows": list(range(len(alpha))), "alpha": alpha}
    content = {"format": "verify-margin-certificate", "version": 1, "claim": claim, "witness": witness}
    path.write_text(json.dumps(content | {"problem": usual | problem}))
    return path


@pytest.mark.parametrize(("x", "gamma"), [(1e155, 1e-312), (1e-160, 1e308), (1e50, 1e-102)])
def test_a_distance_that_leaves_the_range_of_floats(x, gamma):
    problem = vm.Problem([[x], [-x]], [1, -1], kernel=vm.kernels.RBF(gamma))
    optimum = -1 / math.expm1(-4 * (gamma * x) * x)
    try:
        low, high = vm.solve(problem).bounds
    except vm.UndecidedError:
        assert x != 1e50
    else:
        assert low <= optimum <= high
    found = vm.smo(problem)
    assert not found.converged or found.alpha == pytest.approx(optimum, rel=1e-2)


@pytest.mark.parametrize("weight", [0, 1e-9, 1])
def test_a_large_row_does_not_excuse_an_indefinite_kernel(tmp_path, weight):
    """The dual reaches 20,200."""
    problem = {
        "X": [[1, 3, 0], [3, 1, 0], [0, 0, 2**23]],
        "y": [1, -1, 1],
        "C": 100,
        "sample_weight": [1, 1, weight],
    }
    claim = {"kind": "bound", "bounds": [0, 1000]}
    path = certificate(tmp_path / "c.json", claim, ["1/1000"] * 2, kernel={"name": "precomputed"}, **problem)
    assert "not symmetric positive semidefinite" in vm.check_certificate(path).summary


def test_a_row_of_weight_zero_does_not_spoil_a_definite_kernel():
    problem = vm.Problem([[1, 0, 9], [0, 1, 9], [9, 9, -1]], [1, -1, 1], 1, "precomputed", [1, 1, 0])
    assert vm.solve(problem).objective == pytest.approx(1)


def test_one_row_in_both_classes_of_a_wide_table():
    X, y = random_array((2000, 50_000), density=1e-3, format="csr", rng=0), np.resize([1, -1], 2000)
    with pytest.raises(vm.NotSeparableError) as error:
        vm.solve(vm.Problem(vstack([X, X[[0]]]), [*y, -y[0]]))
    assert vm.check_certificate(error.value.certificate).passed


LONG = np.random.default_rng(0).random((200, 2)) * [1e-300, 1]
WIDE = {"X": {"n_features": 10**8, "starts": [0, 1, 2], "columns": [0, 0], "values": [1, 1]}, "y": [1, -1]}
EXACT = {"kind": "exact", "w": None, "b_interval": [0, 0], "margin": 1, "bounds": [0, 1]}
DEGREE_64 = {"name": "polynomial", "gamma": 0.1, "degree": 64, "coef0": 1}


@pytest.mark.skipif(sys.platform != "linux", reason="it reads its peak memory from /proc")
def test_small_certificates_are_cheap_to_check(tmp_path):
    linear = WIDE | {"kernel": {"name": "linear"}}
    cases = [
        (EXACT, {"X": LONG.tolist(), "y": [1, -1] * 100, "C": 1, "kernel": DEGREE_64}),
        ({"kind": "not-separable"}, linear | {"C": None}),
        (EXACT, linear | {"C": 1}),
        (EXACT | {"w": [0]}, linear | {"C": 1}),
        ({"kind": "bound", "bounds": [1, 3]}, linear | {"C": 1}),
    ]
    paths = [
        certificate(tmp_path / f"{i}.json", claim, ["1"] * len(problem["y"]), **problem)
        for i, (claim, problem) in enumerate(cases)
    ]
    script = """
import sys, verify_margin as vm
for path in sys.argv[1:]:
    try: print(vm.check_certificate(path).status)
    except vm.InputError: print("refused")
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    *statuses, kilobytes = python("-c", script, *paths, timeout=60).stdout.split()
    assert (statuses, int(kilobytes) < 400_000) == (["refused", "pass", "fail", "fail", "pass"], True)


def test_solve_gives_a_bound_where_exact_numbers_would_be_too_long():
    kernel = vm.kernels.Polynomial(64, 0.1, 1)
    assert vm.solve(vm.Problem(LONG, [1, -1] * 100, 1, kernel)).proof == "bound"
