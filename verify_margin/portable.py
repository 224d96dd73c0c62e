"""Paths and printed commands, which Windows writes differently."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable


def relative(path: str | os.PathLike[str], start: str | os.PathLike[str] = ".") -> str:
    """The way from `start` to `path`, with forward slashes; the whole path if it is on another drive."""
    try:
        found = os.path.relpath(path, start)
    except ValueError:
        found = os.path.abspath(path)
    return found.replace(os.path.sep, "/")


def command_line(words: Iterable[str]) -> str:
    """To be pasted into this system's shell."""
    return " ".join(map(_for_windows, words)) if sys.platform == "win32" else shlex.join(words)


def _for_windows(word: str) -> str:
    """cmd and PowerShell share only the double quote."""
    if re.fullmatch(r"[\w=:./\\+-]+", word):
        return word
    return '"' + subprocess.list2cmdline([f" {word}"])[2:]  # it quotes only a word that has a space
