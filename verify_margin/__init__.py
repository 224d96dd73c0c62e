"""Is this SVM right, and if not, why not?

Names are imported on first use, so `import verify_margin` loads neither NumPy nor a solver.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import estimators as estimators
    from . import kernels as kernels
    from . import reference as reference
    from . import strategies as strategies
    from .api.certificates import Certificate as Certificate
    from .api.certificates import check_certificate as check_certificate
    from .api.models import check_model as check_model
    from .api.replaying import replay as replay
    from .api.solutions import check_solution as check_solution
    from .api.solvers import check_solver as check_solver
    from .api.solving import Optimum as Optimum
    from .api.solving import solve as solve
    from .errors import InputError as InputError
    from .errors import NotSeparableError as NotSeparableError
    from .errors import UndecidedError as UndecidedError
    from .errors import VerifyMarginError as VerifyMarginError
    from .family import MulticlassProblem as MulticlassProblem
    from .family import OneClassProblem as OneClassProblem
    from .family import RegressionProblem as RegressionProblem
    from .problem import Problem as Problem
    from .pytest_plugin import parametrize_with_checks as parametrize_with_checks
    from .report import Report as Report
    from .report import Scoreboard as Scoreboard
    from .solution import Solution as Solution
    from .solvers import perceptron as perceptron
    from .solvers import smo as smo

__version__ = "0.1.0"

_MODULES = ("estimators", "kernels", "reference", "strategies")
_HOMES = {
    "Certificate": "api.certificates",
    "InputError": "errors",
    "MulticlassProblem": "family",
    "NotSeparableError": "errors",
    "OneClassProblem": "family",
    "Optimum": "api.solving",
    "Problem": "problem",
    "RegressionProblem": "family",
    "Report": "report",
    "Scoreboard": "report",
    "Solution": "solution",
    "UndecidedError": "errors",
    "VerifyMarginError": "errors",
    "check_certificate": "api.certificates",
    "check_model": "api.models",
    "check_solution": "api.solutions",
    "check_solver": "api.solvers",
    "parametrize_with_checks": "pytest_plugin",
    "perceptron": "solvers",
    "replay": "api.replaying",
    "smo": "solvers",
    "solve": "api.solving",
}

if not TYPE_CHECKING:  # a type checker that saw __getattr__ would accept any name
    __all__ = [*_MODULES, *_HOMES]

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            return import_module(f".{name}", __name__)
        if name in _HOMES:
            return getattr(import_module(f".{_HOMES[name]}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(__all__)
