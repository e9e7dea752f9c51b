"""What the figures share: colours, grids of panels, and labels that fit."""

from math import ceil

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from flows.report import cloud
from flows.results import Results

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#7b8794"
LABEL_EMS = 20


def panel_grid(
    count: int, most_columns: int, size: tuple[float, float]
) -> tuple[Figure, list[Axes]]:
    n_columns = min(count, most_columns)
    n_rows = ceil(count / n_columns)
    figure = Figure((size[0] * n_columns + 0.4, size[1] * n_rows + 0.6), layout="constrained")
    grid = figure.add_gridspec(n_rows, n_columns)
    return figure, [figure.add_subplot(grid[place]) for place in range(count)]


def topic_labels(results: Results) -> pd.Series:
    """By topic number, the largest sensitivity first."""
    names = results.topics.set_index("topic")["name"]
    return (names.index.astype(str) + " " + names).map(_shortened)


def stock_titles(stocks: pd.DataFrame) -> pd.Series:
    """By ticker."""
    titles = stocks["ticker"] + " " + stocks["name"].fillna("")
    return titles.map(_shortened).set_axis(stocks["ticker"])


def _shortened(text: str) -> str:
    length = int(len(text) * LABEL_EMS / cloud.ems(text))
    return text if length >= len(text) else text[:length] + "…"
