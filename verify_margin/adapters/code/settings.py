"""What a target's signature, and the user's options, say about its objective."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from ...errors import InputError
from ...problem import Intercept, Loss
from . import names
from .driving import Form
from .interface import REQUIRED, Interface
from .mapping import LAMBDA_RULES, Cost, Kind, Mapping

# What `--map` can set, with the values allowed where they are few.
OVERRIDES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("fit", "predict", "w", "b", "alpha", "C", "lambda", "gamma", "sigma", "weights"), ()),
    "lambda-rule": tuple(rule.replace("λ", "L") for rule in LAMBDA_RULES),
    "kernel": tuple(names.KERNEL_NAMES),
    "loss": get_args(Loss),
    "intercept": get_args(Intercept),
    "labels": ("-1,1", "0,1"),
    "input": get_args(Form),
}
SKLEARN_SGD = "sklearn.linear_model._stochastic_gradient.BaseSGDClassifier"
SKLEARN_LINEAR_SVC = "sklearn.svm._classes.LinearSVC"
SKLEARN_SVC = "sklearn.svm._base.BaseSVC"


@dataclass(frozen=True)
class Options:
    """What the user says about a target."""

    params: dict[str, Any] = field(default_factory=dict)
    overrides: dict[str, str] = field(default_factory=dict)
    kind: Kind | None = None

    def __post_init__(self) -> None:
        if self.kind not in (None, *get_args(Kind)):
            raise InputError(f"kind={self.kind!r} is not known; choose svm or perceptron")
        for key, value in self.overrides.items():
            if key not in OVERRIDES:
                raise InputError(f"the mapping has no part {key!r}; choose from {', '.join(OVERRIDES)}")
            if OVERRIDES[key] and value not in OVERRIDES[key]:
                raise InputError(f"{key}={value} is not known; choose from {' | '.join(OVERRIDES[key])}")


class Settings:
    def __init__(self, interface: Interface, options: Options, attributes: dict[str, Any]) -> None:
        """`attributes` are the plain numbers that a new or fitted object was seen to hold."""
        self.interface, self.options, self.overrides = interface, options, options.overrides
        self.arguments = self._supplied() | options.params
        self.fixed = interface.chosen | self.arguments
        self.constants = interface.constants | {
            k: v for k, v in attributes.items() if k not in interface.parameters
        }
        self.values = self.constants | interface.parameters | self.fixed

    def _kind(self) -> Kind:
        arguments = self.interface.parameters | self.interface.chosen | self.options.params
        return self.options.kind or kind_of(self.interface.lineage, arguments)

    def _supplied(self) -> dict[str, Any]:
        """Generous values for required arguments that say how long to run, and not what to solve."""
        parameters = self.interface.parameters
        required = [name for name in parameters if parameters[name] == REQUIRED]
        required = [name for name in required if name not in self.interface.chosen]
        values = [(names.TOLERANCE, 1e-5), (names.STEPS, 1000), (("maxpasses",), 50)]
        values += [(names.STEP_SIZE, 1.0)] * (self._kind() == "perceptron")
        supplied = {name: value for known, value in values for name in names.ranked(required, known)}
        for known, soft in ((names.SOFT, True), (names.HARD, False)):  # a switch without which C is ignored
            switches = (name for name in names.ranked(parameters, known) if name not in self.interface.chosen)
            supplied |= {name: soft for name in switches if parameters[name] is (not soft)}
        return supplied

    def _feature_count(self) -> str | None:
        required = (name for name, value in self.values.items() if value == REQUIRED)
        return names.first(required, names.N_FEATURES)

    def name(self, key: str, known: tuple[str, ...]) -> str | None:
        """The parameter, or else the attribute, that the user named or that has one of these names."""
        if key in self.overrides:
            return None if self.overrides[key] == "none" else self.overrides[key]
        numeric = [
            name
            for name in self.values
            if key == "kernel-name"
            or not isinstance(self.values[name], str)
            or self.values[name] in (REQUIRED, "scale", "auto")
        ]
        parameters = [name for name in numeric if name in self.interface.parameters or name in self.fixed]
        return names.first(parameters, known) or names.first(numeric, known)

    def settable(self, name: str) -> bool:
        return name not in self.fixed and (
            name in self.interface.parameters or name in self.overrides.values()
        )

    def mapping(self) -> Mapping:
        """All but the kernels and the readings."""
        interface, values, overrides = self.interface, self.values, self.overrides
        kind = self._kind()
        if kind == "svm":
            self._refuse_other_objectives()
        loss: Any = overrides.get("loss", values.get("loss"))
        intercept: Any = (
            "none"
            if values.get("fit_intercept") is False
            else "penalised"
            if "intercept_scaling" in values
            else "free"
        )
        intercept = overrides.get("intercept", intercept)
        weights = self.name("weights", names.SAMPLE_WEIGHT) if kind == "svm" else None
        cost = self._cost() if kind == "svm" else Cost()
        form: Any = overrides.get("input", "arrays")
        return Mapping(
            kind=kind,
            cost=cost,
            loss=loss if loss in get_args(Loss) else "hinge",
            intercept=intercept,
            intercept_scaling=values.get("intercept_scaling", 1.0),
            weighted=cost.soft and (interface.takes_problem or bool(weights)),
            weight_parameter=weights,
            form=form,
            negative_label=0.0 if overrides.get("labels") == "0,1" else -1.0,
            arguments=self.arguments,
            feature_count=self._feature_count(),
            patience=self._patience(),
        )

    def require_arguments(self, supplied: set[str]) -> None:
        given = supplied | self.fixed.keys() | {self._feature_count()}
        if missing := [
            name
            for name, default in self.interface.parameters.items()
            if default == REQUIRED and name not in given
        ]:
            options = " ".join(f"--param {name}=VALUE" for name in missing)
            raise InputError(
                f"the target needs a value for {' and '.join(map(repr, missing))}; pass {options}, "
                "or name its C or λ with --map C=NAME or --map lambda=NAME"
            )

    def _refuse_other_objectives(self) -> None:
        values, lineage = self.values, self.interface.lineage
        if {SKLEARN_SVC, SKLEARN_SGD, SKLEARN_LINEAR_SVC} & set(lineage):
            covered = {
                "penalty": ["l2"],
                "multi_class": ["ovr"],
                "loss": get_args(Loss),
                "class_weight": [None],
            }
            for name, allowed in covered.items():
                if name in values and values[name] not in allowed:
                    raise InputError(
                        f"{name}={values[name]!r} is not covered; use {' or '.join(map(repr, allowed))}"
                    )
        elif lineage[0].startswith("sklearn."):
            raise InputError(
                f"{self.interface.name} is not an SVM classifier; name the SVM itself, or use check-model"
            )

    def _cost(self) -> Cost:
        given = self.overrides.get("C", "")
        if given == "none":
            return Cost()
        if given and not given.isidentifier():
            return Cost(fixed=_positive("C", given), soft=True, hard=False)
        if self.interface.takes_problem:
            return Cost(soft=True)
        name, rule = self.name("C", names.COST), "C"
        lam = "alpha" if SKLEARN_SGD in self.interface.lineage else self.name("lambda", names.LAMBDA)
        if "nu" in self.interface.parameters and not given:
            name, rule = "nu", "nu"
        elif (
            lam
            and not given
            and (not name or "lambda" in self.overrides or self._declared(lam) > self._declared(name))
        ):
            name, rule = lam, self.overrides.get("lambda-rule", "1/(λn)").replace("L", "λ")
        if name is None:
            return Cost()
        value = self.values.get(name, REQUIRED)
        hard = rule == "C" and value in (None, math.inf)
        if self.settable(name):
            return Cost(name, rule, soft=True, hard=hard, hard_value=value if hard else None)
        return Cost() if hard else Cost(name, rule, _positive(name, value), soft=True, hard=False)

    def _declared(self, name: str) -> bool:
        return name in self.interface.parameters

    def _patience(self) -> tuple[dict[str, Any], ...]:
        """More steps and a tighter tolerance; then also a smaller step, and a larger."""
        numbers = {
            name: value
            for name, value in self.values.items()
            if self._declared(name) and type(value) in (int, float) and value > 0
        }
        longer = {name: numbers[name] * 30 for name in names.ranked(numbers, names.STEPS)}
        longer |= {name: numbers[name] / 1000 for name in names.ranked(numbers, names.TOLERANCE)}
        step = names.first(numbers, names.STEP_SIZE)
        others = [longer | {step: numbers[step] * factor} for factor in (0.1, 10)] if step else []
        return (longer, *others) if longer else ()


def kind_of(lineage: Sequence[str], arguments: dict[str, Any]) -> Kind:
    """A target is taken for an SVM unless its names, or else its file's name, say otherwise."""
    own = " ".join([*(name.rpartition(".")[2] for name in lineage), str(arguments.get("loss"))]).lower()
    whole = " ".join(lineage[0].lower().split(".")[-2:])
    svm = re.search("sv[mc]|smo|margin", whole) or names.first(arguments, names.COST)
    by_file = not svm and re.search("perceptron|(?<![a-z])pla(?![a-z])", whole)
    return "perceptron" if by_file or "perceptron" in own else "svm"


def _positive(name: str, value: Any) -> float:
    try:
        if 0 < float(value) < math.inf:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name}={value!r} is not valid; pass a positive number")
