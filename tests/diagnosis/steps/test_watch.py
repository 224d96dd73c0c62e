import numpy as np
import pytest

from verify_margin.diagnosis.steps import all_right, cases_to_watch, inside_the_margin, watch
from verify_margin.problem import Problem

from .running import SOLVERS, load, trace

NARROW, _, WIDE, LONG = cases_to_watch("svm")
SEPARABLE, OVERLAPPING, _ = cases_to_watch("perceptron")


pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # np.matrix


def watched(target, problem, old="", new=""):
    """What a solver shows after an edit, and the line of the edit."""
    file, name = target.split(":")
    source = (SOLVERS / f"{file}.py").read_text()
    at = source.index(old, source.index("class Store" if name == "Matrices" else f"class {name}"))
    solver = load(source[:at] + new + source[at + len(old) :], name)
    kind = "perceptron" if file == "perceptrons" else "svm"
    return watch(problem, trace(solver, problem, finish=not old or file != "smo"), kind), source[:at].count(
        "\n"
    ) + 1


@pytest.fixture(autouse=True)
def _short_traces(monkeypatch):
    monkeypatch.setattr("verify_margin.tracing.recorder.WRITES", (4000, 300))
    monkeypatch.setattr("verify_margin.diagnosis.steps.walk.MOST_STEPS", 200)


@pytest.mark.parametrize(
    "target", ["smo:Simplified", "smo:Platt", "smo:Matrices", "smo:Lists", "others:SignedSmo"]
)
def test_a_faithful_smo_has_only_right_steps(target):
    found, _ = watched(target, NARROW)
    assert (found.method, found.wrong, found.C) == ("smo", None, 1.3)
    assert found.steps >= 3


def test_an_early_stop_is_explained():
    found, _ = watched("smo:Platt", NARROW)
    assert found.left.gap == pytest.approx(0.0307, abs=1e-4)
    assert (found.limits, found.ended.code) == (
        ("a step floor",),
        "if not sum(self.examine(i) for i in range(len(y))):",
    )
    assert all_right([found])


def test_a_small_budget_explains_a_stop():
    found, _ = watched("smo:Platt", NARROW, "range(200)", "range(1)")
    assert (found.ended.code, found.limits) == ("for _ in range(1):", ("running out of passes",))


def test_an_unexplained_stop_is_not_all_right():
    found, _ = watched("smo:Platt", NARROW, "if not sum(", "if sum(")
    assert (found.wrong, found.limits) == (None, ())
    assert not all_right([found])


@pytest.mark.parametrize(
    ("target", "loss", "intercept", "mode"),
    [
        ("descent:Tutorial", "hinge", "free", "stochastic"),
        ("descent:Pegasos", "hinge", "penalised", "stochastic"),
        ("descent:Batch", "hinge", "free", "batch"),
        ("descent:MiniBatch", "hinge", "free", "mini-batch"),
        ("descent:Lists", "hinge", "free", "stochastic"),
        ("descent:Squared", "squared_hinge", "free", "batch"),
    ],
)
def test_the_objective_is_read_off_the_steps(target, loss, intercept, mode):
    found, _ = watched(target, LONG)
    assert (found.method, found.wrong) == ("sub-gradient", None)
    assert (found.C, found.loss, found.intercept, found.mode) == (pytest.approx(0.7), loss, intercept, mode)


@pytest.mark.parametrize("target", ["descent:MiniBatch", "others:WithReplacement"])
def test_a_mini_batch_shows_its_c_where_all_rows_push(target):
    found, _ = watched(target, inside_the_margin(WIDE))
    assert (found.wrong, found.mode, found.C) == (None, "mini-batch", pytest.approx(0.7))


def test_b_is_found_though_it_was_none_before_training():
    found, _ = watched("descent:Tutorial", LONG, "self.b = 0", "self.b = None; self.b = 0")
    assert (found.wrong, found.intercept) == (None, "free")


def test_the_problems_c_is_not_trusted():
    found, _ = watched("descent:Batch", LONG, "self.gradient(X, y, C)", "self.gradient(X, y, C / 8)")
    assert (found.wrong, found.C) == (None, pytest.approx(0.7 / 8))


@pytest.mark.parametrize(
    ("name", "variant"),
    [("Plain", "plain"), ("ZeroOne", "plain"), ("Batch", "plain"), ("DualForm", "plain")]
    + [(name, name.lower()) for name in ("Averaged", "Voted", "Pocket")],
)
def test_perceptrons_are_told_apart(name, variant, monkeypatch):
    monkeypatch.setattr(
        "verify_margin.tracing.recorder.WRITES", (30000 if name in ("Averaged", "Voted") else 2000, 500)
    )
    found, _ = watched(f"perceptrons:{name}", SEPARABLE)
    assert (found.method, found.wrong, found.variant) == ("perceptron", None, variant)
    assert (found.returns_right, found.dual_form) == (True, name == "DualForm")


