"""Which other problem did it solve? Each cause is a hypothesis, tested by judging the answer under it."""

from .causes import FIXES, cause, diagnose
from .failure import Failure
from .mixtures import diagnose_run

__all__ = ["FIXES", "Failure", "cause", "diagnose", "diagnose_run"]
