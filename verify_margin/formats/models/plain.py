"""The plain JSON model, for solvers that have no format of their own."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from ...errors import InputError
from ...problem import Intercept, Loss

VERSION = 1


class PlainKernel(Struct, forbid_unknown_fields=True):
    name: str
    gamma: float | None = None
    degree: int | None = None
    coef0: float | None = None


class PlainModel(Struct, kw_only=True, forbid_unknown_fields=True):
    """f(x) = w·x + b, or Σ αᵢyᵢ k(xᵢ, x) + b. A null in a list is NaN, as many JSON writers spell it."""

    format: Literal["verify-margin-model"] = "verify-margin-model"
    version: Annotated[int, Meta(ge=1, le=VERSION)] = VERSION
    w: list[float | None] | None = None
    b: float
    alpha: list[float | None] | None = None  # unsigned, one for each row
    C: float | UnsetType | None = UNSET  # None is a hard margin
    kernel: str | PlainKernel = "linear"
    loss: Loss = "hinge"
    intercept: Intercept = "free"
    intercept_scaling: float = 1.0
    positive_label: str | int | float | bool | None = None  # by default, the larger


def read_plain(path: Path, content: dict[str, Any]) -> PlainModel:
    if isinstance(version := content.get("version"), int) and version > VERSION:
        raise InputError(
            f"{path} has version {version} of the JSON model and this release reads {VERSION}; "
            "upgrade verify-margin"
        )
    try:
        model = msgspec.convert(content, PlainModel, strict=False)  # some writers give 1.0, or "0.5"
    except (ValueError, OverflowError) as error:
        fault = " ".join(str(error).split())[:120]
        raise InputError(
            f"{path} is not a valid JSON model ({fault}); "
            f"its keys are {', '.join(PlainModel.__struct_fields__)}"
        ) from None
    if model.w is None and model.alpha is None:
        raise InputError(f"{path} has neither w nor alpha; give at least one of them")
    return model
