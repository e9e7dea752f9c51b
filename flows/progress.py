"""Progress as the user sees it: bars on a terminal, plain lines in a log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from mlstm_core.progress import Progress

__all__ = ["Progress", "log", "stage_progress"]

log = logging.getLogger("mlstm")


@contextmanager
def stage_progress(stage: str) -> Iterator[Progress]:
    """Give a stage the callback that draws its bar, which goes when the stage ends."""
    console = Console(stderr=True)
    shown = log.isEnabledFor(logging.INFO) and console.is_terminal
    if not shown:
        log.info("%s: started", stage)
    with bars.Progress(
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not shown,
    ) as display:
        bar = display.add_task(stage, total=None)

        def advance(what: str, done: int, total: int) -> None:
            display.update(bar, description=f"{stage}: {what}", completed=done, total=total)

        yield advance
