"""Where published code keeps its answer and its C."""

from collections import namedtuple

import numpy as np
import pytest

import verify_margin as vm

from .probing import PROBLEM, Means, answer, defined, mapped, means, reading

pytestmark = pytest.mark.filterwarnings("ignore:the matrix subclass")


def test_slacks_in_a_result_are_not_taken_for_multipliers():
    def with_slacks(X, y):
        return *means(X, y), np.linspace(0, 1, len(y))

    def with_multipliers(X, y):
        return y @ X, 0.5, np.ones(len(y))

    assert "α" not in reading(with_slacks)
    assert "α = result[2]" in reading(with_multipliers)


def test_the_parts_of_a_result_are_known_by_their_names():
    def variables(X, y):
        objective, (w, b) = 3.0, means(X, y)
        return objective, w, b

    def fields(X, y):
        return namedtuple("Fit", "steps w b")(12, *means(X, y))

    assert reading(variables) == reading(fields) == "w = w; b = b"


def test_a_cost_written_into_the_code():
    def fit(X, y):
        C = 2.0
        return means(X * C, y)

    assert mapped(fit).cost.fixed == 2


def test_a_model_that_centres_its_rows():
    class Centring(Means):
        def fit(self, X, y):
            self.mu = X.mean(axis=0)
            super().fit(X - self.mu, y)

        def predict(self, X):
            return super().predict(X - self.mu)

    assert answer(Centring).b == pytest.approx(means(PROBLEM.X, PROBLEM.y)[1])


def test_the_end_of_w_that_holds_b_shows_without_predictions():
    def noisy(X, y):
        return np.append(*means(X, y)) + 0.01

    def useless(X, y):
        return np.linspace(1, 2, X.shape[1] + 1)

    assert "last entry" in reading(lambda X, y: (np.append(*means(X, y)), 7))
    assert "first entry" in reading(lambda X, y: np.roll(np.append(*means(X, y)), 1))
    assert "last entry" in reading(noisy)
    with pytest.raises(vm.InputError, match="which end"):
        mapped(useless)
    assert "first entry" in reading(useless, b="first")


def test_multipliers_that_balance_do_not_claim_that_b_is_zero():
    balanced = mapped(lambda X, y: np.where(y > 0, 1 / (y > 0).sum(), 1 / (y < 0).sum()))
    assert (balanced.intercept, mapped(lambda X, y: np.ones(len(y))).intercept) == ("free", "none")


def test_a_predict_that_cannot_be_called_can_be_left_out():
    class Needy(Means):
        def predict(self, X):
            raise KeyError

    with pytest.raises(vm.InputError, match="predict=none"):
        mapped(Needy)
    assert reading(Needy, predict="none") == "w = w; b = b"


def test_a_module_gives_its_function_a_cost_a_kind_and_a_doubt_about_the_sign():
    fit = "def fit(X, y): return means(X, y)\n"
    assert mapped(defined("C = 5\ndef fit(X, y): return means(X * C, y)", "fit")).cost.fixed == 5
    assert not mapped(defined("C = 5\n" + fit, "fit")).cost.soft
    assert mapped(defined(fit, "fit", "my_perceptron")).kind == "perceptron"
    assert mapped(defined(fit, "fit", "perceptron_and_svm")).kind == "svm"
    assert mapped(defined(fit, "fit")).origins["sign of b"] == "assumed"
    assert "sign of b" not in mapped(Means).origins


def test_an_override_that_names_nothing_lists_what_there_is():
    with pytest.raises(vm.InputError, match=r"no 'rho' for b.*: w, b$"):
        mapped(Means, b="-rho")


def test_a_b_that_only_its_decision_values_hold():
    class Recomputes:
        def fit(self, X, y):
            self.w, self.centre = means(X, y)[0], (X[y > 0].mean(axis=0) + X[y < 0].mean(axis=0)) / 2

        def decision_function(self, X):
            return (X - self.centre) @ self.w

    assert answer(Recomputes).b == pytest.approx(means(PROBLEM.X, PROBLEM.y)[1])


def test_local_variables_count_only_where_it_returns_no_model():
    def scores(X, y):
        w, b = means(X, y)
        return np.mean(np.sign(X @ w + b) == y)

    def spoils(X, y):
        w, b = means(X, y)
        return -w, b

    assert (reading(scores), "local variables" in mapped(scores).caveats[0]) == (
        "w = local.w; b = local.b",
        True,
    )
    assert "local" not in reading(spoils)
