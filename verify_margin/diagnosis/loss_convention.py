"""Which objective a loss function follows. Its answers are fitted as a weighted sum of known terms."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import product

import numpy as np

from ..arrays import Array, Mask
from ..checks.loss import MULTICLASS, TOL, Errors, Hinge, Objective, Weight
from ..targets.loss_forms import Batch, Form

Answers = list[tuple[Batch, dict[str, Array]]]  # on batches of one shape, one reg and one margin
Fit = dict[str, float]  # the weight of each term that is present

NOT_COVERED = {
    "a softmax loss": "softmax|cross_?entropy|logsumexp",
    "a logistic loss": r"logistic|log_?loss|logaddexp|sigmoid|expit|softplus|\b(exp|log|log1p)\b",
    "a smoothed hinge": "huber|smooth",
    "the perceptron's loss": "perceptron",
    "a regression loss": r"regression|ridge|svr|insensitive|(?<![a-z])mse|squared?_?error|least_?squares",
}


def fit(terms: list[dict[str, Array]], values: list[Array]) -> Fit | None:
    """The weights with which each case's terms sum to its value, if there are any."""
    sizes = [np.abs(value).max() or 1.0 for value in values]
    wanted = np.concatenate([np.ravel(value) / size for value, size in zip(values, sizes, strict=True)])
    if not np.isfinite(wanted).all():
        return None
    A = np.vstack(
        [np.array([*map(np.ravel, one.values())]).T / s for one, s in zip(terms, sizes, strict=True)]
    )
    kept, scales = np.abs(A).max(0) > 0, np.abs(A).max(0) + 1e-300

    def solved(columns: Mask) -> tuple[Array, float]:
        weights = np.linalg.lstsq(A / scales * columns, wanted)[0]
        return weights / scales, float(np.abs(A / scales * columns @ weights - wanted).max())

    if (noise := solved(kept)[1]) > TOL:
        return None
    for index in reversed(range(len(kept))):  # a term is present only if the fit needs it
        kept[index] = False
        kept[index] = solved(kept)[1] > 10 * noise + 1e-12
    return {name: float(one) for name, one, used in zip(terms[0], solved(kept)[0], kept, strict=True) if used}


@lru_cache(64)
def penalties(batch: Batch) -> dict[str, tuple[float, Array]]:
    """The terms in W alone, right and wrong, each with its gradient."""
    last = np.arange(len(batch.W))[:, None] == len(batch.W) - 1
    W, b = batch.W * ~last, batch.W * last
    norms = {"norm": batch.W, "norm without b": W}
    return {
        "penalty": ((W**2).sum(), 2 * W),
        "penalty on b": ((b**2).sum(), 2 * b),
        "constant": (1.0, 0 * W),
        "L1": (np.abs(W).sum(), np.sign(W)),
        "L1 on b": (np.abs(b).sum(), np.sign(b)),
        "sum": (batch.W.sum(), np.ones_like(W)),
    } | {name: (np.sqrt((V**2).sum()), V / (np.sqrt((V**2).sum()) or 1)) for name, V in norms.items()}


def fit_loss(answers: Answers, data_terms: list[float]) -> Fit | None:
    terms = [
        {"hinge": np.array(term)} | {name: np.array(value) for name, (value, _) in penalties(batch).items()}
        for (batch, _), term in zip(answers, data_terms, strict=True)
    ]
    return fit(terms, [answer["loss"] for _, answer in answers])


def fit_hinge(answers: Answers, hinge: Hinge, part: str) -> Fit | None:
    """`part` is "loss" or "gradient"."""
    if any(part not in answer for _, answer in answers):
        return None
    if part == "loss":
        return fit_loss(answers, [hinge.value(batch) for batch, _ in answers])
    terms = [
        {"hinge": batch.X.T @ hinge.slopes(batch) * answer["given"]}
        | {name: slope * answer["given"] for name, (_, slope) in penalties(batch).items()}
        for batch, answer in answers
    ]
    return fit(terms, [answer["gradient"] for _, answer in answers])


def hinges(form: Form) -> list[Hinge]:
    return [Hinge(kind, power) for power in (1, 2) for kind in (("binary",) if form.binary else MULTICLASS)]


@dataclass(frozen=True)
class Convention:
    form: Form
    objective: Objective
    answers: Answers
    fits: dict[str, Fit]  # by part, where one was found
    right: tuple[bool, bool]  # whether the losses are this objective's, and the gradients
    distance: float

    @property
    def merit(self) -> tuple[float, ...]:
        """The loss says what the objective is, unless only the gradient follows a usual convention."""
        usual = {self.objective.a.factor, self.objective.r.factor} <= {0, 0.5, 1}
        usual = usual or "reg" not in self.form.roles
        gradient = self.right[1] and "gradient" in self.answers[0][1]
        plain = "column" not in self.form.bias  # any function runs on a column of ones, so that shows nothing
        return self.right[0] + gradient, usual, *self.right, len(self.fits), plain, -self.distance

    def __str__(self) -> str:
        objective = replace(self.objective, free_bias=self.objective.free_bias and bool(self.form.bias))
        return objective.describe(self.form.roles.get("reg", "reg"), self.form.roles["W"])


