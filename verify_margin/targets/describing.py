"""What a target's names, and the user's options, say. This is the only place where the options are merged."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from ..cost_rules import C_RULES, LAMBDA_RULES, rule_named
from ..errors import InputError
from ..problem import Intercept, Loss
from ..scalings import SCALINGS
from . import names
from .inputs import FORMS, Input
from .signature import REQUIRED, Entrance, Signature
from .spec import Cost, Kind, Spec

# What `--map` can set, with the values allowed where they are few.
PARTS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(
        (
            "fit",
            "predict",
            "w",
            "b",
            "alpha",
            "C",
            "C-rule",
            "lambda",
            "gamma",
            "degree",
            "coef0",
            "sigma",
            "weights",
            "kernel",
        ),
        (),
    ),
    "lambda-rule": tuple(LAMBDA_RULES),
    "loss": get_args(Loss),
    "intercept": get_args(Intercept),
    "features": tuple(SCALINGS),
    "labels": ("-1,1", "0,1"),
    "input": tuple(FORMS),
}
SKLEARN_SGD = "sklearn.linear_model._stochastic_gradient.BaseSGDClassifier"
SKLEARN_SVC = "sklearn.svm._base.BaseSVC"
_SKLEARN_COVERED = {"penalty": ["l2"], "multi_class": ["ovr"], "loss": get_args(Loss), "class_weight": [None]}


@dataclass(frozen=True)
class Options:
    """What the user says about a target."""

    params: dict[str, Any] = field(default_factory=dict)
    mapping: dict[str, str] = field(default_factory=dict)
    kind: Kind | None = None

    def __post_init__(self) -> None:
        if self.kind not in (None, *get_args(Kind)):
            raise InputError(f"kind={self.kind!r} is not known; choose svm or perceptron")
        for key, value in self.mapping.items():
            if key not in PARTS:
                raise InputError(f"the mapping has no part {key!r}; choose from {', '.join(PARTS)}")
            if PARTS[key] and value not in PARTS[key]:
                raise InputError(f"{key}={value} is not known; choose from {' | '.join(PARTS[key])}")
        if not rule_named(rule := self.mapping.get("C-rule", "C")):
            raise InputError(
                f"C-rule={rule} is not known; choose a multiple such as 3C, or from {' | '.join(C_RULES)}"
            )
        if not set(self.mapping.get("kernel", "linear").split(",")) <= names.KERNEL_NAMES.keys():
            raise InputError(
                f"kernel={self.mapping['kernel']} is not known; choose from {' | '.join(names.KERNEL_NAMES)}"
            )


def describe(
    signature: Signature, entrance: Entrance, options: Options, attributes: dict[str, float]
) -> Spec:
    """`attributes` are the numbers that a fitted object was seen to hold whatever the data."""
    given, parameters = options.mapping, entrance.parameters
    kind = options.kind or kind_of(signature.lineage, parameters | signature.chosen)
    supplied: dict[str, bool] = {}
    for patterns, on in names.SWITCHES.items():  # with which it solves the problem as it is given
        switches = names.ranked(parameters, patterns) if on or "features" not in given else []
        supplied |= {
            name: on for name in switches if parameters[name] is (not on) or parameters[name] == REQUIRED
        }
    supplied = {
        name: value
        for name, value in supplied.items()
        if name not in signature.chosen and name not in given.values()
    }
    values = signature.constants | attributes | parameters | supplied | signature.chosen
    settable = frozenset(
        {*parameters, *given.values()} & values.keys() - signature.chosen.keys() - supplied.keys()
    )
    spec = Spec(
        kind, entrance, values, settable, supplied | options.params, predict_method=given.get("predict")
    )

    roles: dict[str, str | None] = {}
    named: dict[str, Any] = {"kind": kind, "entrance": entrance}
    if kind == "svm":
        _refuse_other_objectives(signature.lineage, values)
        roles["weights"] = name_for(spec, given.get("weights"), names.SAMPLE_WEIGHT)
        cost = _cost(spec, given, "alpha" if SKLEARN_SGD in signature.lineage else None)
        named |= {"cost": cost} if cost.soft or cost.parameter else {}
        named |= (
            {"weighted": True} if cost.soft and (entrance.data == ("problem",) or roles["weights"]) else {}
        )
        named |= {"loss": values["loss"]} if values.get("loss") in get_args(Loss) else {}
        if isinstance(values.get("intercept_scaling"), int | float):
            named |= {"intercept": "penalised", "intercept_scaling": values["intercept_scaling"]}
    named |= {"intercept": "none"} if values.get("fit_intercept") is False else {}
    stated: dict[str, Any] = {key: given[key] for key in ("loss", "intercept", "features") if key in given}
    stated |= {"kind": kind} if options.kind else {}
    stated |= (
        {"cost": named.get("cost", Cost())}
        if {"C", "C-rule", "lambda-rule"} & given.keys() or SKLEARN_SGD in signature.lineage
        else {}
    )
    labels = (0.0, 1.0) if given.get("labels") == "0,1" else (-1.0, 1.0)
    usual = "gram" if names.first(entrance.data[:1], names.GRAM) else "arrays"
    form = Input(given.get("input", usual), labels, stretched=given.get("features", "unit-rows") != "unit-rows")
    assumed: dict[str, Any] = (
        {"loss": spec.loss, "intercept": spec.intercept, "cost": spec.cost} if kind == "svm" else {}
    )
    spec = spec.knowing("assumed", input=form, **assumed).knowing("named", **named).knowing("given", **stated)
    spec.roles.update({role: name for role, name in roles.items() if name})
    return spec


def name_for(spec: Spec, given: str | None, patterns: str) -> str | None:
    """The numeric argument, or else the constant, that the user named or that has one of these names."""
    if given:
        return None if given == "none" else given
    numeric = [
        name
        for name, value in spec.values.items()
        if value in (None, REQUIRED, "scale", "auto")
        or (type(value) in (int, float) and (value or name in spec.settable))
    ]
    return names.first(
        (name for name in numeric if name in spec.entrance.parameters), patterns
    ) or names.first(numeric, patterns)


def kind_of(lineage: Sequence[str], arguments: dict[str, Any]) -> Kind:
    """A target is taken for an SVM unless its names, or else its file's name, say otherwise."""
    own = " ".join([*(name.rpartition(".")[2] for name in lineage), str(arguments.get("loss"))]).lower()
    whole = " ".join(lineage[0].lower().split(".")[-2:])
    svm = re.search("sv[mc]|smo|margin", whole) or names.first(arguments, names.COST)
    by_file = not svm and re.search("percep|(?<![a-z])pla(?![a-z])", whole)
    return "perceptron" if by_file or "percep" in own else "svm"


