"""Run foreign code under a tracer, and keep which statement computed which value from which others."""

from .editing import Edit, edits, put_in_force
from .recorder import Abandoned, record
from .trace import SourceLine, Trace, Write

__all__ = ["Abandoned", "Edit", "SourceLine", "Trace", "Write", "edits", "put_in_force", "record"]
