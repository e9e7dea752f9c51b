"""Jordà's local projection for one series and one shock."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import linalg

from market.errors import MarketDataError
from market.projections.newey_west import Points
from market.projections.regression import Equation, Regression
from market.projections.sums import Shocks, Sums, Variables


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
    if not pd.api.types.is_integer_dtype(outcomes.columns) or (outcomes.columns < 0).any():
        raise MarketDataError(
            f"Name each outcome by its horizon, a whole number from 0; got {list(outcomes)}."
        )
    x, z = shock.to_numpy(np.float64)[:, None], controls.to_numpy(np.float64)
    periods = np.arange(len(x))
    shocks = Shocks(np.zeros_like(periods), periods, np.ones(len(x)), np.nan_to_num(x), x != 0)
    rows = []
    for horizon, outcome in outcomes.items():
        given = np.column_stack([outcome.where(shock.notna()).to_numpy(np.float64), z])
        variables = _orthonormal(Variables.of(given.T[None, :, None]))
        equation = Equation((1, *[0] * (variables.values.shape[1] - 1)), controls=slice(1, None))
        slopes = Regression.of(Sums.of(variables, shocks), equation).slopes()
        columns = Points.of(slopes, np.array([horizon])).columns()
        rows.append({"horizon": horizon, **{name: one.item() for name, one in columns.items()}})
    return pd.DataFrame(rows)


def _orthonormal(variables: Variables) -> Variables:
    """With a basis in place of the controls, whose own sums of products may lose all precision."""
    series = variables.values[0, :, 0]
    basis = linalg.orth(series[1:].T).T
    return replace(variables, values=np.vstack([series[0], basis])[None, :, None])
