"""Conventions met in published code. The targets run in this process, and only on the probes."""

from collections import namedtuple
from functools import partial

import numpy as np
import pytest

import verify_margin as vm
from verify_margin.targets.describing import Options
from verify_margin.targets.driving import observe
from verify_margin.targets.finding import find_spec
from verify_margin.targets.probes import Prober, as_asked, probe_problem
from verify_margin.targets.signature import signature_of

pytestmark = pytest.mark.filterwarnings("ignore:the matrix subclass")
PROBLEM = probe_problem(9, 4)


def mapped(target, params=None, **mapping):
    options = Options(params or {}, mapping)
    return find_spec(signature_of(target, None, options.params), options, Prober(partial(observe, target), 0))


def reading(target, **mapping):
    return str(mapped(target, **mapping).kernels["linear"].reading)


def answer(target):
    spec = mapped(target)
    call = spec.call(as_asked(spec, PROBLEM), PROBLEM.X, 0)
    return spec.kernels["linear"].reading.solution(call, observe(target, call))


def means(X, y):
    """No SVM, but it separates the probes."""
    high, low = X[y > 0].mean(axis=0), X[y <= 0].mean(axis=0)
    return high - low, (low - high) @ (high + low) / 2


def defined(source, name, module="script"):
    exec(source, space := {"__name__": module, "means": means})
    return space[name]


class Means:
    def fit(self, X, y):
        self.w, self.b = means(X, y)

    def predict(self, X):
        return np.sign(X @ self.w + self.b)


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


def test_a_solver_for_signed_labels_keeps_them_though_it_predicts_zeros():
    class Signed:
        def fit(self, X, y):
            self.w, self.b = means(X, y) if -1 in y else (y @ X, 1.0)  # rows labelled 0 would drop out

        def predict(self, X):
            return X @ self.w + self.b > 0

    assert mapped(Signed).input.labels == (-1, 1)


def test_a_faulty_kernel_of_its_own_is_not_replaced_by_ours(monkeypatch):
    class Machine:
        def __init__(self, kernel):
            self.kernel = kernel

        def fit(self, X, y):
            self.pull, self.X, self.y, self.b = np.where(y > 0, 1.5, 1), X, y, 0.1

        def predict(self, X):
            return np.sign(self.kernel(X, self.X) @ (self.pull * self.y) + self.b)

    def rbf(A, B, gamma=1.0):
        return np.exp(-gamma * np.linalg.norm(A[:, None] - B, axis=2))

    monkeypatch.setitem(globals(), "rbf", rbf)
    monkeypatch.setitem(globals(), "poly", lambda A, B: A @ B.T)
    mapping = mapped(Machine)
    assert mapping.kernels["rbf"].choice["kernel"].name == "rbf"
    assert "its polynomial kernel follows no formula" in mapping.unsettled[0]


def test_a_predict_that_raises_under_one_kernel_is_left_for_the_run_to_show():
    class Partial(Means):
        def __init__(self, kernel="linear", gamma=1.0):
            self.kernel = kernel

        def predict(self, X):
            return None if self.kernel == "rbf" else super().predict(X)

    assert list(mapped(Partial).kernels["rbf"].reading.methods) == ["predict"]


def test_a_model_that_centres_its_rows():
    class Centring(Means):
        def fit(self, X, y):
            self.mu = X.mean(axis=0)
            super().fit(X - self.mu, y)

        def predict(self, X):
            return super().predict(X - self.mu)

    assert answer(Centring).b == pytest.approx(means(PROBLEM.X, PROBLEM.y)[1])


def test_required_arguments_get_values_unless_they_change_the_problem():
    def smo(rows, labels, C, toler, maxIter, n_features):
        assert n_features == rows.shape[1]
        return means(rows, labels)

    assert mapped(smo).understood()["fixed"] == "n_features=d, toler=1e-05, maxIter=1000"
    with pytest.raises(vm.InputError, match="--param u=VALUE --param v=VALUE"):
        mapped(lambda X, y, u, v: u(v))
    with pytest.raises(vm.InputError, match="where the target takes X and y"):
        mapped(lambda l_rate, n_epoch: None)


