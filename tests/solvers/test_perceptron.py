from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse
from sklearn.linear_model import Perceptron

from verify_margin import InputError, Problem, Solution, kernels
from verify_margin.solvers import perceptron

EXAMPLE = Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
XOR = Problem([[-1, 1], [1, -1], [-1, -1], [1, 1]], [1, 1, -1, -1])


def integers(rows, noise=0, seed=0):
    """Small whole numbers, on which every form of the perceptron is exact."""
    random = np.random.default_rng(seed)
    X = random.integers(-4, 5, size=(rows, 4)).astype(float)
    return Problem(X, X @ [2, -1, 1, 0] + noise * random.normal(size=rows) > 1.5)


def textbook(problem, batch_size, epochs):
    """(w, b), the updates made, and (loss, mistakes) after each pass."""
    Z = np.c_[problem.X, np.ones(problem.n_rows)] * problem.y[:, None]
    v, updates, history = np.zeros(Z.shape[1]), 0, []
    for _ in range(epochs):
        for batch in np.split(Z, range(batch_size, len(Z), batch_size)):
            wrong = batch[batch @ v <= 0]
            v, updates = v + wrong.sum(axis=0), updates + (len(wrong) > 0)
        history.append((-(Z @ v)[Z @ v <= 0].sum(), (Z @ v <= 0).sum()))
    return v.tolist(), updates, history


@pytest.mark.parametrize("dual", [False, True])
def test_worked_example(dual):
    solution = perceptron(EXAMPLE, dual=dual)
    assert (solution.w.tolist(), solution.b, solution.converged) == ([1, 1], -3, True)
    assert solution.history.updates == 7
    assert solution.history.mistakes.tolist() == [1, 1, 2, 1, 0]
    assert solution.history.loss.tolist() == [4, 1, 4, 2, 0]


def test_worked_example_updates_the_rows_in_order():
    after = [perceptron(EXAMPLE, dual=True, max_epochs=epochs).alpha for epochs in range(1, 6)]
    _, rows = np.nonzero(np.diff(after, axis=0, prepend=0))
    assert (rows + 1).tolist() == [1, 3, 3, 3, 1, 3, 3]


@pytest.mark.parametrize("rows", [50, 2100])  # the dual form takes the larger in chunks
@pytest.mark.parametrize("batch_size", [1, 7, 300, None])
@pytest.mark.parametrize("dual", [False, True])
@pytest.mark.parametrize("layout", [np.asarray, scipy.sparse.csr_array])
def test_every_form_follows_the_textbook(rows, batch_size, dual, layout):
    problem, epochs = integers(rows, noise=5), 20 if rows == 50 else 3
    solution = perceptron(
        problem.replace(X=layout(problem.X)), batch_size=batch_size, dual=dual, max_epochs=epochs
    )
    history = solution.history
    ours = [*solution.w, solution.b], history.updates, list(zip(history.loss, history.mistakes, strict=True))
    assert ours == textbook(problem, batch_size or rows, epochs)
    assert history.novikoff == (batch_size == 1)


def test_agrees_with_scikit_learn():
    problem = integers(300, noise=3)
    ours = perceptron(problem, learning_rate=0.25, max_epochs=7)
    theirs = Perceptron(eta0=0.25, max_iter=7, tol=None, shuffle=False).fit(problem.X, problem.y)
    assert [*ours.w, ours.b] == [*theirs.coef_[0], *theirs.intercept_]


@pytest.mark.parametrize("dual", [False, True])
@pytest.mark.parametrize("rows", [80, 2100])
@pytest.mark.parametrize("options", [{}, {"batch_size": None}, {"start": "random"}, {"shuffle": True}])
def test_separates_separable_data(rows, options, dual):
    problem = integers(rows)
    solution = perceptron(problem, dual=dual, **options)
    assert (solution.converged, solution.message) == (True, "")
    assert (problem.y * (problem.X @ solution.w + solution.b) > 0).all()
    assert solution.history.mistakes[-1] == 0
    assert solution.history.mistakes[:-1].all()
    assert solution.history.novikoff == (options in ({}, {"shuffle": True}))


