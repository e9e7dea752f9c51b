"""The trailing window against which a day's trading is measured."""

import pandas as pd
from pandas.api.typing import Rolling

WINDOW = 20
"""Trading days before t that make up the usual level."""


def days_before(panel: pd.DataFrame, window: int) -> Rolling:
    """Each day's preceding window. Half of it is enough, so a hole blanks no later day."""
    return panel.shift().rolling(window, min_periods=(window + 1) // 2)
