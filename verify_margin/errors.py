"""The errors that users see. Each message names the cause and the fix."""

from typing import Any


class VerifyMarginError(Exception):
    """The base of every error that verify_margin raises on purpose."""


class InputError(VerifyMarginError, ValueError):
    """Bad input or set-up. The command line exits with code 2."""


class UndecidedError(VerifyMarginError, ArithmeticError):
    """Nothing could be proved either way. The command line exits with code 3."""


class NotSeparableError(VerifyMarginError, ValueError):
    """A hard margin has no solution. `certificate` proves it.

    `point` lies in both classes' convex hulls; it is None unless the kernel is linear and the intercept
    is not absent.
    """

    def __init__(self, message: str, certificate: Any = None, point: Any = None) -> None:
        super().__init__(message)
        self.certificate = certificate
        self.point = point
