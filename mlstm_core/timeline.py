"""What the models of time share: periods, a static start, and a limit on their tables."""

import numpy as np
from numpy.typing import ArrayLike

from mlstm_core.arrays import Integers
from mlstm_core.errors import ModelInputError
from mlstm_core.mlstm.result import MLSTMFit
from mlstm_core.validation import checked_labels

MAX_PERIODS = 10_000
MAX_CELLS = 400_000_000
"""In a table of periods by topics by words or entities: 1.6 GB, and a fit holds two."""


def checked_periods(period: ArrayLike, n_documents: int) -> Integers:
    return checked_labels(period, "period", n_documents, below=MAX_PERIODS)


def rows_by_period(period: Integers) -> list[Integers]:
    """The documents of every period up to the last, empty ones too, each in their own order."""
    return np.split(np.argsort(period, kind="stable"), np.bincount(period).cumsum()[:-1])


def check_start(start: MLSTMFit | None, n_topics: int) -> None:
    if start is not None and len(start.topic_word) != n_topics:
        raise ModelInputError(f"start has {len(start.topic_word)} topics; expected {n_topics}")


def check_size(n_periods: int, n_topics: int, n_columns: int, columns: str) -> None:
    if n_periods * n_topics * n_columns > MAX_CELLS:
        raise ModelInputError(
            f"{n_periods:,} periods by {n_topics} topics by {n_columns:,} {columns} is more than "
            f"the limit of {MAX_CELLS:,} values. Use longer periods, numbered from 0, or fewer "
            f"topics or {columns}."
        )
