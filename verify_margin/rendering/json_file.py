"""The JSON report: the structs of `results`, field for field."""

import json
import math
from typing import Any

import msgspec

from .. import files
from ..errors import InputError
from ..results import REPORT_VERSION, Findings, Scoreboard
from .document import Reportable

MAX_BYTES = 1 << 30
_FORMATS: dict[str, type[Reportable]] = {
    "verify-margin-report": Findings,
    "verify-margin-scoreboard": Scoreboard,
}


class _Stamp(msgspec.Struct):
    format: str
    version: int


def to_json(report: Reportable) -> str:
    """Strict JSON in ASCII, which any console can carry."""
    plain = _strict(msgspec.to_builtins(report, enc_hook=lambda scalar: scalar.item()))
    return msgspec.json.format(json.dumps(plain, allow_nan=False), indent=2) + "\n"


def load(path: files.PathLike) -> Reportable:
    """A saved JSON report or scoreboard."""
    content = files.existing(path, limit=MAX_BYTES).read_bytes()
    try:
        stamp = msgspec.json.decode(content, type=_Stamp)
        if stamp.format not in _FORMATS:
            raise msgspec.ValidationError(f"its format is {stamp.format!r}")
        if stamp.version <= REPORT_VERSION:
            return msgspec.json.decode(content, type=_FORMATS[stamp.format])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not a report ({error}); pass a report saved as .json") from None
    raise InputError(
        f"{path} is a version {stamp.version} report and this release reads up to version {REPORT_VERSION}; "
        "upgrade verify-margin"
    )


def schema() -> dict[str, Any]:
    """The JSON Schema of a report or a scoreboard."""
    kinds, definitions = msgspec.json.schema_components(_FORMATS.values())
    for kind in _FORMATS.values():
        definitions[kind.__name__]["required"] += ["format", "version"]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"verify-margin report, version {REPORT_VERSION}",
        "oneOf": list(kinds),
        "$defs": definitions,
    }


def _strict(value: Any) -> Any:
    """`value` without what JSON cannot hold: infinities, NaN and lone surrogates."""
    match value:
        case float():
            return value if math.isfinite(value) else None
        case str():
            return value.encode(errors="backslashreplace").decode()
        case list() | tuple():
            return [_strict(item) for item in value]
        case dict():
            return {_strict(key): _strict(item) for key, item in value.items()}
    return value