@pytest.mark.parametrize("dual", [False, True])
def test_separation_is_strict_in_exact_arithmetic(dual):
    """A rate of 0.1 leaves margins that should be 0 at about ±1e-17."""
    for seed in range(150):
        problem = integers(12, seed=seed)
        solution = perceptron(problem, learning_rate=0.1, dual=dual)
        v = [Fraction(value) for value in (*solution.w, solution.b)]
        for x, y in zip(problem.X.astype(int).tolist(), problem.y, strict=True):
            assert y * np.dot([*x, 1], v) > 0


def test_says_so_on_data_that_is_not_separable():
    solution = perceptron(XOR)
    assert (solution.converged, solution.iterations) == (False, 1_000_000)
    assert "not separable" in solution.message


def test_kernel_perceptron():
    problem = XOR.replace(kernel=kernels.Polynomial(degree=2))
    for form in (problem, problem.replace(X=problem.gram(), kernel="precomputed")):
        solution = perceptron(form)
        assert (solution.w, solution.alpha.tolist(), solution.b, solution.converged) == (
            None,
            [1] * 4,
            0,
            True,
        )


@pytest.mark.parametrize("start", ["zero", "random"])
@pytest.mark.parametrize("dual", [False, True])
def test_no_intercept(start, dual):
    solution = perceptron(Problem([[1, 2], [2, 1]], [1, -1], intercept="none"), start=start, dual=dual)
    assert (solution.b, solution.converged) == (0, True)
    assert not perceptron(EXAMPLE.replace(intercept="none"), start=start, dual=dual, max_epochs=99).converged


@pytest.mark.parametrize("options", [{"start": "random"}, {"shuffle": True}])
def test_the_seed_decides(options):
    first, again, other = (perceptron(integers(80), seed=seed, **options).w.tolist() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("dual", [False, True])
def test_goes_on_from_an_earlier_solution(dual):
    solution = perceptron(EXAMPLE, dual=dual, start=perceptron(EXAMPLE, dual=dual, max_epochs=2))
    assert (solution.w.tolist(), solution.b, solution.history.updates) == ([1, 1], -3, 4)
    assert not solution.history.novikoff
    finished = perceptron(EXAMPLE, dual=dual, start=solution)
    assert (finished.converged, finished.history.updates, finished.history.loss.tolist()) == (True, 0, [0])


def test_goes_on_with_new_rows():
    problem, solution = integers(90, noise=3), "zero"
    for rows in np.split(np.arange(90), 3):
        solution = perceptron(problem.subset(rows), start=solution, max_epochs=1)
    assert [*solution.w, solution.b] == textbook(problem, batch_size=1, epochs=1)[0]


@pytest.mark.parametrize("dual", [False, True])
def test_a_row_of_weight_zero_takes_no_part(dual):
    problem = Problem([[9, 9], *EXAMPLE.X], [-1, *EXAMPLE.y], sample_weight=[0, 1, 5, 1])
    solution = perceptron(problem, dual=dual)
    assert (solution.w.tolist(), solution.b, solution.converged) == ([1, 1], -3, True)


def test_reports_overflow():
    solution = perceptron(Problem([[1e200], [-1e200]], [1, -1]))
    assert solution.converged is False
    assert "overflowed" in solution.message


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"batch_size": 0}, "batch_size=0"),
        ({"learning_rate": -1}, "learning_rate=-1"),
        ({"max_epochs": 2.5}, "max_epochs=2.5"),
        ({"seed": -1}, "seed=-1"),
        ({"start": "ones"}, "start='ones'"),
        ({"start": Solution(w=[1, 2, 3])}, "no w of length 2"),
        ({"start": Solution(w=[1, 2]), "dual": True}, "no alpha of length 3"),
        ({"start": Solution(w=[1, np.nan])}, "NaN"),
    ],
)
def test_bad_input(options, words):
    with pytest.raises(InputError, match=words):
        perceptron(EXAMPLE, **options)
