"""The main process's handle on a worker. This contains accidents; it is no sandbox."""

import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

import cloudpickle

from ..errors import InputError
from ..targets.describing import Options
from ..targets.driving import Call, Observation
from ..targets.signature import Signature
from .serve import END_OF_OUTPUT, WHERE
from .target import Target

LOAD_SECONDS = 120
WAIT = 0.02  # seconds: a fit that takes longer than judging it
KEPT_OUTPUT = 2000  # bytes, from the end of what one call printed
ENVIRONMENT = {"MPLBACKEND": "Agg", "PYTHONHASHSEED": "0", "PYTHONIOENCODING": "utf-8:replace"}
START = "import sys; sys.path.append(sys.argv[1]); from verify_margin.suite.serve import main; main()"


class OutOfTimeError(Exception):
    """The run's budget is spent."""


class Worker:
    """Reused from call to call, and replaced after a hang or a crash."""

    def __init__(self, target: Target, options: Options, timeout: float) -> None:
        self.target, self.options, self.timeout, self.deadline = target, options, timeout, math.inf
        self.spare_cores, self._spares = 0, list[Worker]()
        self._process: subprocess.Popen[bytes] | None = None
        self._signature: Signature | None = None
        self._fresh, self._waiting, self._sent, self._slowest = True, False, 0.0, 0.0

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *_: object) -> None:
        for worker in (self, *self._spares):
            worker.stop()

    def crew(self) -> list[Worker]:
        """Itself and the spare workers that are ready. Those start once the target has kept us waiting."""
        while self._slowest > WAIT and len(self._spares) < self.spare_cores:
            self._spares.append(Worker(self.target, self.options, self.timeout).__enter__())
        for spare in self._spares:
            spare.deadline, self._slowest = self.deadline, max(self._slowest, spare._slowest)
        return [self, *(one for one in self._spares if one._process and one._replied)]

    def signature(self) -> Signature:
        """Wait until the target is loaded."""
        if self._process is None:
            self._start()
        if self._signature is None:
            reply = self._receive(LOAD_SECONDS)
            if isinstance(reply, InputError):
                raise reply
            if isinstance(reply, Observation):
                raise InputError(
                    f"cannot load {self.target.label}: {reply.error}; "
                    'keep its slow or unsafe code under `if __name__ == "__main__":`'
                    + "".join(f" ({line})" for line in reply.printed.splitlines()[-1:])
                )
            self._signature = reply
        return self._signature

    def run(self, call: Call, timeout: float | None = None) -> Observation:
        self.send(call)
        return self.receive(timeout)

    @property
    def ample(self) -> float:
        """A time limit for cases that need no verdict, and are no harder than those that it has answered."""
        return min(self.timeout, math.ceil(3 * self._slowest + 0.5))

    @property
    def is_slow(self) -> bool:
        """Whether an answer took so long that a timeout need not mean a hang."""
        return self._slowest > self.timeout / 5

    def require_time(self) -> None:
        if time.monotonic() >= self.deadline:
            raise OutOfTimeError

    def send(self, call: Call) -> None:
        self.require_time()
        if self._waiting:  # for an answer that is no longer wanted
            self._sent = math.inf
            self.receive()
        self.signature()
        self._waiting = True
        self._write(cloudpickle.dumps(call))
        self._sent = math.inf if call.watch or self._fresh else time.monotonic()

    def receive(self, timeout: float | None = None) -> Observation:
        timeout, self._waiting = timeout or self.timeout, False
        grace, self._fresh = min(5, 2 * timeout) * self._fresh, False  # for imports inside a first fit
        seen: Observation = self._receive(timeout, grace)
        self._slowest = self._slowest if seen.trouble else max(self._slowest, self._replied - self._sent)
        return seen

    def stop(self) -> None:
        self._waiting = False
        if (process := self._process) is not None:
            self._process = None
            with suppress(OSError):
                if sys.platform == "win32":
                    subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
                else:
                    os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            with suppress(OSError):
                assert process.stdin
                process.stdin.close()

    def _start(self) -> None:
        pipe = subprocess.PIPE
        self._process = process = subprocess.Popen(
            [sys.executable, "-uP", "-c", START, str(Path(__file__).parents[2])],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=os.environ | ENVIRONMENT,
            start_new_session=True,  # its own process group, which takes its children down with it
        )
        self._signature, self._fresh, self._waiting, self._replied = None, True, False, 0.0
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._printed: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._read_replies, args=(process.stdout, self._replies), daemon=True).start()
        threading.Thread(target=_read_output, args=(process.stderr, self._printed), daemon=True).start()
        self._write(pickle.dumps(self.target))
        self._write(cloudpickle.dumps(self.options))

    def _write(self, message: object) -> None:
        assert self._process
        assert self._process.stdin
        with suppress(OSError):  # if it has died, the reply will say so
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def _receive(self, timeout: float, grace: float = 0) -> Any:
        process = self._process
        assert process
        try:
            reply = self._replies.get(timeout=max(0, min(timeout + grace, self.deadline - time.monotonic())))
        except queue.Empty:
            self.require_time()
            reply = Observation(trouble="timeout", error=f"no answer within {timeout:g} s")
            self._write(WHERE)
            with suppress(queue.Empty):  # compiled code may not let it answer
                reply.location = getattr(self._replies.get(timeout=1), "location", None)
            self.stop()
        if reply is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            self.stop()
            code = process.returncode
            ending = f"was killed: {signal.strsignal(-code)}" if code < 0 else f"exited with code {code}"
            reply = Observation(trouble="crash", error=f"the process {ending}")
        with suppress(queue.Empty):
            printed = self._printed.get(timeout=1)
            if isinstance(reply, Observation):
                reply.printed = printed.decode(errors="replace")
        return reply

    def _read_replies(self, stream: IO[bytes], replies: queue.SimpleQueue[Any]) -> None:
        with stream, suppress(Exception):
            while True:
                reply, self._replied = pickle.load(stream), time.monotonic()
                replies.put(reply)
        replies.put(None)


def _read_output(stream: IO[bytes], printed: queue.SimpleQueue[bytes]) -> None:
    """Keep the end of each call's output, however much there is."""
    tail = b""
    with stream:
        while chunk := os.read(stream.fileno(), 1 << 16):
            *finished, tail = (tail + chunk).split(END_OF_OUTPUT)
            for output in finished:
                printed.put(output[-KEPT_OUTPUT:])
            tail = tail[-KEPT_OUTPUT:]
    printed.put(tail)