def test_a_pocket_that_keeps_the_worst_weights_is_wrong():
    found, _ = watched("perceptrons:Pocket", OVERLAPPING, "len(wrong) < fewest", "len(wrong) != fewest")
    assert (found.wrong.locations[0].code, found.variant) == ("if len(wrong) != fewest:", "pocket")
    assert found.returns_right is not True


@pytest.mark.parametrize(
    "name",
    ["Momentum", "Adagrad", "CoordinateAscent", "ProjectedGradient", "ScaledPegasos", "ShrinkEachPass"],
)
def test_other_methods_are_not_blamed(name):
    for problem in (WIDE, LONG):
        assert watched(f"others:{name}", problem)[0].wrong is None


def test_nothing_is_said_where_steps_cannot_be_told():
    tiny = Problem(np.array([[3, 3], [4, 3], [1, 1]]), [1, 1, -1], 1.0)
    assert watched("descent:Batch", tiny)[0].method is None
    assert watched("descent:Batch", NARROW)[0].method is None


@pytest.mark.parametrize(
    ("target", "old", "new", "values"),
    [
        ("smo:Simplified", "np.zeros(n)", "np.ones(n)", "At the start, Σαy is -2"),
        (
            "smo:Simplified",
            "(a * y) @ K[j] + b",
            "np.sign((a * y) @ K[j] + b)",
            "Ej is 0 where f(x) − y is 0.1539",
        ),
        ("smo:Simplified", "2 * K[i, j]", "K[i, j]", "eta is -1.972 where kᵢᵢ + kⱼⱼ − 2kᵢⱼ is 1.501"),
        ("smo:Simplified", "min(C, ai + aj)", "min(C, ai - aj)", "H is -1.3 where the upper end is 1.3"),
        ("smo:Simplified", "min(H, max(L, a[j]))", "max(L, a[j])", "α[7] is 1.333 where the best value"),
        ("smo:Platt", "alph1 + s *", "alph1 - s *", "where the value that keeps Σαy is 1.3"),
        ("smo:Platt", "+ self.b - b\n", "\n", "self.errors["),
        ("smo:Platt", "b1 = E1 +", "b1 = E1 -", "self.b is"),
        ("smo:Platt", "r2 > 1e-3", "r2 > 1e3", "is passed over"),
        ("smo:Matrices", "value > high", "value < high", "At step 1"),
        (
            "descent:Tutorial",
            "b -= rate",
            "b += rate",
            "moves by -0.002 where Σy over the rows that push is 1",
        ),
        ("descent:Tutorial", ">= 1", ">= 0", "no row pushes w"),
        ("descent:Pegasos", "margin < 1", "margin <= 0", "does not push w"),
        ("descent:Pegasos", "(1 - eta * lam)", "(1 - lam)", "times the shrink"),
        ("descent:Batch", "self.w - C", "-C", "w is multiplied by 1,"),
        ("descent:Batch", "X @ self.w + self.b", "X @ self.w - self.b", "y·f(x) is"),
        ("descent:MiniBatch", "y[i] * X[i]\n", "X[i]\n", "the factor should be positive"),
        ("perceptrons:ZeroOne", "target - output", "output - target", "adds -0.1·y·x"),
        (
            "descent:Tutorial",
            "rate * (2 * lam * self.w - x * y[i])",
            "2 * lam * self.w - x * y[i]",
            "shrinks by",
        ),
        ("perceptrons:DualForm", "score <= 0", "score <= 1", "pushes w though"),
    ],
)
def test_a_slip_is_traced_to_its_line(target, old, new, values):
    problem = {"smo": NARROW, "descent": LONG, "perceptrons": SEPARABLE}[target.split(":")[0]]
    found, line = watched(target, problem, old, new)
    assert values in found.wrong.values
    assert found.wrong.locations[0].line == line
    assert found.wrong.locations[0].file.startswith("notebook.ipynb:cell")
    assert not all_right([found])


@pytest.mark.parametrize(("old", "new"), [("aj - y[j] *", "aj + y[j] *"), ("y[i] != y[j]", "y[i] == y[j]")])
def test_an_smo_that_never_moves_has_a_wrong_step_but_no_line(old, new):
    found, _ = watched("smo:Simplified", NARROW, old, new)
    assert (found.wrong.values.startswith("α never leaves 0"), found.wrong.locations) == (True, [])


def test_an_update_that_forgets_w_is_blamed_and_not_its_gradient():
    wide = cases_to_watch("perceptron")[-1]
    found, line = watched("perceptrons:Batch", wide, "w - 0.5 * gradient", "0.5 * gradient")
    assert found.wrong.locations[0].line == line


def test_a_wrong_choice_of_b_is_blamed_and_not_its_store():
    found, line = watched("smo:Platt", cases_to_watch("svm")[1], "1e-9 < a1 <", "1e-9 > a1 <")
    assert found.wrong.locations[0].line == line
