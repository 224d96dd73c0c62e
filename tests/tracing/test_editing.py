import importlib.util
import sys
from dataclasses import dataclass

import pytest

from verify_margin.tracing import SourceLine, edits, put_in_force
from verify_margin.tracing.recorder import Abandoned

SOURCE = """class Sum:
    def up_to(self, n):
        total, k = 0, 0
        while k < n:
            k += 1
            total = total - k
        return total
"""


def changes(code, names=()):
    return {edit.new for edit in edits(SourceLine("file.py", 1, "fit", code), set(names))}


def test_the_kinds_of_edit():
    assert changes("L = max(0, np.sign(Ei) - a_old[j])", ["Ej", "a", "i"]) >= {
        "L = min(0, np.sign(Ei) - a_old[j])",
        "L = max(1, np.sign(Ei) - a_old[j])",
        "L = max(0, (Ei) - a_old[j])",
        "L = max(0, np.sign(Ej) - a_old[j])",
        "L = max(0, np.sign(Ei) + a_old[j])",
        "L = max(0, np.sign(Ei) - a[j])",
        "L = max(0, np.sign(Ei) - a_old[i])",
    }


def test_strings_and_comments_are_left_alone():
    assert changes("if not kernel: f('a + b')  # i < j") == {"if kernel: f('a + b')  # i < j"}


@pytest.fixture
def in_force(tmp_path):
    """Runs the function with an edit, or with none."""
    (file := tmp_path / "sums.py").write_text(SOURCE)
    module = importlib.util.module_from_spec(spec := importlib.util.spec_from_file_location("sums", file))
    spec.loader.exec_module(module)
    before = sys.gettrace()

    def run(line=0, new=None):
        statement = SourceLine(str(file), line, "up_to", SOURCE.splitlines()[line - 1].strip())
        put_in_force(next((edit for edit in edits(statement, set()) if edit.new == new), None), 0.2)
        try:
            return module.Sum().up_to(3)
        finally:
            sys.settrace(before)

    yield run
    assert run() == -6
    assert file.read_text() == SOURCE


def test_each_edit_replaces_the_last(in_force):
    assert (in_force(6, "total = total + k"), in_force(4, "while k <= n:")) == (6, -10)


def test_an_edit_that_never_ends_is_abandoned(in_force):
    with pytest.raises(Abandoned):
        in_force(5, "k -= 1")


def test_an_edit_that_does_not_compile_leaves_other_code_running(in_force, tmp_path):
    @dataclass
    class Made:
        number: int

    statement, before = SourceLine(str(tmp_path / "sums.py"), 3, "up_to", "total, k = 0, 0"), sys.gettrace()
    put_in_force(next(edit for edit in edits(statement, set()) if "+=" in edit.new), 1)
    try:
        made = Made(3)
    finally:
        sys.settrace(before)
    assert made.number == 3