def _cost(spec: Spec, given: dict[str, str], own_lambda: str | None) -> Cost:
    stated, rule, parameters = given.get("C", ""), given.get("C-rule", "C"), spec.entrance.parameters
    if stated == "none":
        return Cost()
    if stated and not stated.isidentifier():
        return Cost(None, rule, _positive("C", stated), soft=True, hard=False)
    if spec.entrance.data == ("problem",):
        return Cost(soft=True)
    name, lam = (
        name_for(spec, stated, names.COST),
        own_lambda or name_for(spec, given.get("lambda"), names.LAMBDA),
    )
    if "nu" in parameters and not stated:
        name, rule = "nu", "nu"
    elif (
        lam
        and lam != name
        and not stated
        and (not name or "lambda" in given or (lam in parameters) > (name in parameters))
    ):
        name, rule = lam, given.get("C-rule") or given.get("lambda-rule", "1/(Ln)")
    elif "lambda-rule" in given:
        rule = given["lambda-rule"]
    if name is None:
        return Cost()
    value = spec.values.get(name, REQUIRED)
    hard = rule == "C" and value in (None, math.inf)
    if name in spec.settable or name not in spec.values:
        return Cost(name, rule, soft=True, hard=hard, hard_value=value if hard else None)
    return Cost() if hard else Cost(name, rule, _positive(name, value), soft=True, hard=False)


def _refuse_other_objectives(lineage: tuple[str, ...], values: dict[str, Any]) -> None:
    if {SKLEARN_SVC, SKLEARN_SGD, "sklearn.svm._classes.LinearSVC"} & set(lineage):
        for name, allowed in _SKLEARN_COVERED.items():
            if name in values and values[name] not in allowed:
                raise InputError(
                    f"{name}={values[name]!r} is not covered; use {' or '.join(map(repr, allowed))}"
                )
    elif lineage[0].startswith("sklearn."):
        name = lineage[0].rpartition(".")[2]
        raise InputError(f"{name} is not an SVM classifier; name the SVM itself, or use check-model")


def _positive(name: str, value: Any) -> float:
    try:
        if 0 < float(value) < math.inf:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name}={value!r} is not valid; pass a positive number")
