"""What a report records about where it came from."""

import platform
import sys
from contextlib import suppress
from functools import cache
from importlib import metadata

from .. import __version__


def versions(*distributions: str) -> dict[str, str]:
    """Ours, Python's, NumPy's, and those of these distributions that are installed."""
    found = {
        "verify-margin": __version__,
        "python": platform.python_version(),
        "numpy": sys.modules["numpy"].__version__,
    }
    return found | {name: version for name in distributions if (version := _installed(name))}


@cache
def _installed(distribution: str) -> str | None:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(distribution)
    return None
