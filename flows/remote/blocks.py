"""A fit's blocks and their states, kept on the workers between steps.

Dask restores what a dead worker held by running again the tasks that made it. Steps are pure, so
the fit goes on to the same result.
"""

import operator
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from typing import Any

from distributed import Future

from flows.remote.link import Link
from mlstm_core.parallel import Result, Shared, Step

STEPS_BETWEEN_CHECKPOINTS = 50
"""The scheduler keeps each step's globals until the next checkpoint, to be able to repeat it."""


class RemoteBlocks:
    def __init__(self, link: Link, blocks: Sequence[Any]) -> None:
        self._link = link
        self._steps = 0
        self._states: list[Future[Any] | None] = [None] * len(blocks)
        self._blocks = self._send(iter(blocks))

    def run(self, step: Step[Shared, Result], shared: Shared) -> Iterator[Result]:
        results = [
            result
            for worker, outcomes in self._advance(step, shared)
            for result in self._link.map(_result, outcomes, near=worker)
        ]
        return map(self._link.result, results)

    def total(self, step: Step[Shared, Result], shared: Shared) -> Result:
        """The running sum goes from worker to worker, so it rounds as on one machine."""
        running: list[Future[Any]] = []
        for worker, outcomes in self._advance(step, shared):
            running = self._link.map(_add_up, [running], [outcomes], near=worker)
        total: Result = self._link.result(running[0])
        return total

    def _advance(
        self, step: Step[Shared, Result], shared: Shared
    ) -> Iterator[tuple[str, list["Future[Any]"]]]:
        """Start the step, and give each worker with its blocks' pairs of state and result."""
        self._steps += 1
        if self._steps % STEPS_BETWEEN_CHECKPOINTS == 0:
            # States sent afresh depend on nothing, so the scheduler forgets the steps behind them.
            self._states[:] = self._send(self._link.result(s) for s in self._states if s)
        sent = self._link.send(shared)
        for worker, own in self._shares():
            blocks, states = self._blocks[own], self._states[own]
            outcomes = self._link.map(step, blocks, [sent] * len(blocks), states, near=worker)
            self._states[own] = self._link.map(_state, outcomes, near=worker)
            yield worker, outcomes

    def _send(self, values: Iterator[Any]) -> list["Future[Any]"]:
        return [self._link.send(*pair) for pair in zip(values, self._homes(), strict=True)]

    def _homes(self) -> list[str]:
        """The worker of each block: consecutive blocks stay together, as many for each thread."""
        threads = [worker for worker, count in self._link.workers().items() for _ in range(count)]
        n_blocks = len(self._states)
        return [threads[block * len(threads) // n_blocks] for block in range(n_blocks)]

    def _shares(self) -> Iterator[tuple[str, slice]]:
        first = 0
        for worker, blocks in groupby(self._homes()):
            stop = first + len(list(blocks))
            yield worker, slice(first, stop)
            first = stop


def _state(outcome: tuple[Any, Any]) -> Any:
    return outcome[0]


def _result(outcome: tuple[Any, Any]) -> Any:
    return outcome[1]


def _add_up(so_far: list[Any], outcomes: list[tuple[Any, Any]]) -> Any:
    return reduce(operator.add, [*so_far, *map(_result, outcomes)])
