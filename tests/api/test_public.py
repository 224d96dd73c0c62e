"""The package as a user's program, and a user's type checker, see it."""

import pickle
import re

import pytest

import verify_margin as vm
from tests.samples import ROOT, problem_of, python

THIRDS = problem_of([[3, 0]], [[0, 0]])


def test_the_readme_passes_mypy_and_a_typo_does_not(scratch, monkeypatch):
    pytest.importorskip("mypy")
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[1]
    (scratch / "example.py").write_text(f"{example}vm.slove(problem)\nvm.solve([[1.0]], [1])\n", "utf-8")
    monkeypatch.setenv("MYPYPATH", str(ROOT))
    config = ("--config-file", ROOT / "pyproject.toml", "--cache-dir", ROOT / ".mypy_cache")
    printed = python("-m", "mypy", *config, "--follow-imports=silent", "example.py").stdout
    last = example.count("\n")
    assert set(re.findall(r"example.py:(\d+): error", printed)) == {str(last + 1), str(last + 2)}, printed


def test_every_error_has_one_base():
    errors = [getattr(vm, name) for name in vm.__all__ if name.endswith("Error")]
    assert len(errors) == 4
    assert all(issubclass(error, vm.VerifyMarginError) for error in errors)
    assert issubclass(vm.InputError, ValueError)


def test_solve_explains_a_call_with_data():
    X, y = [[0], [1]], [0, 1]
    for call in (lambda: vm.solve(X, y), lambda: vm.solve(X, y, C=1), lambda: vm.solve(THIRDS, C=1)):
        with pytest.raises(vm.InputError, match=r"vm\.Problem\(X, y"):
            call()


def test_a_certificate_is_saved_and_loaded(scratch):
    with pytest.raises(vm.NotSeparableError) as raised:
        vm.solve(problem_of([[0], [2]], [[1]]))
    for certificate in (vm.solve(THIRDS).certificate, raised.value.certificate):
        assert isinstance(certificate, vm.Certificate)
        certificate.save("proof.json")
        assert vm.check_certificate("proof.json").passed
        assert vm.Certificate.load("proof.json").witness == certificate.witness


def test_an_exact_optimum_shows_fractions_and_its_picture():
    best = pickle.loads(pickle.dumps(vm.solve(THIRDS)))
    assert repr(best) == (
        "Optimum(w=(2/3, 0), b=-1, alpha=(2/9, 2/9), margin=3/2, objective=2/9, proof='exact')"
    )
    assert re.search("2/3.*<svg", best._repr_html_())
    assert "/" not in repr(vm.solve(THIRDS.replace(kernel=vm.kernels.RBF(1.0))))
