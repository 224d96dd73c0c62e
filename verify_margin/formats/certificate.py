"""The certificate file. docs/certificates.md describes it."""

import math
from typing import Annotated, Literal

import msgspec
from flint import fmpq, fmpz
from msgspec import Meta, Struct

from .. import files
from ..errors import InputError
from ..proof.certificate import Bounded, Certificate, Exact, NotSeparable
from ..proof.rows import MAX_STORED_ROWS
from . import stored

FORMAT, VERSION = "verify-margin-certificate", 2  # a binary problem is still written as version 1
MAX_BYTES = 1_000_000_000
MAX_EXACT_WORK = 2e11  # bits handled by an exact check: a minute or two

Fraction = Annotated[str, Meta(pattern=r"^-?[0-9]+(/[1-9][0-9]*)?\Z")]
Real = float | Literal["inf", "-inf"]


class _Claim(Struct, tag_field="kind", forbid_unknown_fields=True):
    pass


class _Exact(_Claim, tag="exact"):
    w: list[Real] | None
    b_interval: tuple[Real | list[Real], Real | list[Real]]
    margin: Real
    bounds: tuple[Real, Real]


class _Bound(_Claim, tag="bound"):
    bounds: tuple[float, float]


class _NotSeparable(_Claim, tag="not-separable"):
    pass


class _Witness(Struct, forbid_unknown_fields=True, omit_defaults=True):
    rows: list[stored.Index]
    alpha: list[Fraction]
    columns: list[stored.Index] | None = None  # which of its row's variables each is, if there are several


class _File(Struct, forbid_unknown_fields=True):
    format: str
    version: int
    claim: _Exact | _Bound | _NotSeparable
    witness: _Witness
    problem: stored.StoredProblem


def require_storable(entries: int) -> None:
    if entries * 25 > MAX_BYTES:
        raise InputError(
            f"a certificate holds at most {MAX_BYTES // 25:,} numbers of data, not {entries:,}; use "
            "fewer rows"
        )


def write_certificate(certificate: Certificate, path: files.PathLike) -> None:
    require_storable(certificate.problem.X.size)
    claim, problem, dual = certificate.claim, certificate.problem, certificate.problem.dual
    written: _Exact | _Bound | _NotSeparable = _NotSeparable()
    if isinstance(claim, Exact):
        margin, low, high = map(_real, (claim.margin, *claim.bounds))
        b_low, b_high = (
            [*map(_real, end)] if isinstance(end, tuple) else _real(end) for end in claim.b_interval
        )
        written = _Exact(
            None if claim.w is None else list(map(_real, claim.w)), (b_low, b_high), margin, (low, high)
        )
    elif isinstance(claim, Bounded):
        written = _Bound(claim.bounds)
    variables = sorted(certificate.witness)
    witness = _Witness(
        [variable // dual.per_row for variable in variables],
        [str(certificate.witness[variable] * int(dual.sign[variable])) for variable in variables],
        [variable % dual.per_row for variable in variables] if dual.per_row > 1 else None,
    )
    version = 1 if problem.kind == "classification" else VERSION
    content = _File(FORMAT, version, written, witness, stored.StoredProblem.of(problem))
    files.write(path, msgspec.json.encode(content) + b"\n")


def read_certificate(path: files.PathLike) -> Certificate:
    content = stored.read(path, _File, FORMAT, VERSION, MAX_BYTES)
    try:
        problem = content.problem.problem()
    except InputError as error:
        raise InputError(f"{path} does not hold a valid problem: {error}") from None
    rows, alpha, written = content.witness.rows, content.witness.alpha, content.claim
    if not problem.is_linear and problem.n_rows > MAX_STORED_ROWS:
        raise InputError(
            f"{path} has {problem.n_rows:,} rows; under a kernel the limit is {MAX_STORED_ROWS:,}"
        )
    dual, columns = problem.dual, content.witness.columns or [0] * len(rows)
    variables = [row * dual.per_row + column for row, column in zip(rows, columns, strict=False)]
    known = max(rows, default=0) < problem.n_rows and max(columns, default=0) < dual.per_row
    if not (known and len(set(variables)) == len(rows) == len(columns) == len(alpha)):
        raise InputError(
            f"{path} is damaged: the witness needs one α for each of some distinct rows; write it again"
        )
    if not isinstance(written, _Bound):
        _require_affordable(path, alpha, problem.n_features if problem.is_linear else problem.n_rows)
    claim: Exact | Bounded | NotSeparable = NotSeparable()
    if isinstance(written, _Exact):
        margin, low, high = map(float, (written.margin, *written.bounds))
        b_low, b_high = (
            tuple(map(float, end)) if isinstance(end, list) else float(end) for end in written.b_interval
        )
        claim = Exact(
            None if written.w is None else tuple(map(float, written.w)), (b_low, b_high), margin, (low, high)
        )
    elif isinstance(written, _Bound):
        claim = Bounded(written.bounds)
    witness = {
        variable: fmpq(*map(fmpz, text.split("/"))) * int(dual.sign[variable])
        for variable, text in zip(variables, alpha, strict=True)
    }
    return Certificate(problem, claim, witness)


def _require_affordable(path: files.PathLike, alpha: list[str], width: int) -> None:
    """Unrelated denominators multiply. Those of a real witness divide one determinant, times a power of 2."""
    common = fmpz(1)
    for text in alpha:
        common = common.lcm(fmpz(text.partition("/")[2] or "1"))
        if (common.bit_length() + 4 * len(text)) * len(alpha) * min(width, 5000) > MAX_EXACT_WORK:
            raise InputError(f"{path} has a witness too large to check exactly; solve the problem again")


def _real(value: float) -> Real:
    return value if math.isfinite(value) else "inf" if value > 0 else "-inf"