def test_a_solver_that_is_wrong_under_any_labels_keeps_plus_and_minus_one():
    class Stuck:
        def fit(self, X, y):
            self.first = y.min()

        def predict(self, X):
            return np.full(len(X), max(self.first, 0))

    assert mapped(Stuck).input.labels == (-1, 1)


def test_a_start_and_held_out_data_are_filled_in():
    def fit(X, y, w, b, X_test, y_test):
        assert (len(w), b, len(X_test)) == (X.shape[1], 0, len(y_test))
        return means(X, y)

    assert mapped(fit).understood()["fixed"] == "w=zeros(d), b=0.0, X_test=X, y_test=y"
    assert not mapped(fit).guesses


def test_what_it_returns_for_held_out_rows_are_its_predictions():
    def fit(X, y, X_test):
        w, b = means(X, y)
        return X_test @ w + b

    assert reading(fit) == "f from its result"


def test_an_argument_that_is_a_dict_stands_for_its_keys():
    def fit(data, settings):
        return means(data["X"], data["y"] * settings["C"])

    spec = mapped(fit)
    assert (spec.entrance.data, spec.cost.parameter) == (("data.X", "data.y"), "settings.C")


def test_data_may_go_to_a_method_of_its_own_and_an_argument_may_be_a_word():
    class Fed:
        def __init__(self, optimiser, epochs=None):
            if optimiser == "means":
                self.step = means
                self.epochs = range(epochs)

        def feed_data(self, X, y):
            self.data = X, y

        def train(self):
            self.w, self.b = self.step(*self.data)

    assert mapped(Fed, params={"epochs": 5}).guesses == {"optimiser": "means"}
    assert mapped(Fed, params={"optimiser": "means"}).filled == {"epochs": 1000}


def test_data_that_is_keyword_only_or_a_gram_matrix():
    assert reading(lambda *, X, y: means(X, y))
    spec = mapped(lambda K, y: (np.linalg.solve(K + np.eye(len(y)), y) * y, 0.0))
    assert (spec.input.form, list(spec.kernels)) == ("gram", ["linear", "rbf", "polynomial"])


def test_points_as_columns():
    assert mapped(lambda X, y: means(X.T, y[0, :])).input.form == "transposed-row"
    assert mapped(lambda X, y: means(X.T, y)).input.form == "transposed"


def test_data_frames():
    pytest.importorskip("pandas")
    assert mapped(lambda X, y: means(X.to_numpy(), y.to_numpy())).input.form == "pandas"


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


def test_a_predict_that_wants_labels_too_is_given_some():
    class Scoring:
        def fit(self, X, y):
            self._plane = means(X, y)

        def predict(self, X, y_test):
            said = np.sign(X @ self._plane[0] + self._plane[1])
            return said, np.mean(said == y_test)

    assert mapped(Scoring).kernels["linear"].reading.methods == {"predict": "all rows at once"}


def test_multipliers_that_balance_do_not_claim_that_b_is_zero():
    balanced = mapped(lambda X, y: np.where(y > 0, 1 / (y > 0).sum(), 1 / (y < 0).sum()))
    assert (balanced.intercept, mapped(lambda X, y: np.ones(len(y))).intercept) == ("free", "none")


@pytest.mark.parametrize(
    ("form", "split"),
    [
        ("table", lambda table: (table[:, :-1], table[:, -1])),
        (
            "pairs",
            lambda pairs: (
                np.array([x for x, _ in pairs]).reshape(len(pairs), -1),
                np.array([y for _, y in pairs]),
            ),
        ),
        (
            "by-label",
            lambda rows: (
                np.vstack([rows.get(1), rows.get(-1)]),
                np.repeat([1, -1], [len(rows[1]), len(rows[-1])]),
            ),
        ),
    ],
)
def test_data_in_one_argument(form, split):
    assert mapped(lambda table: means(*split(table))).input.form == form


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


