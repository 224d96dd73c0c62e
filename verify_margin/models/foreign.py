"""Calling a user's estimator."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import InputError


def name_of(model: Any) -> str:
    return type(model).__name__


@contextmanager
def calling(model: Any, method: str) -> Iterator[None]:
    """Its warnings, such as those about column names, are dropped, and its errors become one line."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(
            f"{name_of(model)}.{method} raised {name_of(error)} ({reason}); "
            "pass the data as it was passed to fit"
        ) from error
