"""Reading with a size limit, and writing that never leaves half a file."""

import os
import stat
import uuid
from contextlib import suppress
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
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder; give a file name")
    if not _is_stream(path):
        try:
            draft = _draft_in(next(folder for folder in path.parents if folder.exists()))
            draft.touch()
            draft.unlink()
        except OSError as error:
            raise _unwritable(path, error) from None


def write(path: PathLike, content: bytes) -> None:
    """Replace a file atomically, with the mode and group that it had. A pipe or a device is written to."""
    path = Path(path)
    try:
        if _is_stream(path):
            path.write_bytes(content)
            return
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        draft, old = _draft_in(path.parent), path.stat() if path.exists() else None
        try:
            draft.touch(0o600 if old else 0o666)
            draft.write_bytes(content)
            if old:
                with suppress(AttributeError, OSError):  # on Windows, or for a group that is not ours
                    os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
                draft.chmod(stat.S_IMODE(old.st_mode))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from None


def _is_stream(path: Path) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


def _draft_in(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex}.tmp"


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(f"cannot write {path}: {error.strerror}; choose another path")
