"""The ways in which a target might be told to use a kernel."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from . import names
from .describing import LIBSVM, name_for
from .signature import OBJECT, REQUIRED, KernelFunction, Signature
from .spec import WIDTH_RULES, KernelUse, Spec

_USUAL_WORDS = {"linear": ("linear",), "rbf": ("rbf", "gaussian"), "polynomial": ("poly", "polynomial")}


def written_in(signature: Signature) -> str | None:
    """A curved kernel that its code mentions, and so may use without asking."""
    words = [word for name in signature.mentions for word in (name, *name.split("_"))]
    kinds = {"rbf" if word == "exp" else names.kernel_kind(word) for word in words}
    return next((kind for kind in ("rbf", "polynomial") if kind in kinds), None)


def is_choice(spec: Spec) -> bool:
    """Whether the kernel is ours to choose."""
    return _selector(spec) in spec.settable or spec.takes_any_kernel


def takes_a_function(spec: Spec) -> bool:
    """Whether it has no kernel by default, and trained when it was given one as a function."""
    choice = next(iter(spec.kernels.values())).choice.get(selector := _selector(spec) or "")
    return isinstance(choice, KernelFunction) and spec.values[selector] == REQUIRED


def offered(spec: Spec, signature: Signature) -> list[str]:
    """The names of the kernels in its code, ours and others, if the choice among them is ours."""
    if _selector(spec) not in spec.settable:
        return []
    words = [
        *(word for word in signature.literals if isinstance(word, str)),
        *(str(one.name) for one in signature.kernels),
    ]
    kinds = {names.kernel_kind(word) for word in words}
    return [kind for kind in names.KERNEL_NAMES if kind in kinds] + sorted(
        names.ranked(words, names.OTHER_KERNELS)
    )


def uses(spec: Spec, signature: Signature, given: dict[str, str], kind: str) -> Iterator[KernelUse]:
    """The likeliest first."""
    if kind not in given.get("kernel", kind).split(","):
        return
    if spec.takes_any_kernel:
        yield KernelUse()
        return
    numbers = sorted(
        value for value in signature.literals if type(value) in (int, float) and 1e-3 <= value <= 1e3
    )
    # A parameter with no default needs a value even under a kernel that ignores it.
    required = [
        name for name in spec.settable if spec.values[name] == REQUIRED and name != spec.cost.parameter
    ]
    spare = dict.fromkeys(
        names.ranked(required, f"{names.GAMMA} {names.SIGMA} {names.WIDTH} {names.DEGREE} {names.COEF0}"), 1
    )
    for choice, holder, named in _choices(spec, signature, given, kind):
        for use in _formulas(holder, given, kind, numbers):
            others = {name: 1 for name in spare if holder is not spec or name not in use.parameters.values()}
            yield replace(use, choice=others | choice, named=named and use.named)


def _selector(spec: Spec) -> str | None:
    return names.first(
        (name for name in spec.entrance.parameters if type(spec.values[name]) not in (int, float)),
        names.KERNEL,
    )


def _choices(
    spec: Spec, signature: Signature, given: dict[str, str], kind: str
) -> Iterator[tuple[dict[str, Any], Spec, bool]]:
    """The argument that selects the kernel, what holds its parameters, and whether names say all that."""

    def of_function(function: KernelFunction, settable: bool) -> Spec:
        values = {name: value for name, value in function.parameters.items() if value != REQUIRED or settable}
        return replace(
            spec,
            entrance=replace(spec.entrance, parameters=values),
            values=values,
            settable=frozenset(values if settable else ()),
        )

    selector = _selector(spec)
    value = spec.values.get(selector or "")
    if selector is None or selector not in spec.settable:
        own = names.kernel_kind(str(getattr(value, "name", value)))
        if selector is None:
            own = (
                "rbf"
                if name_for(spec, None, f"{names.SIGMA} {names.GAMMA}")
                else "polynomial"
                if name_for(spec, None, "degree power")
                else "linear"
            )
        if isinstance(value, KernelFunction) and own == kind:
            yield {}, of_function(value, False), True
        if own in (kind, None) or selector is None:
            yield {}, spec, own == kind or "kernel" in given
        return
    own_functions = [one for one in signature.kernels if names.kernel_kind(str(one.name)) == kind]
    if isinstance(value, str | None) and value != OBJECT:
        words = signature.literals | ({"linear", "rbf", "poly"} if LIBSVM in signature.lineage else set())
        known = sorted(
            {
                word
                for word in words | {value}
                if isinstance(word, str) and word[:1] != "_" and names.kernel_kind(word) == kind
            }
        )
        if kind == "linear" and value is None and not known:
            yield {}, spec, False
        for word in (
            sorted(known, key=lambda word: (word != value, word not in _USUAL_WORDS[kind]))
            or _USUAL_WORDS[kind]
        ):
            yield {selector: word}, spec, bool(known)
            for function in own_functions if known and spec.entrance.takes_more else ():
                yield {selector: word}, of_function(function, True), True
    if kind == "linear" and value != REQUIRED:
        yield {}, spec, False  # its default may be linear under another name
    if not isinstance(value, str) or value in (OBJECT, REQUIRED):
        for function in own_functions:
            yield {selector: function}, spec, True
            yield from (
                ({selector: replace(function, use=use)}, of_function(function, True), True)
                for use in ("called", "bound")
            )
        if isinstance(value, KernelFunction) and names.kernel_kind(str(value.name)) == kind:
            yield {}, of_function(value, False), True
        elif not own_functions:
            yield (
                {selector: KernelFunction(None)},
                replace(
                    spec,
                    values={"gamma": 1, "degree": 2, "coef0": 1},
                    settable=frozenset({"gamma", "degree", "coef0"}),
                ),
                False,
            )


def _formulas(holder: Spec, given: dict[str, str], kind: str, numbers: list[float]) -> Iterator[KernelUse]:
    """`numbers` are those in its code, which may be the parameters that have no name."""
    holder = replace(
        holder, values={name: value for name, value in holder.values.items() if name != holder.cost.parameter}
    )
    gamma, sigma = (
        name_for(holder, given.get("gamma"), names.GAMMA),
        name_for(holder, given.get("sigma"), names.SIGMA),
    )

    arguments = holder.entrance.parameters.keys() | given.values()

    def use(parts: dict[str, Any], rule: str = "gamma", named: bool = True) -> Iterator[KernelUse]:
        free = {ours: name for ours, name in parts.items() if name in holder.settable}
        fixed = {ours: holder.values.get(name, name) for ours, name in parts.items() if ours not in free}
        try:
            fixed = {
                ours: value if value in ("scale", "auto") else float(value) for ours, value in fixed.items()
            }
            fixed |= (
                {"gamma": WIDTH_RULES[rule].C(fixed["gamma"], 1)}
                if isinstance(fixed.get("gamma"), float)
                else {}
            )
        except TypeError, ValueError, ZeroDivisionError:
            return
        if fixed.get("degree", 1) in range(1, 9):
            # A constant in its code is only a guess at the parameter.
            stated = all(name in arguments or name not in holder.values for name in parts.values())
            yield KernelUse({}, free, fixed, rule, named and stated)

    if kind == "linear":
        yield KernelUse()
    elif kind == "rbf":
        ways = [(gamma, "gamma"), (sigma, "1/(2σ²)"), (sigma, "1/σ²"), (sigma, "gamma")]
        for name, rule in [(sigma, rule) for rule in WIDTH_RULES][1:] if "sigma" in given else ways:
            yield from use({"gamma": name}, rule) if name else ()
        if not {gamma, sigma} & arguments:
            width = name_for(holder, None, names.WIDTH)
            guesses = [
                *product([width] if width else [], WIDTH_RULES),
                *product(numbers, list(WIDTH_RULES)[:3]),
                ("auto", "gamma"),
            ]
            yield from (one for value, rule in guesses for one in use({"gamma": value}, rule, False))
    else:
        degree, coef0 = (
            name_for(holder, given.get("degree"), names.DEGREE),
            name_for(holder, given.get("coef0"), names.COEF0),
        )
        # A gamma may be meant for the RBF kernel alone, unless all three are named as in LIBSVM.
        as_libsvm = (degree, gamma, coef0) == ("degree", "gamma", "coef0")
        gammas = [gamma] if as_libsvm else [*filter(None, [gamma]), 1.0]
        for parts in product(
            [degree] if degree else (2, 3, 4, 5),
            gammas,
            [*filter(None, [coef0]), *(() if as_libsvm else (1.0, 0.0))],
        ):
            named = as_libsvm or (parts[0], parts[2]) == (degree, coef0)
            yield from use(dict(zip(("degree", "gamma", "coef0"), parts, strict=True)), named=named)
