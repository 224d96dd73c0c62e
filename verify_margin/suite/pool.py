"""Local processes that share out the cases, and end with the run however it ends."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection


@contextmanager
def local_pool(jobs: int) -> Iterator[Executor]:
    """Each process leaves as soon as our end of a pipe closes, which it does even if we are killed."""
    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)
    with (
        ProcessPoolExecutor(min(jobs, 61), context, _leave_with, (theirs,)) as pool,
        ours,
    ):  # 61 is Windows' limit
        yield pool


def _leave_with(pipe: Connection) -> None:
    def watch() -> None:
        try:
            pipe.recv()
        finally:
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
