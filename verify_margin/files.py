"""Reading with a size limit, and writing that never leaves half a file."""

import os
import tempfile
import uuid
from pathlib import Path

from .errors import InputError

PathLike = str | os.PathLike[str]


def existing(path: PathLike, *, limit: int) -> Path:
    """`path`, once it is known to be a readable file of at most `limit` bytes."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    if size > limit:
        raise InputError(
            f"{path} is {size / 1e6:,.0f} MB and the limit is {limit / 1e6:,.0f} MB; use fewer rows"
        )
    return path


def require_writable(path: PathLike) -> None:
    """Refuse now a path that `write` would fail on after the work is done."""
    path = Path(path).absolute()
    try:
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder; give a file name")
        tempfile.TemporaryFile(dir=next(folder for folder in path.parents if folder.exists())).close()
    except OSError as error:
        raise _unwritable(path, error) from None


def write(path: PathLike, content: bytes) -> None:
    """Replace `path` atomically, making its folder if need be."""
    path = Path(path).resolve()
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from None


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(f"cannot write {path}: {error.strerror}; choose another path")
