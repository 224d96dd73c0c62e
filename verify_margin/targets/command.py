"""A solver in another process, in any language, spoken to in JSON lines. See docs/adapters.md."""

import json
import os
import shlex
import subprocess
import threading
from functools import partial
from types import SimpleNamespace
from typing import Any

from ..arrays import Array, dense
from ..errors import InputError
from ..problem import AnyProblem, Problem

PROTOCOL = 2  # we greet with 1, which every program knows, and it may answer with a later one
FEATURES = (
    "hard-margin",
    "soft-margin",
    "linear",
    "rbf",
    "polynomial",
    "sample-weight",
    "decision",
    "labels",
)
MAX_LINE = 1 << 26
GREETING_SECONDS = 6


class Command:
    """A target that takes a `Problem`. The program is started again whenever it has ended."""

    def __init__(self, command: str) -> None:
        self._command = command
        try:
            self._start()
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(
                f"cannot talk to {command!r}: {error}; check the command and the protocol"
            ) from None

    def __call__(self, problem: AnyProblem) -> SimpleNamespace:
        if not isinstance(problem, Problem):
            raise NotImplementedError("the protocol carries only two-class problems")
        needs = {"hard-margin" if problem.C is None else "soft-margin", problem.kernel.name}
        needs |= set() if problem.sample_weight is None else {"sample-weight"}
        if missing := needs - self._supports:
            raise NotImplementedError(f"the program does not list {missing.pop()!r} in supports")
        if self._process.poll() is not None:
            self._start()
        answer = self._exchange(
            X=dense(problem.X).tolist(),
            y=problem.y.astype(int).tolist(),
            C=problem.C,
            kernel={"name": problem.kernel.name, **vars(problem.kernel)},
            sample_weight=None if problem.sample_weight is None else problem.sample_weight.tolist(),
        )
        answer |= {"b": float("nan")} if answer.get("b", 0) is None else {}  # JavaScript writes null for NaN
        methods = {"decision_function": "decision", "predict": "labels"}
        return SimpleNamespace(
            **answer
            | {name: partial(self._ask, key) for name, key in methods.items() if key in self._supports}
        )

    def _ask(self, key: str, points: Array) -> Any:
        return self._exchange(points=points.tolist())[key]

    def _start(self) -> None:
        words = self._command if os.name == "nt" else shlex.split(self._command)
        if not words:
            raise ValueError("it is empty")
        self._process = subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", errors="replace"
        )
        answers: list[Any] = []
        greeting = threading.Thread(target=self._greet, args=(answers,), daemon=True)
        greeting.start()
        greeting.join(GREETING_SECONDS)
        if not answers:
            raise RuntimeError(
                f'it did not answer {{"protocol": 1}} within {GREETING_SECONDS} s. Most likely it does '
                "not flush its output after each line, or reads all of its input before it starts"
            )
        if isinstance(answer := answers[0], Exception):
            raise answer
        supports, objective = answer.get("supports"), answer.get("objective", {})
        if answer.get("protocol", 1) not in range(1, PROTOCOL + 1):
            raise ValueError(f"it speaks protocol {answer['protocol']}, and this release up to {PROTOCOL}")
        if not (
            isinstance(supports, list)
            and all(one in FEATURES for one in supports)
            and isinstance(objective, dict)
        ):
            raise ValueError(f'its first answer must be {{"supports": [...]}}, from {", ".join(FEATURES)}')
        self._supports, self.declared_objective = (
            set(supports),
            {key: str(value) for key, value in objective.items()},
        )

    def _greet(self, answers: list[Any]) -> None:
        try:
            answers.append(self._exchange(protocol=1))
        except RuntimeError as error:
            answers.append(error)

    def _exchange(self, **request: Any) -> dict[str, Any]:
        """Lines that are not JSON objects count as the program's own output."""
        assert self._process.stdin
        assert self._process.stdout
        try:
            print(json.dumps(request), file=self._process.stdin, flush=True)
        except BrokenPipeError:
            raise RuntimeError(f"the program ended with exit code {self._process.wait()}") from None
        while line := self._process.stdout.readline(MAX_LINE):
            try:
                answer = json.loads(line)
            except ValueError:
                answer = None
            if not isinstance(answer, dict):
                print(line, end="")
            elif answer.get("error"):
                raise RuntimeError(answer["error"])
            else:
                return answer
        raise RuntimeError(f"the program ended with exit code {self._process.wait()}")
