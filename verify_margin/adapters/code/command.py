"""A solver in another process, in any language, spoken to in JSON lines. See docs/adapters.md."""

import json
import os
import shlex
import subprocess
from typing import Any

from ...arrays import dense
from ...errors import InputError
from ...problem import Problem

PROTOCOL = 1
FEATURES = ("hard-margin", "soft-margin", "linear", "rbf", "polynomial", "sample-weight")
MAX_LINE = 1 << 26


class Command:
    """A target that takes a `Problem`. The program is started again whenever it has ended."""

    def __init__(self, command: str) -> None:
        self.command = command
        try:
            self._start()
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(
                f"cannot talk to {command!r}: {error}; check the command and the protocol"
            ) from None

    def __call__(self, problem: Problem) -> dict[str, Any]:
        needs = {"hard-margin" if problem.C is None else "soft-margin", problem.kernel.name}
        needs |= set() if problem.sample_weight is None else {"sample-weight"}
        if missing := needs - self.supports:
            raise NotImplementedError(f"the program does not list {missing.pop()!r} in supports")
        if self.process.poll() is not None:
            self._start()
        answer = self._exchange(
            X=dense(problem.X).tolist(),
            y=problem.y.astype(int).tolist(),
            C=problem.C,
            kernel={"name": problem.kernel.name, **vars(problem.kernel)},
            sample_weight=None if problem.sample_weight is None else problem.sample_weight.tolist(),
        )
        if answer.get("error"):
            raise RuntimeError(answer["error"])
        # JSON has no NaN, and JavaScript writes null for it.
        return answer | {"b": float("nan") if answer.get("b", 0) is None else answer.get("b", 0)}

    def _start(self) -> None:
        words = self.command if os.name == "nt" else shlex.split(self.command)
        if not words:
            raise ValueError("it is empty")
        self.process = subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", errors="replace"
        )
        supports = self._exchange(protocol=PROTOCOL).get("supports")
        if not isinstance(supports, list) or not all(feature in FEATURES for feature in supports):
            raise ValueError(f'its first answer must be {{"supports": [...]}}, from {", ".join(FEATURES)}')
        self.supports = set(supports)

    def _exchange(self, **request: Any) -> dict[str, Any]:
        """Lines that are not JSON objects count as the program's own output."""
        assert self.process.stdin
        assert self.process.stdout
        try:
            print(json.dumps(request), file=self.process.stdin, flush=True)
        except BrokenPipeError:
            raise RuntimeError(f"the program ended with exit code {self.process.wait()}") from None
        while line := self.process.stdout.readline(MAX_LINE):
            try:
                if isinstance(answer := json.loads(line), dict):
                    return answer
            except ValueError:
                pass
            print(line, end="")
        raise RuntimeError(f"the program ended with exit code {self.process.wait()}")
