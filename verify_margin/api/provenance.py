"""What a report records about where it came from."""

import platform
import sys
from contextlib import suppress
from importlib import metadata

from .. import __version__


def versions(*distributions: str) -> dict[str, str]:
    """Ours, Python's, NumPy's, and those of these distributions that are installed."""
    found = {
        "verify-margin": __version__,
        "python": platform.python_version(),
        "numpy": sys.modules["numpy"].__version__,
    }
    for name in distributions:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
