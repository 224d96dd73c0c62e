"""What can be tried of Windows from elsewhere."""

import ntpath
import shlex
from types import SimpleNamespace

import pytest

from verify_margin import portable
from verify_margin.targets.loading import split


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(portable, "os", SimpleNamespace(path=ntpath))
    monkeypatch.setattr(portable, "sys", SimpleNamespace(platform="win32"))


def test_a_path_on_another_drive_is_given_whole(windows):
    assert portable.relative(r"C:\work\svm.py", r"C:\work\reports") == "../svm.py"
    assert portable.relative(r"D:\class\svm.py", r"C:\work") == "D:/class/svm.py"


def test_a_drive_is_no_name():
    assert split(r"C:\class\svm.py:SVM") == (r"C:\class\svm.py", "SVM")
    assert split(r"C:\class\svm.py") == (r"C:\class\svm.py", "")


@pytest.mark.parametrize(
    ("word", "written"),
    [
        (r"reports\failures\a.json", r"reports\failures\a.json"),
        (r"My Files\svm.py:SVM", r'"My Files\svm.py:SVM"'),
        ("kernel='rbf'", "\"kernel='rbf'\""),
        ("R&D\\", '"R&D\\\\"'),
        ('say "a"', r'"say \"a\""'),
        ("", '""'),
    ],
)
def test_commands_are_quoted_for_windows(windows, word, written):
    assert portable.command_line(["replay", word]) == f"replay {written}"


def test_commands_are_quoted_for_posix(monkeypatch):
    monkeypatch.setattr(portable, "sys", SimpleNamespace(platform="darwin"))
    words = ["replay", "my files/$a.json", "kernel='rbf'"]
    assert shlex.split(portable.command_line(words)) == words
