"""Work on each stock's K by K matrices, a block of stocks at a time."""

from collections.abc import Callable
from typing import TypeVar

from market.threads import all_cores

Result = TypeVar("Result")

BLOCK_ELEMENTS = 250_000
"""A block's matrices stay in cache. Its size depends on K alone, so sums always round alike."""


def map_blocks(work: Callable[[slice], Result], n_stocks: int, n_topics: int) -> list[Result]:
    size = max(BLOCK_ELEMENTS // n_topics**2, 1)
    blocks = [slice(first, min(first + size, n_stocks)) for first in range(0, n_stocks, size)]
    with all_cores() as threads:
        return list(threads.map(work, blocks))
