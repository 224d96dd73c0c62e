"""Checking a certificate. Nothing here imports an optimiser."""

from typing import Any, Self

from ..errors import UndecidedError
from ..files import PathLike
from ..formats.certificate import read_certificate, write_certificate
from ..proof import certificate as proved
from ..proof.certificate import Bounded, Exact
from ..proof.definite import definite_by_form
from ..rendering import words
from ..report import Report
from ..results import Check, Proof
from .provenance import versions


class Certificate(proved.Certificate):
    """A problem, a claim about it, and the witness that proves the claim."""

    def save(self, path: PathLike) -> None:
        """Write it as JSON, with the whole training data."""
        write_certificate(self, path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """A saved certificate, which nothing has checked yet."""
        return cls(**vars(read_certificate(path)))


def check_certificate(path: PathLike | proved.Certificate) -> Report:
    """Prove a certificate's claim again from its witness. It fails if the witness does not prove it."""
    certificate = path if isinstance(path, proved.Certificate) else read_certificate(path)
    problem, flaw = certificate.problem, ""
    try:
        certificate.verify()
    except UndecidedError as error:
        flaw = str(error)
    proof = describe_proof(certificate)
    check = Check(
        name="witness", formula="the witness proves the claim", status="fail" if flaw else "pass", note=flaw
    )
    return Report(
        kind="certificate",
        subject="certificate" if isinstance(path, proved.Certificate) else str(path),
        status="fail" if flaw else "pass",
        summary=f"the claim is not proved: {flaw}" if flaw else "the claim is proved",
        understood={
            "problem": problem.describe(),
            "data": f"{problem.n_rows:,} rows, {problem.n_features:,} features",
            "claim": proof.kind,
            **_claimed(certificate),
        },
        checks=[check],
        proof=None if flaw else proof,
        versions=versions(),
    )


def _claimed(certificate: proved.Certificate) -> dict[str, str]:
    claim, facts = certificate.claim, {}
    if isinstance(claim, Exact):
        if claim.w is not None:
            facts["w"] = f"({words.listing([words.exact(value) for value in claim.w[:12]], len(claim.w))})"
        facts |= {"b": _between(claim.b_interval), "margin": repr(claim.margin)}
    if isinstance(claim, Exact | Bounded):
        facts["objective"] = _between(claim.bounds)
    return {f"claimed {name}": text for name, text in facts.items()}


def _between(ends: tuple[Any, Any]) -> str:
    return " to ".join(map(repr, dict.fromkeys(ends)))


def describe_proof(certificate: proved.Certificate) -> Proof:
    claim = certificate.claim
    if isinstance(claim, Exact):
        statement = "the KKT conditions hold in rational arithmetic on the data as given"
        return Proof(kind="exact", statement=statement, bounds=claim.bounds)
    if isinstance(claim, Bounded):
        low, high = claim.bounds
        statement = "weak duality, with rounding accounted for, puts the optimal objective between the bounds"
        statement += f" (relative width {(high - low) / max(low, -high):.1e})" if low * high > 0 else ""
        if not definite_by_form(certificate.problem.kernel):
            statement += ", once a diagonal of rounding size makes the kernel matrix positive semidefinite"
        return Proof(kind="bound", statement=statement, bounds=claim.bounds)
    statement = "in rational arithmetic, a point lies in the convex hulls of both classes"
    if certificate.problem.arguments.get("intercept") == "none":
        statement = "in rational arithmetic, a weighted sum of the rows yᵢxᵢ is 0"
    return Proof(
        kind="not-separable",
        statement=statement + ("" if certificate.problem.is_linear else ", in feature space"),
    )
