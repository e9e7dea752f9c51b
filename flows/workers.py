"""Worker processes on this machine, for work that holds the GIL."""

import os
import threading
import time
from concurrent.futures import Executor

import loky

PARENT_CHECK_SECONDS = 0.5


def spare_cores() -> int:
    """The cores that this process may use, less its own."""
    return int(loky.cpu_count()) - 1


def process_pool(workers: int) -> Executor:
    """Unlike the standard pool's, these workers never run the caller's script again."""
    pool: Executor = loky.ProcessPoolExecutor(
        workers, initializer=_end_with_parent, initargs=(os.getpid(),)
    )
    return pool


def _end_with_parent(parent: int) -> None:
    """After a kill -9, a worker would otherwise wait for ever to hand in its result."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(PARENT_CHECK_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
