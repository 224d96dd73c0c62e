"""Coordinate ascent, which proposes the multipliers for wide and sparse rows."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

import verify_margin as vm
from verify_margin.proof.evaluator import Evaluator
from verify_margin.reference.coordinates import ascend


def text(rows, words):
    random = np.random.default_rng(0)
    X = sparse.random_array((rows, words), density=8 / words, rng=random, format="csr")
    return X, X @ random.normal(size=words) + random.normal(size=rows) / 3 > 0.2


@pytest.mark.parametrize("intercept", ["free", "penalised", "none"])
@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_it_reaches_the_optimum_that_is_proved_without_it(loss, intercept):
    problem = vm.Problem(*text(60, 90), 2.0, "linear", np.arange(60) % 3, loss, intercept)
    dual = problem.dual
    beta, reached = ascend(Evaluator(dual), dual.low, dual.high, dual.target, dual.ridge, None, 1e-8)
    assert reached
    assert problem.X.T @ beta == pytest.approx(vm.solve(problem).w, abs=1e-6)


def test_text_is_solved_with_a_proof_and_its_models_are_judged():
    X, y = text(2000, 5000)
    best = vm.solve(vm.Problem(X, y, 1.0, loss="squared_hinge", intercept="penalised"))
    best.certificate.verify()
    assert best.width <= 1e-7
    model = LinearSVC(dual=True, tol=1e-6, random_state=0).fit(X, y)
    vm.check_model(model, X, y).assert_passed()
    model.coef_ *= 1.02
    assert vm.check_model(model, X, y).status == "fail"


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_a_text_model_passes_near_the_tolerance_of_its_training(loss):
    X, y = text(2000, 5000)
    for trained_to in (1e-2, 1e-4, 1e-7):
        model = LinearSVC(loss=loss, dual=True, tol=trained_to, max_iter=10**5, random_state=0).fit(X, y)
        vm.check_model(model, X, y, tol=2 * trained_to).assert_passed()
