"""How to put a problem to one target."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from ... import kernels
from ...arrays import Array, Indices, dense
from ...problem import Intercept, Loss, Problem
from ...reference.solving import optimum_of
from ...solution import Solution
from .driving import Call, Form, KernelFunction, Observation, Style
from .reading import Reading, anchors

Kind = Literal["svm", "perceptron"]
QUERIES = 17  # points away from the training rows; no probe has as many rows or features

# A λ belongs to one of these objectives: (the weight of λ‖w‖², whether the loss is a mean)
LAMBDA_RULES = {
    "1/(λn)": (0.5, True),
    "1/(2λn)": (1.0, True),
    "1/λ": (0.5, False),
    "1/(2λ)": (1.0, False),
}
# How a width parameter gives gamma, and back.
WIDTH_RULES: dict[str, tuple[Callable[[float], float], Callable[[float], float]]] = {
    "gamma": (lambda width: width, lambda gamma: gamma),
    "1/(2σ²)": (lambda width: 0.5 / width**2, lambda gamma: math.sqrt(0.5 / gamma)),
    "1/σ²": (lambda width: 1 / width**2, lambda gamma: math.sqrt(1 / gamma)),
}


@dataclass(frozen=True)
class Cost:
    """How the target is told C."""

    parameter: str | None = None
    rule: str = "C"  # or "nu", or one of LAMBDA_RULES
    fixed: float | None = None  # the value that it always uses
    soft: bool = False
    hard: bool = True
    hard_value: float | None = None  # what the parameter is set to for a hard margin

    def C(self, value: float, n_rows: int) -> float:
        """Between C and λ the way back is the way there."""
        if self.rule not in LAMBDA_RULES:
            return value
        weight, mean = LAMBDA_RULES[self.rule]
        return 1 / (2 * weight * value * (n_rows if mean else 1))

    def fixed_C(self, n_rows: int) -> float | None:
        return None if self.fixed is None or self.rule == "nu" else self.C(self.fixed, n_rows)

    def __str__(self) -> str:
        if not self.soft:
            return "none: a hard margin"
        name = self.parameter or "as the problem has it"
        if self.rule != "C":
            name = (
                f"{name} (ν, checked at its equivalent C)"
                if self.rule == "nu"
                else f"{self.rule}, λ = {name}"
            )
        if self.fixed is not None:
            return f"{name}, fixed at {self.fixed:g}" if self.parameter else f"fixed at {self.fixed:g}"
        return name + ("; a hard margin too" if self.hard else "")


@dataclass(frozen=True)
class KernelUse:
    """How the target is told to use one kind of kernel, and how its answer is then read."""

    choice: dict[str, Any] = field(default_factory=dict)  # the argument that selects it
    parameters: dict[str, str] = field(default_factory=dict)  # ours → theirs, e.g. gamma → sigma
    fixed: dict[str, Any] = field(default_factory=dict)  # ours that cannot be set
    width_rule: str = "gamma"
    reading: Reading = field(default_factory=Reading)
    methods: dict[str, Style] = field(default_factory=dict)
    guessed: bool = False  # the target's signature does not say this much

    def arguments(self, kernel: kernels.Kernel) -> dict[str, Any]:
        values = {theirs: getattr(kernel, ours) for ours, theirs in self.parameters.items()}
        if "gamma" in self.parameters:
            values[self.parameters["gamma"]] = WIDTH_RULES[self.width_rule][1](vars(kernel)["gamma"])
        for name, choice in self.choice.items():
            if isinstance(choice, KernelFunction) and (choice.use != "as it is" or choice.name is None):
                return self.choice | {name: replace(choice, arguments=values, ours=kernel)}
        return self.choice | values

    def __str__(self) -> str:
        parts = [
            f"{name}={choice.name or 'a function of ours'}"
            if isinstance(choice, KernelFunction)
            else f"{name}={choice!r}"
            for name, choice in self.choice.items()
        ]
        for ours, theirs in self.parameters.items():
            by_sigma = ours == "gamma" and self.width_rule != "gamma"
            parts += (
                [f"gamma = {self.width_rule}, σ = {theirs}"]
                if by_sigma
                else [f"{ours} = {theirs}"] * (ours != theirs)
            )
        return "; ".join(
            [*parts, *(f"{name} fixed at {value}" for name, value in self.fixed.items()), str(self.reading)]
        )


@dataclass(frozen=True)
class Mapping:
    kind: Kind = "svm"
    cost: Cost = field(default_factory=Cost)
    loss: Loss = "hinge"
    intercept: Intercept = "free"
    intercept_scaling: float = 1.0
    kernels: dict[str, KernelUse] = field(default_factory=dict)
    weighted: bool = False
    weight_parameter: str | None = None
    form: Form = "arrays"
    negative_label: float = -1.0
    arguments: dict[str, Any] = field(default_factory=dict)  # the user's own, and ours for required ones
    feature_count: str | None = None  # the parameter that takes the number of features
    extras: dict[str, str] = field(default_factory=dict)  # a perceptron's "converged" and "updates" fields
    patience: tuple[dict[str, Any], ...] = ()  # sets of arguments that let it run longer
    sign_confirmed: bool = True  # by its own predictions, or by the contract of a plain function
    not_tested: tuple[str, ...] = ()
    missed_kernels: tuple[str, ...] = ()  # it names them, but they could not be tested

    def adapt(self, problem: Problem) -> Problem | None:
        """The nearest problem that the target can be asked, or None."""
        use, cost = self.kernels.get(problem.kernel.name), self.cost
        if use is None or (problem.sample_weight is not None and not self.weighted):
            return None
        changes: dict[str, Any] = {
            "loss": self.loss,
            "intercept": self.intercept,
            "intercept_scaling": self.intercept_scaling,
        }
        if use.fixed:
            settings = vars(problem.kernel) | use.fixed
            settings |= {"gamma": 1 / problem.n_features} if settings.get("gamma") == "auto" else {}
            settings = {name: value for name, value in settings.items() if value != "scale"}
            changes["kernel"] = kernels.named(problem.kernel.name, problem.X, **settings)
        if (fixed := cost.fixed_C(problem.n_rows)) or not cost.soft:
            changes["C"] = fixed
        if any(getattr(problem, name) != value for name, value in changes.items()):
            problem = problem.replace(**changes)
        if problem.C is None and self.kind == "svm" and (not cost.hard or problem.intercept == "none"):
            optimum = optimum_of(problem)
            if optimum is None:
                return None
            if not cost.hard:  # no fixed C, however large, is a hard margin at every scale
                problem = problem.replace(C=10.0 ** math.ceil(math.log10(2 * optimum.alpha.max())))
        return problem if cost.rule != "nu" or self._nu(problem) else None

    def call(self, problem: Problem, seed: int, *, probing: bool = False) -> Call:
        use, cost = self.kernels[problem.kernel.name], self.cost
        arguments = use.arguments(problem.kernel)
        if cost.parameter and cost.fixed is None:
            value = cost.hard_value if problem.C is None else cost.C(problem.C, problem.n_rows)
            arguments[cost.parameter] = (self._nu(problem) or 0.5) if cost.rule == "nu" else value
        if self.weight_parameter and problem.sample_weight is not None:
            arguments[self.weight_parameter] = problem.sample_weight
        if self.feature_count:
            arguments[self.feature_count] = problem.n_features
        queries = _queries(problem, 151 if probing else QUERIES)
        if probing or use.reading.decision:
            queries = np.vstack([anchors(problem), queries])
        call = Call(problem, arguments | self.arguments, queries, seed, self.form, self.negative_label)
        return (
            call
            if probing
            else replace(call, fields=(*use.reading.fields, *self.extras.values()), methods=use.methods)
        )

    def answer(self, call: Call, seen: Observation) -> tuple[Problem, Solution]:
        """The problem that the target claims to have solved, and its solution."""
        problem = call.problem
        solution = self.kernels[problem.kernel.name].reading.claim(call, seen)
        if self.cost.rule == "nu" and solution.alpha is not None and problem.C is not None:
            nu = self.cost.fixed or call.arguments[str(self.cost.parameter)]
            C = float(np.abs(solution.alpha).sum() / (nu * problem.costs.sum() / problem.C))
            problem = problem.replace(C=C) if 1e-100 < C < 1e100 else problem
        return problem, solution

    def _nu(self, problem: Problem) -> float | None:
        """The ν with this problem's optimum, where ν is well-conditioned: a ν-solver's error grows with C."""
        if problem.C is None or problem.C > 2:
            return None
        if self.cost.fixed is not None:
            return _fixed_nu(problem, self.cost.fixed)
        optimum = optimum_of(problem)
        if optimum is None or optimum.margin > 10:
            return None
        free = (optimum.alpha > 1e-3 * problem.dual.upper) & (optimum.alpha < 0.999 * problem.dual.upper)
        return float(optimum.alpha.sum() / problem.costs.sum()) if len(set(problem.y[free])) == 2 else None

    def understood(self) -> dict[str, str]:
        """The mapping in words."""
        words: dict[str, str] = {"kind": self.kind}
        if self.kind == "svm":
            words["objective"] = f"{self.loss.replace('_', ' ')} loss, intercept: {self.intercept}"
            words["C"] = str(self.cost)
        words |= {f"{name} kernel": str(use) for name, use in self.kernels.items()}
        if methods := next(iter(self.kernels.values())).methods:
            words["predictions"] = "; ".join(f"{name}, {style}" for name, style in methods.items())
        forms = {"column": "arrays, y as a column", "matrix": "np.matrix", "transposed": "arrays, X as d × n"}
        words["input"] = f"{forms.get(self.form, self.form)}; labels {self.negative_label:g} and 1"
        if self.weight_parameter:
            words["input"] += f"; weights in {self.weight_parameter}"
        if self.arguments:
            words["fixed"] = ", ".join(f"{name}={value!r}" for name, value in self.arguments.items())
        return words | self.extras


def _fixed_nu(problem: Problem, nu: float) -> float | None:
    """`nu`, if its equivalent C is at most 2: Σα/ΣC falls as C grows."""
    weights = problem.costs / problem.costs.sum()
    optimum = optimum_of(widest := problem.replace(C=2.0))
    feasible = nu < 1.9 * min(weights[problem.y > 0].sum(), weights[problem.y < 0].sum())
    return nu if optimum and feasible and optimum.alpha.sum() / widest.costs.sum() < 0.95 * nu else None


def _queries(problem: Problem, count: int) -> Array:
    """Points between and around the training rows."""
    X = dense(problem.X)
    picks, share, noise = _scatter(count, X.shape[1])
    first, second = X[picks % len(X)]
    spread = X.std(axis=0)
    return np.asarray(first + share * (second - first) + noise * (spread + (spread.max() or 1.0) / 10))


@lru_cache(maxsize=32)
def _scatter(count: int, features: int) -> tuple[Indices, Array, Array]:
    random = np.random.default_rng(0)
    noise = random.normal(size=(count, features)) * random.choice([0.1, 0.5, 1.5], (count, 1))
    return random.integers(1 << 30, size=(2, count)), random.random((count, 1)), noise
