"""Jordà's local projection for one series and one shock."""

import numpy as np
import pandas as pd

from market.errors import MarketDataError
from market.projections.newey_west import Point
from market.projections.regression import Regression, Shocks


def local_projection(
    outcomes: pd.DataFrame, shock: pd.Series, controls: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Regress each column of `outcomes` on `shock`, a constant and `controls`.

    Rows are consecutive periods, and incomplete ones are left out. Each column is named by its
    horizon h, and its Newey-West error uses h lags. The result has a row for each horizon.
    """
    controls = outcomes[[]] if controls is None else controls
    if not (outcomes.index.equals(shock.index) and outcomes.index.equals(controls.index)):
        raise MarketDataError("Outcomes, shock and controls differ in their index. Align them.")
    values = shock.to_numpy(np.float64)[:, None]
    periods = np.arange(len(values))
    shocks = Shocks.at(periods, np.zeros_like(periods), np.nan_to_num(values), values.shape)
    control_panels = controls.to_numpy(np.float64).T[:, :, None]
    rows = []
    for horizon, outcome in outcomes.items():
        panel = outcome.where(shock.notna()).to_numpy(np.float64)[:, None]
        regression = Regression.of(panel, control_panels)
        n_events = np.count_nonzero(shocks.values * regression.used, axis=0)
        point = Point.of(regression.fit(shocks), horizon, n_events)
        rows.append(pd.DataFrame({"horizon": horizon, **point.columns()}))
    return pd.concat(rows, ignore_index=True)