def test_a_predict_beside_a_function_gets_its_arguments_by_name():
    source = (
        "def fit(X, y):\n w, b = means(X, y); b = -b; return w, b\ndef predict(X, w, b): return X @ w - b > 0"
    )
    assert reading(defined(source, "fit")) == "w = w; b = −b"


def test_an_override_that_names_nothing_lists_what_there_is():
    with pytest.raises(vm.InputError, match=r"no 'rho' for b.*: w, b$"):
        mapped(Means, b="-rho")


def test_annotations_that_only_a_type_checker_can_read(scratch):
    (scratch / "typed.py").write_text(
        "from sklearn.svm import SVC\n"
        "def fit(X: NDArray, y: NDArray, C: Cost = 1.0) -> Plane:\n"
        "    model = SVC(C=C, kernel='linear', tol=1e-8).fit(X, y)\n"
        "    return model.coef_[0], model.intercept_[0]\n"
    )
    vm.check_solver("typed.py", examples=5, envelope=False).assert_passed()


def test_a_b_that_only_its_decision_values_hold():
    class Recomputes:
        def fit(self, X, y):
            self.w, self.centre = means(X, y)[0], (X[y > 0].mean(axis=0) + X[y < 0].mean(axis=0)) / 2

        def decision_function(self, X):
            return (X - self.centre) @ self.w

    assert answer(Recomputes).b == pytest.approx(means(PROBLEM.X, PROBLEM.y)[1])


def test_a_kernel_is_confirmed_by_the_matrix_that_it_keeps():
    def fit(X, y, C):
        K = np.exp(-((X[:, None] - X) ** 2).sum(axis=2) / X.shape[1])
        found = vm.smo(vm.Problem(K, y, C, kernel="precomputed"))
        alpha, b = found.alpha, found.b
        return alpha, b

    assert {name: use.fixed for name, use in mapped(fit).kernels.items()} == {"rbf": {"gamma": "auto"}}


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


def test_data_that_its_caller_puts_in_attributes():
    class Preset:
        def fit(self):
            self.w, self.b = means(self.X_train, self.y_train)

    assert reading(Preset) == "w = w; b = b"


def test_settings_in_an_object_and_a_matrix_beside_the_rows():
    def fit(X, y, K, args):
        return K.shape[0] / len(y) * args.C * means(X, y)[0], args.C * means(X, y)[1]

    spec = mapped(fit)
    assert (spec.cost.parameter, spec.guesses) == ("args.C", {})


def test_our_kernel_stands_in_only_if_it_is_called():
    class Ignores:
        def __init__(self, kernel=None):
            pass

        def fit(self, X, y):
            self.alpha, self.w, self.b = np.ones(len(y)), y @ X, 0.5

    assert list(mapped(Ignores).kernels) == ["linear"]


def test_a_polynomial_that_takes_no_gamma_beside_an_rbf_that_does():
    class Kernels:
        def __init__(self, kernel="rbf", gamma=1.0, degree=3, coef=1.0):
            self.k = {
                "rbf": vm.kernels.RBF(gamma),
                "poly": vm.kernels.Polynomial(degree, 1.0, coef),
            }[kernel]

        def fit(self, X, y):
            found = vm.smo(vm.Problem(X, y, 1.0, self.k))
            self.X, self.y, self.alpha, self.b = X, y, found.alpha, found.b

        def decision_function(self, X):
            return self.k(X, self.X) @ (self.alpha * self.y) + self.b

    use = mapped(Kernels).kernels["polynomial"]
    assert (use.fixed, use.reading.claimed) == ({"gamma": 1.0}, None)


@pytest.mark.parametrize(("signs", "negative"), [(lambda y: y, -1), (lambda y: np.where(y == 0, -1, 1), 0)])
def test_the_labels_of_a_solver_that_gets_its_rows_wrong(signs, negative):
    def fit(X, y):
        return signs(y) @ X / 1000, signs(y).sum() / 10

    assert mapped(fit).input.labels[0] == negative


def test_a_word_without_which_it_gives_up():
    class Scheduled(Means):
        def fit(self, X, y, schedule):
            self.w, self.b = np.zeros(X.shape[1]), 0.0
            if schedule == "falling":
                self.w, self.b = means(X, y)

    assert mapped(Scheduled).filled == {"schedule": "falling"}


