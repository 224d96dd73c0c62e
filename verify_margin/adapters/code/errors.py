"""What to say when a target cannot be mapped."""

from ...errors import InputError

ADAPTER = """ Set it with --map, or fill in this adapter and check that instead:

    def fit(X, y, C):            # y is ±1; leave out C for a hard margin
        model = ...              # train yours here
        return {"w": ..., "b": ..., "alpha": ...}  # f(x) = w·x + b; alpha ≥ 0, one for each row, or None"""


def unclear(what: str) -> InputError:
    return InputError(f"{what}.{ADAPTER}")
