"""All that is known of one target: how to call it, its objective, its kernels, and where its answer is."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ..arrays import Array
from ..cost_rules import CostRule, rule_named
from ..kernels import Kernel
from ..problem import AnyProblem, Intercept
from .arguments import Log, is_known
from .classes import Classes
from .driving import Call
from .inputs import Input
from .reading import Reading
from .signature import Entrance, KernelFunction

Kind = Literal["svm", "perceptron", "regression", "one-class", "multiclass"]
Origin = Literal["given", "named", "observed", "assumed"]
WIDTH_RULES = {  # gamma, from the target's own parameter
    "gamma": CostRule(),
    "1/(2σ²)": CostRule(0.5, -2),
    "1/σ²": CostRule(1, -2),
    "1/σ": CostRule(1, -1),
    "1/(2σ)": CostRule(0.5, -1),
}


@dataclass(frozen=True)
class Cost:
    """How the target is told C. By default it cannot be, and has a hard margin."""

    parameter: str | None = None
    rule: str = "C"  # a name from `cost_rules`, or "nu"
    fixed: float | None = None  # the value that it always uses
    soft: bool = False
    hard: bool = True
    hard_value: float | None = None  # what the parameter is set to for a hard margin

    def C(self, value: float, n_rows: int) -> float:
        return (rule_named(self.rule) or CostRule()).C(value, n_rows)

    def value(self, problem: AnyProblem) -> float | None:
        """What the parameter is set to."""
        if (C := vars(problem).get("C")) is None or self.fixed:
            return self.fixed or self.hard_value
        return 0.5 if self.rule == "nu" else (rule_named(self.rule) or CostRule()).value(C, problem.n_rows)

    def fixed_C(self, n_rows: int) -> float | None:
        return None if self.fixed is None or self.rule == "nu" else self.C(self.fixed, n_rows)

    def __str__(self) -> str:
        if not self.soft:
            return "none: a hard margin"
        name = self.parameter or ("a constant" if self.fixed else "as the problem has it")
        if self.rule == "nu":
            name += " (ν, checked at its equivalent C)"
        elif "L" in self.rule:
            name = f"{self.rule.replace('L', 'λ')}, λ = {name}"
        elif self.rule != "C":
            name = f"{self.rule}, C = {name}"
        return f"{name}, fixed at {self.fixed:g}" if self.fixed else name + "; a hard margin too" * self.hard


@dataclass(frozen=True)
class KernelUse:
    """How the target is told to use one kind of kernel, and how its answer is then read."""

    choice: dict[str, Any] = field(default_factory=dict)  # the argument that selects it
    parameters: dict[str, str] = field(default_factory=dict)  # ours → theirs, as gamma → sigma
    fixed: dict[str, Any] = field(default_factory=dict)  # ours that cannot be set
    width_rule: str = "gamma"
    named: bool = True  # its names say this much; a guess counts only if its behaviour confirms it
    reading: Reading = field(default_factory=Reading)

    def arguments(self, kernel: Kernel) -> dict[str, Any]:
        values = {theirs: getattr(kernel, ours) for ours, theirs in self.parameters.items()}
        if "gamma" in self.parameters:
            values[self.parameters["gamma"]] = WIDTH_RULES[self.width_rule].value(vars(kernel)["gamma"], 1)
        for name, choice in self.choice.items():
            if isinstance(choice, KernelFunction) and (choice.use != "as it is" or choice.name is None):
                return self.choice | {name: replace(choice, parameters=values, ours=kernel)}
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
class Spec:
    kind: Kind
    entrance: Entrance
    values: dict[str, Any]  # of its arguments and constants, where we leave them alone
    settable: frozenset[str]  # those that are ours to set
    arguments: dict[str, Any]  # the user's own, and the switches that we set
    filled: dict[str, Any] = field(default_factory=dict)  # our values for the others that it requires
    fewer_steps: dict[str, int] = field(default_factory=dict)  # those of them without which it took too long
    input: Input = field(default_factory=Input)
    predict_method: str | None = None  # only if the user named it
    cost: Cost = field(default_factory=Cost)
    loss: str = "hinge"
    intercept: Intercept = "free"
    intercept_scaling: float = 1.0
    features: str | None = None  # the scaling that it trains on
    weighted: bool = False
    roles: dict[str, str] = field(default_factory=dict)  # the names of its "weights", "updates" and so on
    fixed: dict[str, float] = field(default_factory=dict)  # an epsilon or a nu that is not ours to set
    unit_sum: bool = False  # for one class: its α sum to 1, and not to νn
    classes: Classes | None = None  # if it takes more than two
    kernels: dict[str, KernelUse] = field(default_factory=dict)
    least_rows: int = 2
    n_features: int | None = None  # if it takes only one number of them
    origins: dict[str, Origin] = field(default_factory=dict)
    caveats: tuple[str, ...] = ()  # for the verdict's line
    unsettled: tuple[str, ...] = ()  # what stands in the way of a pass, each with the option that settles it

    def knowing(self, origin: Origin, caveat: str = "", **fields: Any) -> Spec:
        origins = self.origins | dict.fromkeys(fields, origin)
        return replace(self, origins=origins, caveats=(*self.caveats, *[caveat] * bool(caveat)), **fields)

    @property
    def takes_any_kernel(self) -> bool:
        return self.entrance.data == ("problem",) or self.input.form == "gram"

    @property
    def guesses(self) -> dict[str, Any]:
        """Values that were filled in for arguments whose meaning is not known."""
        return {
            name: value
            for name, value in self.filled.items()
            if name != self.cost.parameter and not is_known(name) and not isinstance(value, Log)
        }

    def call(self, problem: AnyProblem, points: Array, seed: int, *, probing: bool = False) -> Call:
        use = self.kernels[problem.kernel.name]
        arguments = dict(self.filled)
        if "weights" in self.roles and problem.sample_weight is not None:
            arguments[self.roles["weights"]] = problem.sample_weight
        arguments |= {
            self.roles[name]: vars(problem)[name] for name in ("epsilon", "nu") if name in self.roles
        }
        if self.cost.parameter and self.cost.fixed is None:
            arguments[self.cost.parameter] = self.cost.value(problem)
        arguments |= use.arguments(problem.kernel) | self.arguments
        form, methods = self.input, use.reading.methods
        if self.classes and problem.kind == "multiclass":
            form, methods = replace(form, labels=self.classes.labels), self.classes.methods
        return Call(
            self.entrance,
            problem,
            arguments,
            points,
            seed,
            form,
            None if probing else methods,
            only_method=self.predict_method,
        )

    def understood(self) -> dict[str, str]:
        """In words."""
        words: dict[str, str] = {"kind": self.kind}
        if self.kind not in ("perceptron", "one-class"):
            words["objective"] = f"{self.loss.replace('_', ' ')} loss, intercept: {self.intercept}"
            words["objective"] += f", features: {self.features}" if self.features else ""
            words["C"] = str(self.cost)
        words |= {name: f"fixed at {value:g}" for name, value in self.fixed.items()}
        words |= {name: self.roles[name] for name in ("epsilon", "nu") if name in self.roles}
        words["classes"] = str(self.classes or "")
        words |= {f"{name} kernel": str(use) for name, use in self.kernels.items()}
        methods = next(iter(self.kernels.values())).reading.methods
        words["predictions"] = "; ".join(f"{name}, {style}" for name, style in methods.items())
        words["input"] = f"{self.entrance.method or 'a call'} with {self.input}"
        words["input"] += f"; weights in {self.roles['weights']}" if "weights" in self.roles else ""
        words["fixed"] = ", ".join(
            f"{name}={getattr(value, '__name__', None) or repr(value)}"
            for name, value in (self.filled | self.arguments).items()
            if name != self.cost.parameter or name in self.arguments
        )
        words |= {role: self.roles[role] for role in ("converged", "updates") if role in self.roles}
        by_origin = {
            origin: [name for name in self.origins if self.origins[name] == origin]
            for origin in self.origins.values()
        }
        words["how known"] = "; ".join(
            f"{origin}: {', '.join(parts).replace('_', ' ')}" for origin, parts in sorted(by_origin.items())
        )
        return {name: text for name, text in words.items() if text}
