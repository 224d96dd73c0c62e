import json
from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

import verify_margin as vm
from tests.samples import DATA, clouds, python
from verify_margin.formats import certificate as certificate_file
from verify_margin.formats.certificate import read_certificate, write_certificate
from verify_margin.proof.certificate import Bounded, Exact, NotSeparable

X, y = clouds(12, 2)
PROBLEMS = {
    "exact": vm.Problem(X, y, C=1),
    "bound": vm.Problem(X, y, C=1, kernel="rbf"),
    "not-separable": vm.Problem(*clouds(12, 2, apart=0)),
}


def certificate_of(problem):
    try:
        return vm.solve(problem).certificate
    except vm.NotSeparableError as error:
        return error.certificate


def is_true(certificate):
    """Whether the claim holds, by solving the problem afresh."""
    claim, truth = certificate.claim, certificate_of(certificate.problem).claim
    if isinstance(claim, Bounded) and not isinstance(truth, NotSeparable):
        return claim.bounds[0] <= sum(truth.bounds) / 2 <= claim.bounds[1]
    return claim == truth


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("certificates") / "proof.json"


def forge(content, part, index, change):
    problem, claim, witness = content["problem"], content["claim"], content["witness"]
    at = index % len(witness["rows"])
    if part == "row":
        problem["X"][witness["rows"][at]][0] += change
    elif part == "label":
        problem["y"][index % len(problem["y"])] *= -1
    elif part == "C":
        problem["C"] = (problem["C"] or 1) * (1 + change)
    elif part == "multiplier":
        witness["alpha"][at] = str(Fraction(witness["alpha"][at]) * Fraction(1 + change))
    elif part == "bound" and "bounds" in claim:
        claim["bounds"] = [bound * (1 + change) for bound in claim["bounds"]]
    else:
        content["claim"] = (
            {"kind": "not-separable"} if "bounds" in claim else {"kind": "bound", "bounds": [0, 1e9]}
        )


@settings(max_examples=300)
@given(
    st.one_of(vm.strategies.problems(rows=(2, 8), features=(1, 3)), st.sampled_from(list(PROBLEMS.values()))),
    st.sampled_from(["row", "label", "C", "multiplier", "bound", "kind"]),
    st.integers(0, 11),
    st.sampled_from([1.0, -0.5, 1e-5, -1e-5]),
)
def test_no_forged_claim_passes(path, problem, part, index, change):
    write_certificate(certificate_of(problem), path)
    assert vm.check_certificate(path).passed
    content = json.loads(path.read_text())
    forge(content, part, index, change)
    path.write_text(json.dumps(content))
    try:
        forged = read_certificate(path)
    except vm.InputError:
        assert part == "label"  # a class lost its only row
        return
    passed = vm.check_certificate(path).passed
    assert not passed or is_true(forged)
    if part in ("bound", "kind") or (
        part == "multiplier" and isinstance(forged.claim, Exact) and problem.intercept == "free"
    ):
        assert not passed


@pytest.mark.parametrize("kind", PROBLEMS)
@pytest.mark.parametrize("part", ["row", "C", "multiplier", "bound", "kind"])
def test_each_forgery_of_an_ordinary_certificate_is_rejected(path, kind, part):
    write_certificate(certificate_of(PROBLEMS[kind]), path)
    content = json.loads(path.read_text())
    assert content["claim"]["kind"] == kind
    forge(content, part, 0, 0.01)
    path.write_text(json.dumps(content))
    assert vm.check_certificate(path).status == "fail"


@pytest.mark.parametrize(
    "problem",
    [
        vm.Problem(scipy.sparse.csr_array(X), y, 1, sample_weight=np.arange(12), loss="squared_hinge"),
        vm.Problem(X, y, 1, lambda A, B: (A @ B.T + 1) ** 2),
        vm.Problem([[1], [1]], [0, 1], C=1),  # w = 0, so the margin is infinite
    ],
)
def test_unusual_problems_survive_the_file(path, problem):
    write_certificate(vm.solve(problem).certificate, path)
    assert vm.check_certificate(path).passed


def test_stored_certificates_check_where_no_optimiser_can_be_imported():
    block = (
        "import sys; sys.modules.update(dict.fromkeys(['cvxpy', 'clarabel', 'numba', 'scipy.optimize', "
        "'verify_margin.reference']))"
    )
    for kind in PROBLEMS:
        run = python(
            "-c",
            f"{block}; from verify_margin.cli import main; main()",
            "check-certificate",
            DATA / f"certificate-v1-{kind}.json",
            "--json",
        )
        assert (run.returncode, json.loads(run.stdout)["proof"]["kind"]) == (0, kind)


def test_damaged_files_are_refused(path):
    write_certificate(certificate_of(PROBLEMS["exact"]), path)
    whole = path.read_text()
    for text, words in [
        *((whole[:size], "not a whole certificate") for size in range(0, len(whole) - 2, 37)),
        (whole.replace('"version":1', '"version":3'), "upgrade"),
        (whole.replace('"rows":[', '"rows":[99,'), "damaged"),
        (whole.replace('"alpha":["', '"alpha":["1/0","'), "not a whole certificate"),
        ("[" * 100_000, "not a whole certificate"),
    ]:
        path.write_text(text)
        with pytest.raises(vm.InputError, match=words):
            vm.check_certificate(path)
    path.write_text(whole, encoding="utf-16")
    assert vm.check_certificate(path).passed
    with path.open("wb") as file:
        file.truncate(certificate_file.MAX_BYTES + 1)
    with pytest.raises(vm.InputError, match="the limit is"):
        vm.check_certificate(path)
    path.unlink()