def test_steps_that_we_choose_are_few_enough_to_be_quick():
    def fit(X, y, epochs):
        for _ in range(epochs * 300):
            pass
        return means(X, y)

    assert mapped(fit).filled == {"epochs": 100}


def test_one_that_predicts_other_labels_than_it_needs_is_unsettled():
    class Mixed(Means):
        def fit(self, X, y):
            self.w, self.b = y @ (X - X.mean(axis=0)), -y @ (X - X.mean(axis=0)) @ X.mean(axis=0)
            assert set(y) == {-1, 1}

        def predict(self, X):
            return (X @ self.w + self.b > 0).astype(int)

    assert "--map labels=-1,1" in mapped(Mixed).unsettled[0]
    assert not mapped(Mixed, labels="-1,1").unsettled


def test_an_import_from_a_folder_further_up(scratch):
    (scratch / "repo" / "models" / "svm").mkdir(parents=True)
    (scratch / "repo" / "far_up_helper.py").write_text("from sklearn.svm import SVC\n")
    (scratch / "repo" / "models" / "svm" / "svm.py").write_text(
        "from far_up_helper import SVC\n"
        "def fit(X, y, C):\n"
        "    model = SVC(C=C, kernel='linear', tol=1e-8).fit(X, y)\n"
        "    return model.coef_[0], model.intercept_[0]\n"
    )
    vm.check_solver("repo/models/svm/svm.py", examples=2, envelope=False).assert_passed()


def test_a_word_that_is_compared_by_identity():
    linear = "linear"

    class Identical(Means):
        def __init__(self, mode):
            assert mode is linear

    assert mapped(Identical, {"mode": "".join(["lin", "ear"])}).arguments == {"mode": "linear"}


def test_an_object_that_is_only_made_does_not_stand_in_for_one_that_trains_badly():
    class Spoils(Means):
        def __init__(self, X, y):
            self.w, self.b = means(X, y)

        def fit(self):
            self.w = -self.w

    assert mapped(Spoils).entrance.method == "fit"


def test_a_fit_behind_a_decorator_that_hides_its_arguments():
    def timed(function):
        return lambda *args, **kwargs: function(*args, **kwargs)

    class Timed(Means):
        @timed
        def fit(self, X, y, C=1.0):
            self.w, self.b = means(X * C / C, y)

    assert (reading(Timed), mapped(Timed).cost.parameter) == ("w = w; b = b", "C")


def test_a_start_that_is_a_column():
    def fit(X, y, w):
        return means(X, y)[0] + w[:, 0], means(X, y)[1]

    assert mapped(fit).understood()["fixed"] == "w=zeros((d, 1))"


def test_keywords_that_go_on_to_the_kernel(monkeypatch):
    def gaussian_kernel(A, B, radius):
        return np.exp(-((A[:, None] - B) ** 2).sum(axis=2) / (2 * radius**2))

    class Parzen:
        def __init__(self, kernel="rbf"):
            self.kernel = {"rbf": gaussian_kernel}[kernel]

        def fit(self, X, y, **settings):
            self.k = partial(self.kernel, X, **settings)
            self.alpha, self.y = np.ones(len(y)), y

        def decision_function(self, X):
            return (self.alpha * self.y) @ self.k(X)

    monkeypatch.setitem(globals(), "gaussian_kernel", gaussian_kernel)
    assert "gamma = 1/(2σ²), σ = radius" in str(mapped(Parzen).kernels["rbf"])


def test_a_kernel_that_must_be_a_function_is_not_given_a_word():
    class Parzen:
        def __init__(self, kernel, name="linear"):
            self.kernel = kernel

        def fit(self, X, y):
            self.X, self.y, self.alpha = X - X.mean(axis=0), y, np.ones(len(y))
            self.mean = X.mean(axis=0)

        def decision_function(self, X):
            return self.y @ self.kernel(self.X, X - self.mean)

    assert "a function of ours" in str(mapped(Parzen).kernels["linear"])
