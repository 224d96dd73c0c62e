"""Model files, told apart by their content."""

import bz2
import gzip
import io
import json
import lzma
import re
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ... import files
from ...errors import InputError
from .exported import Exported
from .liblinear import read_liblinear
from .libsvm import read_libsvm
from .objects import read_pickle, read_skops
from .onnx import read_onnx
from .opencv import from_xml, from_yaml, read_opencv
from .others import COVERED, refuse_by_keys, refuse_by_start
from .plain import PlainModel, read_plain
from .pmml import read_pmml
from .r import read_r
from .reading import NotCovered, read_xml, reading
from .spark import read_spark
from .text import Lines

__all__ = ["Exported", "PlainModel", "read_model"]

SIZE_LIMIT, BLOCK = 2_000_000_000, 4096
PACKERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
# Pickle's protocols, then the compressors that only joblib uses: zlib, lzma and lz4.
PICKLE = re.compile(rb"\x80[\x02-\x05]|ccopy_?reg|x[\x01^\x9c\xda]|\]\x00\x00|\x04\"M\x18")
R = re.compile(rb"RD[XAB][23]\r?\n|[XB]\n[\x00\x02\x03]\x00|A\r?\n[23]\r?\n")
ONNX = re.compile(rb"\x08[\x01-\x3f][\x12\x1a\x22\x28\x32\x3a]")  # its version, then one of the next fields


def read_model(path: files.PathLike, *, trust_pickle: bool = False) -> Any:
    """An `Exported`, a `PlainModel`, or the object in a skops or pickle file."""
    if Path(path).is_dir():
        if not any(Path(path, part).is_dir() for part in ("metadata", "data")):
            raise InputError(f"{path} is a folder, but not of a Spark model; give the model, then the data")
        with reading(Path(path), "a Spark model"):
            return read_spark(Path(path), SIZE_LIMIT)
    path = files.existing(path, limit=SIZE_LIMIT)
    start = _content(path, blocks=1)
    if start.startswith(b"PK\x03\x04"):
        return read_skops(path, SIZE_LIMIT, trust_pickle)
    if PICKLE.match(start):
        return read_pickle(path, trust_pickle)
    encoding = json.detect_encoding(start)
    opening = start.decode(encoding, "replace").lstrip()

    def text() -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(_content(path)), encoding, errors="replace")

    readers: list[tuple[Any, str, Callable[[], Any]]] = [
        (R.match(start), "an R file", lambda: read_r(path, _content(path))),
        (ONNX.match(start), "an ONNX file", lambda: read_onnx(path, _content(path))),
        (opening.startswith("svm_type"), "a LIBSVM model", lambda: read_libsvm(Lines(path, text()))),
        (opening.startswith("solver_type"), "a LIBLINEAR model", lambda: read_liblinear(Lines(path, text()))),
        (opening.startswith("%YAML"), "an OpenCV file", lambda: read_opencv(from_yaml(path, text().read()))),
        (opening.startswith("<"), "an XML file", lambda: _read_xml(path)),
        (opening.startswith("{"), "a JSON file", lambda: _read_json(path, text().read())),
    ]
    refuse_by_start(path, start)
    for fits, kind, read in readers:
        if fits:
            with reading(path, kind):
                return read()
    found = f"starts with {opening[:20]!r}" if opening else "is empty"
    raise InputError(f"{path} {found}, so it is not a model; {COVERED}, then the data")


def _content(path: Path, blocks: int | None = None) -> bytes:
    """Unpacked, since R, OpenCV and joblib all compress their files."""
    with path.open("rb") as file:
        start = file.read(8)
    opener = next((opener for mark, opener in PACKERS.items() if start.startswith(mark)), open)
    with reading(path, "a compressed file"), opener(path, "rb") as file:
        content = b"".join(islice(iter(partial(file.read, BLOCK), b""), blocks or SIZE_LIMIT // BLOCK + 1))
    if len(content) > SIZE_LIMIT:
        raise InputError(f"{path} unpacks to over {SIZE_LIMIT / 1e6:,.0f} MB; give a smaller model")
    return content


def _read_xml(path: Path) -> Exported:
    root = read_xml(path, _content(path))
    if root.tag == "PMML":
        return read_pmml(root)
    if root.tag == "opencv_storage":
        return read_opencv(from_xml(root))
    refuse_by_keys([root.tag])
    raise NotCovered(f"an XML file of {root.tag!r}", COVERED)


def _read_json(path: Path, text: str) -> Exported | PlainModel:
    try:
        content = json.loads(text)  # unlike msgspec, it reads NaN and Infinity
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}); save or copy the model again") from None
    if any(
        key.startswith("opencv") or (isinstance(one, dict) and "svmType" in one)
        for key, one in content.items()
    ):
        return read_opencv(content)
    refuse_by_keys(content)
    return read_plain(path, content)