def convention_of(form: Form, first: Answers, second: Answers) -> Convention:
    """The objective that suits best. Two shapes of batch tell a mean from a sum, and reg from a constant."""
    fits, candidates = dict[str, Fit](), list[Objective]()
    for part in ("loss", "gradient"):
        for hinge in (
            [*(one.hinge for one in candidates[:1]), *hinges(form)] if fits else _tried(form, first, part)
        ):
            if "hinge" in (found := fit_hinge(first, hinge, part) or {}):
                fits[part], other = found, fit_hinge(second, hinge, part) or {}
                candidates += [*_read(form, hinge, [(first[0][0], found), (second[0][0], other)])]
                candidates += _usual(form, hinge, found)
                break
    if not candidates:
        marginless = [one for one in hinges(form) if fit_hinge(first, replace(one, margin=0), "loss")]
        usual = [one for hinge in marginless or hinges(form) for one in _usual(form, hinge, {})]
        candidates = [min(usual, key=lambda one: _distance(one, first))]
    judged = []
    for objective in dict.fromkeys(candidates):
        errors = [Errors.of(objective, *one) for one in first[:6] + second[:3]]
        right = not any(one.wrong_loss for one in errors), not any(one.wrong_gradient for one in errors)
        judged.append(Convention(form, objective, first, fits, right, _distance(objective, first)))
        if all(right):
            break
    return max(judged, key=lambda one: one.merit)


def _distance(objective: Objective, answers: Answers) -> float:
    errors = [objective.loss_error(batch, float(answer["loss"])) for batch, answer in answers[:6]]
    return round(float(np.nan_to_num(np.mean(errors), nan=1e9)), 4)  # so that the commoner of equals wins


def _tried(form: Form, answers: Answers, part: str) -> Iterator[Hinge]:
    yield from hinges(form)
    if part == "loss" and "margin" not in form.roles:
        yield from (replace(one, margin=found) for one in hinges(form) if (found := _margin(answers, one)))


def _margin(answers: Answers, hinge: Hinge) -> float:
    """The Δ that leaves least of the losses unexplained, on an ever finer grid."""
    losses = np.array([answer["loss"] for _, answer in answers])
    sizes = np.where(losses == 0, 1, np.abs(losses))
    if not np.isfinite(losses).all():
        return 0
    at_zero = replace(hinge, margin=0)
    others = np.array([[value for value, _ in penalties(batch).values()] for batch, _ in answers])
    rest = np.linalg.svd(others / sizes[:, None])[0][:, others.shape[1] :]  # what those terms cannot give
    z, wanted = (
        np.array([at_zero.pieces(batch)[0][..., 1:].max(-1).ravel() for batch, _ in answers]),
        losses / sizes @ rest,
    )
    grid = np.append(0, np.geomspace(1e-3, 1e3, 200))
    for _ in range(6):
        terms = (np.maximum(0, grid[:, None, None] + z) ** hinge.power).sum(-1) / sizes @ rest
        weights = terms @ wanted / ((terms**2).sum(-1) + 1e-300)
        best = int(np.linalg.norm(weights[:, None] * terms - wanted, axis=-1).argmin())
        margin, grid = grid[best], np.linspace(grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)], 41)
    return rounded(margin) if margin > 1e-3 else 0


def _read(form: Form, hinge: Hinge, fits: list[tuple[Batch, Fit]]) -> Iterator[Objective]:
    """Any positive weights make an SVM, so long as reg, if there is one, sets the balance between them."""

    def weight(term: str, divisors: list[str]) -> Weight | None:
        for power, per in product((0, 1, -1), divisors):
            one, other = (found.get(term, 0) / Weight(1, power, per).of(batch) for batch, found in fits)
            if one >= 0 and abs(one - other) <= 1e-3 * one:
                return Weight(rounded(one), power, per)
        return None

    a = weight("hinge", ["1", "n", *["nK", "n(K − 1)"] * (not form.binary)])
    r = weight("penalty", ["1", "n", "size"])
    if a and r and abs(a.power - r.power) == ("reg" in form.roles):
        yield Objective(hinge, a, r, bool(form.bias) and "penalty on b" not in fits[0][1])


def _usual(form: Form, hinge: Hinge, found: Fit) -> list[Objective]:
    weights = [(Weight(1, 0, per), Weight(half, 1)) for per in ("n", "1") for half in (1, 0.5)]
    weights += [(Weight(1, 1, per), Weight(0.5)) for per in ("n", "1")]
    if "reg" not in form.roles:
        weights = [(Weight(1, 0, per), Weight(half)) for per in ("n", "1") for half in (0, 0.5)]
    return [Objective(hinge, a, r, bool(form.bias) and "penalty on b" not in found) for a, r in weights]


def rounded(value: float) -> float:
    """The short number that a fitted one stands for, if there is one."""
    short = float(f"{value:.3g}"), float(Fraction(value).limit_denominator(100))
    return next((one for one in short if abs(one - value) <= 1e-4 * abs(value)), float(value))


def not_covered(convention: Convention, words: str) -> str:
    """The name of its loss or penalty, if that is none of ours: by its values, or else by its `words`."""
    from scipy.special import logsumexp

    answers, found = convention.answers, convention.fits.get("loss")
    if found is not None:
        return "an L1 penalty" * ("L1" in found)
    scores = [(batch.X @ batch.W, batch.y) for batch, _ in answers]
    if convention.form.binary:
        name, terms = "a logistic loss", [np.logaddexp(0, (1 - 2 * y) * S[:, 0]).sum() for S, y in scores]
    else:
        name, terms = "a softmax loss", [(logsumexp(S, 1) - S[np.arange(len(y)), y]).sum() for S, y in scores]
    if "hinge" in (fit_loss(answers, terms) or {}):
        return name
    named = (name for name, pattern in NOT_COVERED.items() if re.search(pattern, words))
    return "" if convention.fits else next(named, "")
