"""When an iteration has done enough."""

from collections.abc import Sequence


def settled(trace: Sequence[float], tolerance: float, span: int = 3) -> bool:
    """Whether the last `span` iterations moved the objective by less than `tolerance` each."""
    return len(trace) > 2 * span and abs(trace[-1] - trace[-1 - span]) < span * tolerance
