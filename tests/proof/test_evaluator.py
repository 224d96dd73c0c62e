"""The error bounds, against 300-bit interval arithmetic."""

import flint
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import verify_margin as vm
from tests.samples import clouds
from verify_margin.proof.bound import prove_bound
from verify_margin.proof.definite import definite_shift
from verify_margin.proof.evaluator import Evaluator


def true_value(kernel, a, b):
    a, b = ([flint.arb(x) for x in row] for row in (a, b))
    if kernel.name == "rbf":
        return (-kernel.gamma * sum((p - q) * (p - q) for p, q in zip(a, b, strict=True))).exp()
    inner = kernel.gamma * sum(p * q for p, q in zip(a, b, strict=True)) + kernel.coef0
    return inner.tanh() if kernel.name == "sigmoid" else inner**kernel.degree


@given(
    st.sampled_from([vm.kernels.RBF(0.7), vm.kernels.Polynomial(5, 0.3, 1.1), vm.kernels.Sigmoid(0.2, -0.4)]),
    st.sampled_from([1e-3, 1, 30, 1e4]),
    st.sampled_from([0, 1e3, 1e9]),
    st.integers(0, 99),
)
def test_the_error_bound_holds(kernel, scale, offset, seed):
    X, y = clouds(8, 4, seed=seed)
    X[4:] = X[:4] + 0.3 / scale  # near pairs, where the expansion of a distance cancels
    X, beta = X * scale + offset, np.random.default_rng(seed).normal(size=8) * 100
    expansion = Evaluator(vm.Problem(X, y, 1, kernel).dual).expand(beta)
    with flint.ctx.workprec(300):
        for row, value, error in zip(
            X.tolist(), expansion.values.tolist(), expansion.error.tolist(), strict=True
        ):
            truth = sum(
                c * true_value(kernel, row, other) for c, other in zip(beta.tolist(), X.tolist(), strict=True)
            )
            assert abs(truth - value) <= error


@given(
    vm.strategies.overlapping_problems(
        rows=(2, 12),
        intercept=st.sampled_from(["free", "penalised", "none"]),
        loss=st.sampled_from(["hinge", "squared_hinge"]),
    ),
    st.integers(0, 99),
    st.sampled_from([1e-15, 1e-6, 1]),
)
def test_any_multipliers_in_the_box_give_a_true_bound(problem, seed, noise):
    best = vm.solve(problem)
    alpha = np.clip(
        best.alpha + noise * np.random.default_rng(seed).random(problem.n_rows), 0, problem.dual.upper
    )
    bound = prove_bound(Evaluator(problem.dual), alpha * problem.y, 0.0)
    assert bound.low <= best.bounds[0] <= best.bounds[1] <= bound.high


@pytest.mark.parametrize("scale", [1e-170, 1e170])
def test_no_bound_is_claimed_where_squares_leave_the_range_of_floats(scale):
    X, y = clouds()
    with pytest.raises(vm.UndecidedError, match="too large or too small"):
        prove_bound(Evaluator(vm.Problem(X * scale, y, C=1).dual), y, 0.0)


def test_definiteness_allows_rounding_and_no_more():
    X, y = clouds()
    for gram, rounding in ((X @ X.T, 1e-10), ((X @ X.T).astype(np.float32), 1e-3)):
        assert 0 < definite_shift(Evaluator(vm.Problem(gram, y, 1, "precomputed").dual)).max() < rounding
    for flaw in (-1e-8 * np.eye(len(y)), 1e-6 * np.tri(len(y))):
        with pytest.raises(vm.UndecidedError):
            definite_shift(Evaluator(vm.Problem(X @ X.T + flaw, y, 1, "precomputed").dual))
