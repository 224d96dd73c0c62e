import numpy as np

from verify_margin import Problem, kernels
from verify_margin.solvers._gram import gram_of


def test_the_vectorised_exponential_is_accurate_down_to_underflow():
    x = np.linspace(-30, 30, 2001)
    problem = Problem(x[:, None], x > 0, kernel=kernels.RBF(1.0))
    row = gram_of(problem, np.arange(len(x)), cache_mb=1, centred=True).times(1.0 * (x == 0))
    error = np.abs(row - np.exp(-(x**2)))
    assert (error <= 1e-15 * (1 + x**2) * row + 1e-307).all()


def test_products_stay_right_as_the_cache_turns_over():
    random = np.random.default_rng(0)
    problem = Problem(random.normal(size=(200, 3)), np.arange(200) % 2, kernel="rbf")
    gram, K = gram_of(problem, np.arange(200), cache_mb=0.05, centred=True), problem.gram()
    for count in random.integers(1, 60, size=50):
        rows, weights = random.permutation(80)[:count], random.normal(size=count)
        np.testing.assert_allclose(gram.combine(rows, weights), weights @ K[rows], atol=1e-13)
