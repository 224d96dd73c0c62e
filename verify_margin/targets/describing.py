"""What a target's names, and the user's options, say. This is the only place where the options are merged."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast, get_args

from ..cost_rules import C_RULES, LAMBDA_RULES, rule_named
from ..errors import InputError
from ..family.regression import RegressionLoss
from ..problem import Intercept, Loss
from ..scalings import SCALINGS
from . import names
from .classes import SCHEMES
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
            "epsilon",
            "nu",
        ),
        (),
    ),
    "lambda-rule": tuple(LAMBDA_RULES),
    "loss": (*get_args(Loss), *get_args(RegressionLoss)),
    "classes": ("two", *SCHEMES),
    "intercept": get_args(Intercept),
    "features": tuple(SCALINGS),
    "labels": ("-1,1", "0,1"),
    "input": tuple(FORMS),
}
SKLEARN_SGD = "sklearn.linear_model._stochastic_gradient.BaseSGDClassifier"
LIBSVM = "sklearn.svm._base.BaseLibSVM"
_SKLEARN_SVMS = {LIBSVM, SKLEARN_SGD, "sklearn.svm._classes.LinearSVC", "sklearn.svm._classes.LinearSVR"}
_SKLEARN_COVERED = {"penalty": ("l2",), "loss": PARTS["loss"], "class_weight": (None,)}


@dataclass(frozen=True)
class Options:
    """What the user says about a target."""

    params: dict[str, Any] = field(default_factory=dict)
    mapping: dict[str, str] = field(default_factory=dict)
    kind: Kind | None = None

    def __post_init__(self) -> None:
        if self.kind not in (None, *get_args(Kind)):
            raise InputError(f"kind={self.kind!r} is not known; choose from {', '.join(get_args(Kind))}")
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
    kind = options.kind or kind_of(
        (*signature.lineage, entrance.method or ""), parameters | signature.chosen, entrance.data
    )
    kind = "svm" if kind == "multiclass" else kind  # until its behaviour shows one objective for all classes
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
    _refuse_other_objectives(signature.lineage, values, kind)
    if kind in ("regression", "one-class"):
        spec = _with_tube_or_nu(spec, given)
    if kind != "perceptron":
        roles["weights"] = name_for(spec, given.get("weights"), names.SAMPLE_WEIGHT)
        cost = _cost(spec, given, "alpha" if SKLEARN_SGD in signature.lineage else None)
        named |= {"cost": cost} if cost.soft or cost.parameter else {}
        named |= (
            {"weighted": True} if cost.soft and (entrance.data == ("problem",) or roles["weights"]) else {}
        )
        named |= {"loss": values["loss"]} if values.get("loss") in PARTS["loss"] else {}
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
    form = Input(
        given.get("input", usual), labels, stretched=given.get("features", "unit-rows") != "unit-rows"
    )
    assumed: dict[str, Any] = (
        {"loss": spec.loss, "intercept": spec.intercept, "cost": spec.cost}
        if kind in ("svm", "regression")
        else {}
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


def kind_of(lineage: Sequence[str], arguments: dict[str, Any], data: Sequence[str] = ()) -> Kind:
    """A target is taken for a two-class SVM unless its names, or else its file's name, say otherwise."""
    if len(data) == 1 and "nu" in arguments:
        return "one-class"
    own = " ".join([*(name.rpartition(".")[2] for name in lineage), str(arguments.get("loss"))]).lower()
    own += " svm" * bool(names.first(arguments, names.COST) and not names.first(arguments, "epsilon nu"))
    by_name, by_file = (
        [cast(Kind, kind) for kind, pattern in names.KINDS.items() if re.search(pattern, words)]
        for words in (own, " ".join(lineage[0].lower().split(".")[-2:]))
    )
    return by_name[0] if by_name else by_file[0] if by_file and by_file != ["perceptron", "svm"] else "svm"


def _with_tube_or_nu(spec: Spec, given: dict[str, str]) -> Spec:
    spec = replace(spec, loss="epsilon_insensitive")
    if spec.entrance.data == ("problem",):
        return spec
    by_nu = spec.kind == "one-class" or "nu" in given or "nu" in spec.entrance.parameters
    ours, patterns = ("nu", names.NU) if by_nu and "epsilon" not in given else ("epsilon", names.EPSILON)
    if (theirs := name_for(spec, given.get(ours), patterns)) is None:
        raise InputError(f"it is not clear which is its {ours}; pass --map {ours}=NAME, or the number itself")
    if theirs in spec.settable:
        return replace(spec, roles={ours: theirs})
    value = spec.values.get(theirs, theirs)
    value = 0.0 if str(value) in ("0", "0.0") else _positive(ours, value)
    return replace(spec, roles={f"fixed {ours}": theirs}, fixed={ours: value})


def _cost(spec: Spec, given: dict[str, str], own_lambda: str | None) -> Cost:
    stated, rule, parameters = given.get("C", ""), given.get("C-rule", "C"), spec.entrance.parameters
    if stated == "none":
        return Cost()
    if stated and not stated.isidentifier():
        return Cost(None, rule, _positive("C", stated), soft=True, hard=False)
    if spec.entrance.data == ("problem",) or spec.kind == "one-class":
        return Cost(soft=True, hard=spec.kind == "svm")
    name, lam = (
        name_for(spec, stated, names.COST),
        own_lambda or name_for(spec, given.get("lambda"), names.LAMBDA),
    )
    if "nu" in parameters and not stated and spec.kind == "svm":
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
    if name is None and spec.kind == "regression":
        raise InputError("it is not clear which is its C; pass --map C=NAME, --map lambda=NAME or --map C=1")
    if name is None:
        return Cost()
    value = spec.values.get(name, REQUIRED)
    hard = rule == "C" and value in (None, math.inf)
    if name in spec.settable or name not in spec.values:
        return Cost(name, rule, soft=True, hard=hard, hard_value=value if hard else None)
    return Cost() if hard else Cost(name, rule, _positive(name, value), soft=True, hard=False)


def _refuse_other_objectives(lineage: tuple[str, ...], values: dict[str, Any], kind: Kind) -> None:
    name = lineage[0].rpartition(".")[2]
    if _SKLEARN_SVMS & set(lineage):
        for key, allowed in _SKLEARN_COVERED.items() if kind != "perceptron" else ():
            if key in values and values[key] not in allowed:
                raise InputError(
                    f"{key}={values[key]!r} is not covered; use {' or '.join(map(repr, allowed))}"
                )
    elif lineage[0].startswith("sklearn."):
        raise InputError(f"{name} is not an SVM; name the SVM itself, or use check-model")
    for pattern, words in names.NOT_COVERED.items():
        if re.search(pattern, f"{name} {values.get('loss')}".lower()):
            raise InputError(f"{name} is not checked: {words} is not covered; name an SVM or a perceptron")
    if any(
        str(values[key]).lower() in ("l1", "elasticnet") for key in names.ranked(values, r"penalty reg\w*")
    ):
        raise InputError(f"{name} is not checked: an L1 penalty is not covered; choose its L2 with --param")


def _positive(name: str, value: Any) -> float:
    try:
        if 0 < float(value) < math.inf:
            return float(value)
    except TypeError, ValueError:
        pass
    raise InputError(f"{name}={value!r} is not valid; pass a positive number")
