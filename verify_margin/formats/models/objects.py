"""Python objects in files: skops, which loads only trusted types, and pickle, which runs any code."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from ...errors import InputError
from .others import refuse_by_keys
from .reading import reading

# Plain holders of data that searches and sparse SVMs keep, and that skops does not list as trusted.
HARMLESS = {
    "scipy.sparse._csr.csr_array",
    "scipy.sparse._csr.csr_matrix",
    "sklearn.metrics._scorer._PassthroughScorer",
    "sklearn.model_selection._split.KFold",
    "sklearn.model_selection._split.StratifiedKFold",
}


def read_pickle(path: Path, trusted: bool) -> Any:
    if not trusted:
        raise InputError(
            f"{path} looks like a pickle or joblib file, which can run any code when loaded; "
            "pass --trust-pickle (trust_pickle=True) if you trust its source, or save the model with skops"
        )
    import joblib

    with _loading(path, "pickle or joblib"):
        return joblib.load(path)


def read_skops(path: Path, limit: int, trusted: bool) -> Any:
    with _loading(path, "skops"):
        with zipfile.ZipFile(path) as archive:
            if "schema.json" not in archive.namelist():
                with reading(path, "an archive"):
                    inside = map(PurePosixPath, archive.namelist())
                    refuse_by_keys(key for one in inside for key in (one.name, one.suffix[1:]))
                raise InputError(f"{path} is an archive but not a skops file; give the model, then the data")
            if sum(entry.file_size for entry in archive.infolist()) > limit:
                raise InputError(f"{path} unpacks to over {limit / 1e6:,.0f} MB; check the model from Python")
        try:
            import skops.io
        except ImportError:
            raise InputError(f"{path} is a skops file; run: pip install skops") from None
        unknown = sorted(set(skops.io.get_untrusted_types(file=path)) - HARMLESS)
        if unknown and not trusted:
            raise InputError(
                f"{path} holds types that skops does not trust ({', '.join(map(repr, unknown))[:200]}); "
                "pass --trust-pickle (trust_pickle=True) if you trust its source to run code"
            )
        return skops.io.load(path, trusted=[*HARMLESS, *unknown])


@contextmanager
def _loading(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # a damaged file can make these loaders raise anything
        raise InputError(
            f"cannot load {path} as a {kind} file ({repr(error)[:120]}); "
            "save it again, and install the libraries that it was made with"
        ) from None
