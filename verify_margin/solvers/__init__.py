"""The handwritten solvers. They borrow nothing from the reference that judges them."""

from ._gram import CompiledRBF
from ._perceptron import perceptron
from ._smo import smo

__all__ = ["CompiledRBF", "perceptron", "smo"]
