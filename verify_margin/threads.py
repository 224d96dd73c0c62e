"""Threads for large problems.

Solving and judging make many small matrix products. BLAS threads spin between them, which is several times
slower than one thread on a busy machine. So BLAS gets one thread, and its share goes to whole jobs.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from threadpoolctl import ThreadpoolController

FEW_ROWS = 100  # too few for BLAS to start its threads

_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def own_threads(n_rows: int) -> Iterator[None]:
    """Within this, `spread` has as many threads as BLAS was allowed."""
    if n_rows <= FEW_ROWS or _pool.get():
        yield
        return
    count = min((library["num_threads"] for library in _blas().info()), default=1)
    with _blas().limit(limits=1), ThreadPoolExecutor(count) as pool:
        token = _pool.set(pool if count > 1 else None)
        try:
            yield
        finally:
            _pool.reset(token)


def spread[Part, Result](job: Callable[[Part], Result], parts: list[Part]) -> Iterator[Result]:
    """The job's result for each part, in order."""
    pool = _pool.get()
    return pool.map(job, parts) if pool and len(parts) > 1 else map(job, parts)
