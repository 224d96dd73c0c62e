"""Each solver once, on fewer cases. `python -m tests.zoo_campaign` runs them under default settings."""

import pytest

from tests.zoo import RIGHT, WRONG, Entry
from tests.zoo.wrong_optimiser import short_subgradient
from tests.zoo_campaign import check

FORMULAS = {
    "FirstSupportVector": "one support vector, which may be at its bound",
    "MeanOverSupportVectors": "over every support vector",
    "MeanOverRows": "over all rows",
    "StaleWhenNoneFree": "outside the optimal interval",
    "mean_hinge": "C/n",
    "UnsquaredDistance": "not squared",
}
RARE = {"SortedLabelsLookConstant", "StaleWhenNoneFree", "SmallMultipliersDropped"}


@pytest.mark.parametrize("entry", RIGHT, ids=lambda entry: entry.name)
def test_right_solvers_pass(entry):
    check(entry, 0, examples=30, envelope=False).assert_passed()


def test_right_steps_that_end_near_the_optimum_are_approximate():
    report = check(Entry("short", short_subgradient), 0, examples=30, envelope=False)
    assert (report.status, report.causes) == ("approximate", ["not-converged"])


@pytest.mark.parametrize("entry", WRONG, ids=lambda entry: entry.name)
def test_wrong_solvers_fail_for_their_own_reason(entry):
    report = check(
        entry,
        0,
        examples=200 if entry.name in RARE else 40,
        timeout=0.3 if entry.cause == "timeout" or entry.kind != "svm" else 10,
    )
    assert report.status == "fail"
    assert entry.cause is None or report.causes[0] == entry.cause
    assert entry.name not in FORMULAS or FORMULAS[entry.name] in report.explanations[0].summary
    assert entry.cause != "wrong-intercept" or report.case.n_rows <= 4
