"""When an iteration has done enough."""

from collections.abc import Sequence

import numpy as np


def settled(trace: Sequence[float], tolerance: float, span: int = 3) -> bool:
    """Whether the last `span` iterations moved the objective by less than `tolerance` on average.

    A rise and a fall do not cancel.
    """
    return len(trace) > span and bool(np.abs(np.diff(trace[-1 - span :])).mean() < tolerance)
