import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

import verify_margin as vm
from verify_margin import strategies

SEARCH = settings(max_examples=500)


def margins(problem):
    best = vm.solve(problem)
    return problem.y * (problem.X @ best.w + best.b)


@given(st.data(), st.sampled_from([3, 0.5, 1e-5]), st.sampled_from([1, 1e-3, 1e6]), st.sampled_from([0, 100]))
def test_the_options_are_kept(data, margin, scale, offset):
    problem = data.draw(
        strategies.separable_problems(rows=(5, 9), features=3, margin=margin, scale=scale, offset=offset)
    )
    assert (5 <= problem.n_rows <= 9, problem.n_features) == (True, 3)
    assert vm.solve(problem).margin >= margin * scale * (1 - 1e-5)
    assert np.abs(problem.X - offset).max() <= 20 * scale


@pytest.mark.parametrize(
    "shape",
    [
        lambda p: p.n_rows == 2,
        lambda p: p.n_features == 1 and p.n_rows > 5,
        lambda p: p.n_features > p.n_rows > 2,
        lambda p: p.n_features > 2 and len(np.unique(p.X, axis=0)) < p.n_rows - 3,
        lambda p: (
            p.n_features > 2 and len(np.unique(p.X, axis=0)) > 3 and np.linalg.matrix_rank(p.X - p.X[0]) == 1
        ),
        lambda p: len(np.unique(p.X[np.isclose(margins(p), 1)], axis=0)) > p.n_features + 3,
        lambda p: p.n_rows > 10 and (p.y > 0).sum() == 1,
    ],
)
def test_awkward_shapes_are_reached(shape):
    both = strategies.separable_problems() | strategies.planted_problems().map(
        lambda planted: planted.problem
    )
    assert shape(find(both, shape, settings=settings(SEARCH, phases=["generate"])))


@pytest.mark.parametrize("strategy", [strategies.separable_problems(), strategies.overlapping_problems()])
def test_problems_shrink_to_a_few_rows_of_small_numbers(strategy):
    problem = find(strategy, lambda p: p.n_rows > 2 and p.n_features > 1 and p.X.any(), settings=SEARCH)
    assert problem.X.shape == (3, 2)
    assert set(np.abs(problem.X).flat) <= {0, 1, 2}


@given(strategies.all_bounded_problems())
def test_all_bounded(problem):
    best = vm.solve(problem)
    assert (best.alpha == problem.C).all()
    assert best.b_interval[0] < best.b_interval[1]


@given(strategies.zero_w_problems())
def test_zero_w(problem):
    assert not vm.solve(problem).w.any()


@given(strategies.conflicting_problems())
def test_conflicting(problem):
    assert set(map(tuple, problem.X[problem.y > 0])) & set(map(tuple, problem.X[problem.y < 0]))


@given(strategies.imbalanced_problems(rows=(20, 40)))
def test_imbalanced(problem):
    assert abs(problem.y.mean()) > 0.7


def test_weights_reach_zero():
    assert 0 in find(strategies.weighted_problems(), lambda p: not p.costs.all()).sample_weight


@pytest.mark.parametrize("options", [{"rows": 1}, {"features": (3, 2)}, {"margin": 0}, {"offset": 1e20}])
def test_bad_options_are_named(options):
    with pytest.raises(InvalidArgument, match=next(iter(options))):
        find(strategies.separable_problems(**options), lambda _: True)
