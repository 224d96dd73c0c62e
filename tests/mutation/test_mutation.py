import pytest

from tests.mutation import mutator, oracle
from tests.mutation.catalogue import BASES


def test_a_mutant_differs_on_its_line_alone():
    source = BASES["perceptron"].source
    for mutant in mutator.mutants(source):
        compile(mutant.source, "mutant", "exec")
        pairs = zip(source.splitlines(), mutant.source.splitlines(), strict=True)
        assert [line for line, (old, new) in enumerate(pairs, 1) if old != new] == [mutant.line]


def test_the_kinds_of_change():
    found = {mutant.source for mutant in mutator.mutants("α = min(-i, j * k * 2) < 1")}
    assert found >= {
        "pass",
        "α = max(-i, j * k * 2) < 1",
        "α = min(i, j * k * 2) < 1",
        "α = min(-j, j * k * 2) < 1",
        "α = min(-i, (j + k) * 2) < 1",
        "α = min(-i, j * k * 3) < 1",
        "α = min(-i, j * k * 2) <= 1",
    }


def test_sampling_is_seeded():
    source = "x = a + b * 2 - max(i, j) / 3"
    assert mutator.sample(source, 4, 0) == mutator.sample(source, 4, 0) != mutator.sample(source, 4, 1)


@pytest.mark.parametrize(
    ("name", "old", "new", "label", "reason"),
    [
        ("pair_smo", "tol=1e-6", "tol=1e-7", "equivalent", ""),
        ("pair_smo", "tol=1e-6", "tol=2e-3", "unclear", "worse on"),
        ("pair_smo", "residual[j]) / 2", "residual[j]) / 3", "wrong", "off by"),
        ("pair_smo", "self.w = (alpha * y)", "self.w = (alpha + y)", "wrong", "disagree"),
        ("pair_smo", "self.C = C", "pass", "wrong", oracle.NEVER_RUNS),
        ("perceptron", "learning_rate=1.0", "learning_rate=0.5", "equivalent", ""),
        ("perceptron", "<= 0", "< 0", "wrong", "does not separate"),
    ],
)
def test_the_oracle_on_known_mutants(name, old, new, label, reason):
    source = BASES[name].source
    assert source.count(old) == 1
    found, why = oracle.label(name, source.replace(old, new), count=4)
    assert found == label
    assert reason in why


def test_a_hang_is_wrong(monkeypatch):
    monkeypatch.setattr(oracle, "SECONDS", 0.05)
    source = BASES["pair_smo"].source.replace("break", "pass")
    assert oracle.label("pair_smo", source, count=4)[0] == "wrong"
