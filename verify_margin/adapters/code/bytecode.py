"""What a target's compiled code shows. Its source may be out of reach, as in a notebook."""

import dis
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType, FunctionType
from typing import Any

from . import names


def globals_read(code: CodeType) -> Iterator[str]:
    yield from (
        step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")
    )
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from globals_read(constant)


def written_costs(owner: Any) -> dict[str, float]:
    """A C or λ that a function, or a class's methods, read from the module or set as in `C = 1.0`."""
    found = {}
    for function in vars(owner).values() if isinstance(owner, type) else [owner]:
        if isinstance(function, FunctionType):
            for name in names.ranked(globals_read(function.__code__), names.COST + names.LAMBDA):
                found[name] = function.__globals__.get(name)
            for load, store in pairwise(dis.get_instructions(function)):
                stores = store.opname.startswith(("STORE_FAST", "STORE_DEREF")) and _names(store)[0] == "C"
                if stores and load.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
                    found["C"] = load.argval
    return {name: value for name, value in found.items() if isinstance(value, int | float) and value > 0}


def returned_names(function: Any) -> tuple[str, ...]:
    """The variables in `return objective, w, b`, if every tuple returned is written so."""
    steps = list(dis.get_instructions(function)) if isinstance(function, FunctionType) else []
    found = set[tuple[str, ...]]()
    loaded: tuple[str, ...] = ()
    for step, following in pairwise(steps):
        if (step.opname, following.opname) == ("BUILD_TUPLE", "RETURN_VALUE"):
            found.add(loaded[-step.argval :] if len(loaded) >= step.argval else ())
        is_variable = "LOAD_FAST" in step.opname or step.opname == "LOAD_DEREF"
        loaded = loaded + _names(step) if is_variable else ()
    return found.pop() if len(found) == 1 else ()


def _names(step: dis.Instruction) -> tuple[str, ...]:
    """From Python 3.13, one instruction may name two variables."""
    return step.argval if isinstance(step.argval, tuple) else (step.argval,)
