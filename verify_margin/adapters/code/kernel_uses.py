"""The ways in which a target might be told to use a kernel."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from . import names
from .driving import KernelFunction
from .interface import OBJECT, REQUIRED, Interface, kernel_kind
from .mapping import WIDTH_RULES, KernelUse
from .settings import SKLEARN_SVC, Options, Settings


def kernel_uses(settings: Settings, kind: str) -> Iterator[tuple[KernelUse, bool]]:
    """Ways in which the target might take this kernel, each with whether the target declares it."""
    # A parameter with no default needs a value even under a kernel that ignores it.
    required = [name for name, value in settings.values.items() if value == REQUIRED]
    required = names.ranked(required, names.GAMMA + names.SIGMA + names.DEGREE + names.COEF0)
    for use, declared in _kernel_uses(settings, kind):
        unused = {name: 1 for name in required if name not in use.parameters.values()}
        # A guess counts only if the target's predictions confirm it.
        yield replace(use, choice=unused | use.choice), declared and not use.guessed


def offered_kernels(settings: Settings) -> list[str]:
    """Those that the target's code names, if the choice among them is ours."""
    selector, interface = settings.name("kernel-name", names.KERNEL), settings.interface
    if not (selector and settings.settable(selector)) or "kernel" in settings.overrides:
        return []
    named = {kernel_kind(word) for word in (*interface.words, *interface.kernels)}
    return [kind for kind in names.KERNEL_NAMES if kind in named]


def _kernel_uses(settings: Settings, kind: str) -> Iterator[tuple[KernelUse, bool]]:
    interface = settings.interface
    if settings.overrides.get("kernel", kind) != kind:
        return
    if interface.takes_problem:
        yield KernelUse(), True
        return
    selector = settings.name("kernel-name", names.KERNEL)
    value = settings.values.get(selector or "")
    if selector is None or not settings.settable(selector):
        if isinstance(value, str) and value != OBJECT:
            own = kernel_kind(value)
        else:
            own = "polynomial" if settings.name("degree", names.DEGREE[:2]) else "linear"
            own = "rbf" if settings.name("sigma", names.SIGMA) or settings.name("gamma", names.GAMMA) else own
        declared = own == kind or "kernel" in settings.overrides
        if declared or value == OBJECT or (kind == "linear" and selector is None):
            yield from ((use, declared and value != OBJECT) for use in _with_parameters(settings, kind, {}))
        return
    if value != OBJECT:
        words = interface.words | ({"linear", "rbf", "poly"} if SKLEARN_SVC in interface.lineage else set())
        known = sorted(
            word for word in words | {str(value)} if kernel_kind(word) == kind and not word.startswith("_")
        )
        known.sort(key=lambda word: (word != value, word not in names.KERNEL_NAMES[kind][:1]))
        for word in known or names.KERNEL_NAMES[kind][:2]:
            yield from ((use, bool(known)) for use in _with_parameters(settings, kind, {selector: word}))
    if value in (OBJECT, REQUIRED, None):
        for name, own_parameters in interface.kernels.items():
            if kernel_kind(name) == kind:
                choice = {selector: KernelFunction(name)}
                yield from ((use, True) for use in _with_parameters(settings, kind, choice))
                yield from ((use, True) for use in _of_function(kind, selector, name, own_parameters))
        yield KernelUse({selector: KernelFunction(None)}), False
    if kind == "linear" and value != REQUIRED:
        yield KernelUse(), False  # its default may be linear under another name


def _with_parameters(settings: Settings, kind: str, choice: dict[str, Any]) -> Iterator[KernelUse]:
    sigma, gamma = settings.name("sigma", names.SIGMA), settings.name("gamma", names.GAMMA)
    if kind == "linear":
        yield KernelUse(choice)
    elif kind == "rbf" and not (gamma or sigma):
        if (width := settings.name("width", names.WIDTH)) and settings.settable(width):
            yield from (KernelUse(choice, {"gamma": width}, {}, rule, guessed=True) for rule in WIDTH_RULES)
    elif kind == "rbf":
        widths = [(gamma, "gamma"), (sigma, "1/(2σ²)"), (sigma, "1/σ²")]
        for name, rule in widths[1:] if "sigma" in settings.overrides else widths:
            if name and settings.settable(name):
                yield KernelUse(choice, {"gamma": name}, {}, rule)
            elif name and (value := settings.values[name]) not in (None, OBJECT):
                yield KernelUse(
                    choice,
                    {},
                    {"gamma": value if isinstance(value, str) else WIDTH_RULES[rule][0](value)},
                )
    elif not (degree := settings.name("degree", names.DEGREE)):
        for power, constant in product((2, 3), (1.0, 0.0)):
            yield KernelUse(choice, {}, {"degree": power, "gamma": 1.0, "coef0": constant}, guessed=True)
    else:
        coef0 = settings.name("coef0", names.COEF0)
        # A gamma may be meant for the RBF kernel alone, unless all three are named as in LIBSVM.
        gammas = [gamma] if (degree, gamma, coef0) == ("degree", "gamma", "coef0") else [gamma, 1.0]
        for found in product([degree], gammas, [coef0] if coef0 else [1.0, 0.0]):
            if None not in found:
                parts = dict(zip(("degree", "gamma", "coef0"), found, strict=True))
                free = {
                    ours: name
                    for ours, name in parts.items()
                    if isinstance(name, str) and settings.settable(name)
                }
                fixed = {
                    ours: settings.values[name] if isinstance(name, str) else name
                    for ours, name in parts.items()
                    if ours not in free
                }
                if not {None, OBJECT} & set(fixed.values()):
                    yield KernelUse(choice, free, fixed)


def _of_function(kind: str, selector: str, name: str, parameters: tuple[str, ...]) -> Iterator[KernelUse]:
    """A kernel function or class with parameters of its own."""
    interface = Interface(name, (name,), True, False, dict.fromkeys(parameters, 1.0), {}, {}, frozenset(), {})
    for use in ("called", "bound"):
        choice = {selector: KernelFunction(name, "called" if use == "called" else "bound")}
        yield from _with_parameters(Settings(interface, Options(), {}), kind, choice)
