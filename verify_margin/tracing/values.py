"""Look at the target's variables without running any of its code."""

from types import FrameType, MemberDescriptorType, ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .statements import Path

MOST_ENTRIES = 5000  # in an array that is kept
MOST_ITEMS = 100  # in a list that is kept
NUMBERS = (float, int, np.number, np.bool_)
MISSING = object()


def look_up(frame: FrameType, names: dict[str, Any], path: Path) -> tuple[str, str, Any]:
    """The variable that `path` leads to, its name and what it holds. `self.X.T` leads to `self.X`."""
    code, name = frame.f_code, path[0]
    held = names[name] if name in names else frame.f_globals.get(name, MISSING)
    local = name in names and name not in code.co_cellvars and name not in code.co_freevars
    variable = f"{id(code) if local else code.co_filename}:{name}"
    for key in path[1:]:
        if isinstance(held, (*NUMBERS, np.ndarray, list, tuple)) or _is_table(held):
            break
        variable, name, held = f"{id(held)}.{key}", f"{name}.{key}", _member(held, key)
    return variable, name, held


def snapshot(held: Any) -> NDArray[Any] | None:
    """A copy of a number, or of a small array or list of numbers. Integers stay integers."""
    if not (_is_numeric(held) or (_is_table(held) and np.prod(held.size) <= MOST_ENTRIES)):
        return None
    try:
        value = np.array(held)
    except ValueError, TypeError:  # ragged
        return None
    return value if value.dtype.kind in "biuf" and value.size <= MOST_ENTRIES else None


def storage(held: Any) -> int | None:
    """What every alias and view of a list or array has in common."""
    if isinstance(held, np.ndarray):
        while isinstance(held.base, np.ndarray):
            held = held.base
    return id(held) if isinstance(held, np.ndarray | list) else None


def _member(owner: Any, key: str) -> Any:
    if isinstance(owner, ModuleType) or owner is MISSING:
        return MISSING
    if isinstance(owner, dict):
        return dict.get(owner, key, MISSING)
    if type(owner).__dictoffset__ and key in (own := object.__getattribute__(owner, "__dict__")):
        return own[key]
    found = next((vars(kind)[key] for kind in type(owner).__mro__ if key in vars(kind)), MISSING)
    try:
        return found.__get__(owner) if isinstance(found, MemberDescriptorType) else found
    except AttributeError:  # an empty slot
        return MISSING


def _is_numeric(held: Any, depth: int = 2) -> bool:
    if type(held) in (list, tuple):
        return depth > 0 and len(held) <= MOST_ITEMS and all(_is_numeric(item, depth - 1) for item in held)
    return isinstance(held, NUMBERS) or (isinstance(held, np.ndarray) and held.size <= MOST_ENTRIES)


def _is_table(held: Any) -> bool:
    kind = type(held)
    return kind.__name__ in ("DataFrame", "Series", "matrix") and kind.__module__.startswith(
        ("pandas", "cvxopt")
    )
