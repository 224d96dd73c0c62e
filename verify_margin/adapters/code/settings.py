"""What a target's signature, and the user's options, say about its objective and its kernels."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, get_args

from ...errors import InputError
from ...problem import Intercept, Loss
from . import names
from .driving import Form, KernelFunction
from .interface import OBJECT, REQUIRED, Interface, kernel_kind
from .mapping import LAMBDA_RULES, WIDTH_RULES, Cost, KernelUse, Kind, Mapping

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
        self.fixed = interface.chosen | options.params
        self.constants = interface.constants | {
            k: v for k, v in attributes.items() if k not in interface.parameters
        }
        self.values = self.constants | interface.parameters | self.fixed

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
        own_names = [name.rpartition(".")[2] for name in interface.lineage]
        kind = self.options.kind or plain_kind([*own_names, str(values.get("loss"))])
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
            arguments=self.options.params,
            patience=self._patience(),
        )

    def require_arguments(self, supplied: set[str]) -> None:
        given = supplied | self.fixed.keys()
        if missing := [
            name
            for name, default in self.interface.parameters.items()
            if default == REQUIRED and name not in given
        ]:
            raise InputError(f"the target needs a value for {missing[0]!r}; pass --param {missing[0]}=VALUE")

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

    def kernel_uses(self, kind: str) -> Iterator[tuple[KernelUse, bool]]:
        """Ways in which the target might take this kernel, each with whether the target declares it."""
        # A parameter with no default needs a value even under a kernel that ignores it.
        required = [name for name, value in self.values.items() if value == REQUIRED]
        required = names.ranked(required, names.GAMMA + names.SIGMA + names.DEGREE + names.COEF0)
        for use, declared in self._kernel_uses(kind):
            unused = {name: 1 for name in required if name not in use.parameters.values()}
            yield replace(use, choice=unused | use.choice), declared

    def _kernel_uses(self, kind: str) -> Iterator[tuple[KernelUse, bool]]:
        interface = self.interface
        if self.overrides.get("kernel", kind) != kind:
            return
        if interface.takes_problem:
            yield KernelUse(), True
            return
        selector = self.name("kernel-name", names.KERNEL)
        value = self.values.get(selector or "")
        if selector is None or not self.settable(selector):
            if isinstance(value, str) and value != OBJECT:
                own = kernel_kind(value)
            else:
                own = "polynomial" if self.name("degree", names.DEGREE[:2]) else "linear"
                own = "rbf" if self.name("sigma", names.SIGMA) or self.name("gamma", names.GAMMA) else own
            declared = own == kind or "kernel" in self.overrides
            if declared or value == OBJECT or (kind == "linear" and selector is None):
                yield from ((use, declared and value != OBJECT) for use in self._with_parameters(kind, {}))
            return
        if value != OBJECT:
            words = interface.words | (
                {"linear", "rbf", "poly"} if SKLEARN_SVC in interface.lineage else set()
            )
            known = sorted(
                word
                for word in words | {str(value)}
                if kernel_kind(word) == kind and not word.startswith("_")
            )
            known.sort(key=lambda word: (word != value, word not in names.KERNEL_NAMES[kind][:1]))
            for word in known or names.KERNEL_NAMES[kind][:2]:
                yield from ((use, bool(known)) for use in self._with_parameters(kind, {selector: word}))
        if value in (OBJECT, REQUIRED, None):
            for name, own_parameters in interface.kernels.items():
                if kernel_kind(name) == kind:
                    choice = {selector: KernelFunction(name)}
                    yield from ((use, True) for use in self._with_parameters(kind, choice))
                    yield from ((use, True) for use in _of_function(kind, selector, name, own_parameters))
            yield KernelUse({selector: KernelFunction(None)}), False
        if kind == "linear" and value != REQUIRED:
            yield KernelUse(), False  # its default may be linear under another name

    def _with_parameters(self, kind: str, choice: dict[str, Any]) -> Iterator[KernelUse]:
        sigma, gamma = self.name("sigma", names.SIGMA), self.name("gamma", names.GAMMA)
        if kind == "linear":
            yield KernelUse(choice)
        elif kind == "rbf":
            widths = [(gamma, "gamma"), (sigma, "1/(2σ²)"), (sigma, "1/σ²")]
            for name, rule in widths[1:] if "sigma" in self.overrides else widths:
                if name and self.settable(name):
                    yield KernelUse(choice, {"gamma": name}, {}, rule)
                elif name and (value := self.values[name]) not in (None, OBJECT):
                    yield KernelUse(
                        choice,
                        {},
                        {"gamma": value if isinstance(value, str) else WIDTH_RULES[rule][0](value)},
                    )
        elif degree := self.name("degree", names.DEGREE):
            coef0 = self.name("coef0", names.COEF0)
            # A gamma may be meant for the RBF kernel alone, unless all three are named as in LIBSVM.
            gammas = [gamma] if (degree, gamma, coef0) == ("degree", "gamma", "coef0") else [gamma, 1.0]
            for found in product([degree], gammas, [coef0] if coef0 else [1.0, 0.0]):
                if None not in found:
                    parts = dict(zip(("degree", "gamma", "coef0"), found, strict=True))
                    free = {
                        ours: name
                        for ours, name in parts.items()
                        if isinstance(name, str) and self.settable(name)
                    }
                    fixed = {
                        ours: self.values[name] if isinstance(name, str) else name
                        for ours, name in parts.items()
                        if ours not in free
                    }
                    if not {None, OBJECT} & set(fixed.values()):
                        yield KernelUse(choice, free, fixed)


def _of_function(kind: str, selector: str, name: str, parameters: tuple[str, ...]) -> Iterator[KernelUse]:
    """A kernel function or class with parameters of its own."""
    interface = Interface(name, (), True, False, dict.fromkeys(parameters, 1.0), {}, {}, frozenset(), {})
    for use in ("called", "bound"):
        choice = {selector: KernelFunction(name, "called" if use == "called" else "bound")}
        yield from Settings(interface, Options(), {})._with_parameters(kind, choice)


def plain_kind(words: list[str]) -> Kind:
    """A target is taken for an SVM unless one of its names says otherwise."""
    return "perceptron" if "perceptron" in " ".join(words).lower() else "svm"


def _positive(name: str, value: Any) -> float:
    try:
        if 0 < float(value) < math.inf:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name}={value!r} is not valid; pass a positive number")
