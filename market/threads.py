"""Sharing work among this machine's cores, with results that do not depend on their number."""

import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

import loky
from threadpoolctl import threadpool_limits

_lock = threading.Lock()
_limits: list[threadpool_limits] = []


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's own threads change its rounding, and slow small products down. Also a decorator.

    The limit belongs to the process, so only the last of several callers to leave lifts it.
    """
    with _lock:
        _limits.append(_limits[0] if _limits else threadpool_limits(1, "blas"))
    try:
        yield
    finally:
        with _lock:
            limit = _limits.pop()
            if not _limits:
                limit.restore_original_limits()


@contextmanager
def all_cores() -> Iterator[Executor]:
    """A thread for each core. After a failure or Ctrl-C, the tasks that still wait are dropped."""
    with one_blas_thread():
        threads = ThreadPoolExecutor(loky.cpu_count())
        try:
            yield threads
        finally:
            threads.shutdown(cancel_futures=True)
