"""What a report records about where it came from."""

import platform
import sys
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
        found |= {name: distribution.version for distribution in metadata.distributions(name=name)}
    return found
