"""Local processes that share out cases or submissions, and end with the run however it ends."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection

MAX_JOBS = 61  # Windows can wait on no more


@contextmanager
def local_pool(jobs: int | None) -> Iterator[Executor | None]:
    """Of `jobs` processes, or one for each core that we may use; no pool where that is one.

    Each process leaves as soon as our end of a pipe closes, which it does even if we are killed.
    """
    if jobs is None:
        from joblib import cpu_count

        jobs = cpu_count()
    if jobs == 1:
        yield None
        return
    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)
    with ProcessPoolExecutor(min(jobs, MAX_JOBS), context, _leave_with, (theirs,)) as pool, ours:
        yield pool


def _leave_with(pipe: Connection) -> None:
    def watch() -> None:
        try:
            pipe.recv()
        finally:
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
