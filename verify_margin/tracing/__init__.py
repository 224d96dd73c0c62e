"""Run foreign code under a tracer, and keep which statement computed which value from which others."""

from .recorder import record
from .trace import SourceLine, Trace, Write

__all__ = ["SourceLine", "Trace", "Write", "record"]
