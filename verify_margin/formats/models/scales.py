"""The scaling that goes with a LIBSVM or LIBLINEAR model: svm-scale's range file, or e1071's two files."""

from pathlib import Path

import numpy as np

from ... import files
from ...arrays import Array
from ...errors import InputError
from .exported import Features, require
from .reading import numbers, reading

SIZE_LIMIT = 100_000_000


def scale_files_beside(model: Path) -> list[Path]:
    """Those of the same name. Some may be data, which is often called NAME.scale too."""
    names = (f"{stem}.{suffix}" for stem in (model.stem, model.name) for suffix in ("scale", "range"))
    return [path for name in dict.fromkeys(names) if (path := model.with_name(name)).is_file()]


def read_scale(path: files.PathLike, width: int, first_index: int) -> tuple[Features, Features | None]:
    """How the data's `width` features were scaled, and how its targets were."""
    path = files.existing(path, limit=SIZE_LIMIT)
    with reading(path, "a scale file"):
        lines = _lines(path)
        if lines[0] in ("x", "y"):
            return _ranges(path, lines, width, first_index)
        if len(lines[0].split()) != 2 or ":" in lines[0]:
            raise InputError(f"{path} is not a scale file; give the one that svm-scale -s or write.svm wrote")
        if len(lines) != width:
            raise InputError(f"{path} scales {len(lines):,} features but the data has {width:,}; give those")
        of_targets = path.with_suffix(".yscale")
        return _standardised(lines), _standardised(_lines(of_targets)) if of_targets.is_file() else None


def _lines(path: Path) -> list[str]:
    text = files.existing(path, limit=SIZE_LIMIT).read_text(encoding="utf-8-sig")
    require(text.strip(), "it is empty")
    require(text.endswith("\n"), "its last line has no end")
    return [line.strip() for line in text.splitlines() if line.strip()]


def _columns(lines: list[str], count: int) -> Array:
    require(all(len(line.split()) == count for line in lines), f"a line does not have {count} numbers")
    table = numbers(" ".join(lines)).reshape(-1, count)
    require(np.isfinite(table).all(), "a number is not finite")
    return table.T


def _standardised(lines: list[str]) -> Features:
    centre, unit = _columns(lines, 2)
    require(unit.all(), "a standard deviation is 0")
    return Features.raw(len(lines)).standardised(centre, unit)


def _ranges(path: Path, lines: list[str], width: int, first_index: int) -> tuple[Features, Features | None]:
    """Under y and under x: the new range, then the old. A feature that is not listed is dropped."""
    targets = None
    if lines[0] == "y":
        (low, least), (high, most) = _columns(lines[1:3], 2)
        targets, lines = Features.raw(1).standardised(least, most - least).then(high - low, low), lines[3:]
    require(lines[:1] == ["x"] and len(lines) > 2, "it has no ranges of features")
    (low,), (high,) = _columns(lines[1:2], 2)
    indices, least, most = _columns(lines[2:], 3)
    require((least < most).all(), "a range is empty")
    if len(outside := indices[(indices < first_index) | (indices >= first_index + width)]):
        raise InputError(
            f"{path} scales feature {outside[0]:g}, which the data lacks; give the training data"
        )
    columns, scale, shift = indices.astype(np.intp) - first_index, np.zeros(width), np.zeros(width)
    scale[columns] = (high - low) / (most - least)
    shift[columns] = low - least * scale[columns]
    return Features.raw(width).then(scale, shift), targets
