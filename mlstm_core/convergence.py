"""When an iteration has done enough."""

from collections.abc import Sequence

import numpy as np


def settled(trace: Sequence[float], tolerance: float, span: int = 3) -> bool:
    """Whether the last `span` iterations moved the objective by less than `tolerance` on average.

    An objective is also slow where it turns, so moves both ways must be that small in all.
    """
    if len(trace) <= span:
        return False
    moves = np.diff(trace[-1 - span :])
    is_turning = moves.min() < 0 < moves.max()
    return bool(np.abs(moves).sum() < tolerance * (1 if is_turning else span))
