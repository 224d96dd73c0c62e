"""A function that returns a loss, and perhaps its gradient: how to tell one, and what its arguments are."""

import inspect
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import Any, Literal

from ..errors import InputError
from . import names
from .signature import declared_by

Library = Literal["numpy", "torch", "autograd"]  # the last is PyTorch, with a W that requires a gradient
ROLES = {
    "W": r"w weights? thetas? betas? params? parameters coefs? w(vec|mat)\w* weight(vector|matrix)",
    "b": "b bias(es)? intercept offset w0 theta0 beta0",
    "X": r"xs? xi x(tr|batch|mat|data)\w* (batch|train)x data features? inputs? feature(matrix|vector)",
    "y": r"ys? yi y(tr|batch|vec|data)\w* (batch|train)y labels? targets? t",
    "reg": r"reg(?!ress)\w* (lam|lmb|lbd)\w* l2\w* weightdecay c alpha",
    "margin": "delta margin",
}
MAPPED = {"w": "W", "b": "b", "C": "reg", "lambda": "reg"}  # the parts of `--map`, and their roles
_TRAINS = r"fit|train|solve|optimi|minimi|learn|descent|sgd|pegasos|update|step"
_ITERATES = r"\w*(iter|epoch|step)\w* l(earn(ing)?)?r(ate)? eta"


class LossFunctionError(InputError):
    """The target is a loss function, where a solver was expected."""


@dataclass(frozen=True)
class LossOptions:
    """A worker that is given these takes its target for a loss."""

    params: dict[str, Any]
    mapping: dict[str, str]


@dataclass(frozen=True)
class LossSignature:
    free: dict[str, bool]  # the arguments that we may set, and whether each must be
    words: str  # its name and those that its code uses, in lower case
    libraries: tuple[Library, ...]  # whose arrays it may want; JAX takes NumPy's

    def assignments(self, mapping: Mapping[str, str]) -> Iterator[dict[str, str]]:
        """The argument for each role. With no X, W is the scores. Unknown names come in each order."""
        for part, name in mapping.items():
            if part not in MAPPED or name not in self.free:
                raise InputError(
                    f"{part}={name} does not suit a loss; map w, b, C or lambda to one of its arguments"
                )
        known = {MAPPED[part]: name for part, name in mapping.items()}
        for role, patterns in ROLES.items():
            rest = [name for name in self.free if name not in known.values()]
            if role not in known and (found := names.first(rest, patterns)):
                known[role] = found
        unknown = [name for name, required in self.free.items() if required and name not in known.values()]
        if len(unknown) + len(known.keys() & {"W", "X", "y"}) == 2 and "W" not in known:
            known |= {"W": known.pop("X")} if "X" in known else {}
            needed, optional = [role for role in "Wy" if role not in known], []
        else:
            needed = [role for role in "WXy" if role not in known]
            optional = [role for role in ("reg", "b") if role not in known]
        if len(unknown) < len(needed):
            raise InputError("a loss function takes W, X and y, or scores and y; wrap it in one that does")
        if len(unknown) > len(needed) + len(optional):
            raise InputError(f"it is not clear what {unknown[-1]} is; pass --param {unknown[-1]}=VALUE")
        for roles in permutations(needed + optional, len(unknown)):
            if set(needed) <= set(roles):
                yield known | dict(zip(roles, unknown, strict=True))


def loss_signature(target: Any, options: Any) -> LossSignature | None:
    """In the worker. None for a solver."""
    if not isinstance(options, LossOptions):
        if options.kind is None and is_loss(target):
            raise LossFunctionError("it is a loss function; pass --kind loss")
        return None
    params = options.params
    if isinstance(target, type) or not callable(target):
        raise InputError(
            "a loss must be a function, such as loss(W, X, y, reg); name one, or wrap the method"
        )
    parameters, bound = _parameters(target), getattr(target, "keywords", {})
    if stray := params.keys() - parameters.keys():
        raise InputError(f"the target has no argument {min(stray)!r}; check --param")
    free = {
        name: one.default is one.empty
        for name, one in parameters.items()
        if name not in {*params, *bound} and (one.default is one.empty or type(one.default) in (int, float))
    }
    code = getattr(inspect.unwrap(getattr(target, "func", target)), "__code__", None)
    words = " ".join([_name(target), *getattr(code, "co_names", ())]).lower()
    uses_torch = "torch" in sys.modules or "torch" in words
    return LossSignature(free, words, ("numpy", "torch", "autograd") if uses_torch else ("numpy",))


def is_loss(target: Any) -> bool:
    """By its names. A function that trains may take a first W too, so W alone does not tell."""
    if isinstance(target, type) or not callable(target) or hasattr(target, "fit"):
        return False
    parameters, name = _parameters(target), _name(target).lower()
    if re.search(_TRAINS, name) or names.first(parameters, _ITERATES):
        return False
    required = [key for key, one in parameters.items() if one.default is one.empty]
    if not names.first(required, ROLES["W"]):
        return bool(re.search("loss", name)) and (
            len(required) > 3 or not names.first(parameters, ROLES["reg"])
        )
    named = is_named_as_loss(name) or bool(re.search("hinge|grad", name))
    return len(required) >= 3 and (named or bool(names.first(required[:1], ROLES["W"])))


def is_named_as_loss(name: str) -> bool:
    """A name in capitals is a class's, and a name such as hinge_svm a solver's."""
    return bool(re.fullmatch(r"([a-z_]\w*)?(loss|cost|objective)\w*", name)) and not re.search(_TRAINS, name)


def bind(target: Any, arguments: Mapping[str, Any]) -> Any:
    """Call it. An argument that cannot be passed by name is passed in its place."""
    placed = [name for name, one in _parameters(target).items() if one.kind is one.POSITIONAL_ONLY]
    named = {name: value for name, value in arguments.items() if name not in placed}
    return target(*(arguments[name] for name in placed if name in arguments), **named)


def _name(target: Any) -> str:
    return str(getattr(getattr(target, "func", target), "__name__", type(target).__name__))


def _parameters(target: Any) -> dict[str, inspect.Parameter]:
    found = declared_by(getattr(target, "forward", target))  # of a PyTorch module
    return {one.name: one for one in found if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)}
