"""Model files, told apart by their content."""

import json
import re
from typing import Any

from ... import files
from ...errors import InputError
from .liblinear import LiblinearModel, read_liblinear
from .libsvm import LibsvmModel, read_libsvm
from .objects import read_pickle, read_skops
from .plain import PlainModel, read_plain
from .text import Lines

__all__ = ["LiblinearModel", "LibsvmModel", "PlainModel", "read_model"]

SIZE_LIMIT = 2_000_000_000
# Pickle's protocols, then joblib's compressors: zlib, gzip, bzip2, xz, lzma and lz4.
PICKLE = re.compile(
    rb"\x80[\x02-\x05]|ccopy_?reg|x[\x01^\x9c\xda]|\x1f\x8b|BZh|\xfd7zXZ|\]\x00\x00|\x04\"M\x18"
)


def read_model(path: files.PathLike, *, trust_pickle: bool = False) -> Any:
    """A `LibsvmModel`, a `LiblinearModel`, a `PlainModel`, or the object in a skops or pickle file."""
    path = files.existing(path, limit=SIZE_LIMIT)
    with path.open("rb") as file:
        start = file.read(4096)
    if start.startswith(b"PK\x03\x04"):
        return read_skops(path, SIZE_LIMIT, trust_pickle)
    if PICKLE.match(start):
        return read_pickle(path, trust_pickle)
    encoding = json.detect_encoding(start)
    opening = start.decode(encoding, "replace").lstrip()
    with path.open(encoding=encoding, errors="replace") as text:
        if opening.startswith("svm_type"):
            return read_libsvm(Lines(path, text))
        if opening.startswith("solver_type"):
            return read_liblinear(Lines(path, text))
        if opening.startswith("{"):
            return read_plain(path, text.read())
    found = f"starts with {opening[:20]!r}" if opening else "is empty"
    raise InputError(
        f"{path} {found}, so it is not a model; give a LIBSVM, LIBLINEAR, skops or JSON model, then the data"
    )
