"""Arguments, forms of data and labels that published code takes."""

import numpy as np
import pytest

import verify_margin as vm

from .probing import Means, defined, mapped, means, reading

pytestmark = pytest.mark.filterwarnings("ignore:the matrix subclass")


def test_a_solver_for_signed_labels_keeps_them_though_it_predicts_zeros():
    class Signed:
        def fit(self, X, y):
            self.w, self.b = means(X, y) if -1 in y else (y @ X, 1.0)  # rows labelled 0 would drop out

        def predict(self, X):
            return X @ self.w + self.b > 0

    assert mapped(Signed).input.labels == (-1, 1)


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


def test_a_predict_that_wants_labels_too_is_given_some():
    class Scoring:
        def fit(self, X, y):
            self._plane = means(X, y)

        def predict(self, X, y_test):
            said = np.sign(X @ self._plane[0] + self._plane[1])
            return said, np.mean(said == y_test)

    assert mapped(Scoring).kernels["linear"].reading.methods == {"predict": "all rows at once"}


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


def test_a_predict_beside_a_function_gets_its_arguments_by_name():
    source = (
        "def fit(X, y):\n w, b = means(X, y); b = -b; return w, b\ndef predict(X, w, b): return X @ w - b > 0"
    )
    assert reading(defined(source, "fit")) == "w = w; b = −b"


def test_annotations_that_only_a_type_checker_can_read(scratch):
    (scratch / "typed.py").write_text(
        "from sklearn.svm import SVC\n"
        "def fit(X: NDArray, y: NDArray, C: Cost = 1.0) -> Plane:\n"
        "    model = SVC(C=C, kernel='linear', tol=1e-8).fit(X, y)\n"
        "    return model.coef_[0], model.intercept_[0]\n"
    )
    vm.check_solver("typed.py", examples=5, envelope=False).assert_passed()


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
