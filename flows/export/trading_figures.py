"""Figures of the sensitivity of trading."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from flows.export.layout import BLUE, GREY, ORANGE, panel_grid, stock_titles, topic_labels
from flows.report.finding import largest_sensitivities
from flows.report.language import phrases
from flows.results import Results


def pooled_sensitivities(results: Results) -> Figure:
    figure, (panel,) = panel_grid(1, 1, (7, 1 + 0.2 * len(results.topics)))
    _draw_sensitivities(panel, results.topics, topic_labels(results))
    say = phrases(results.language)
    panel.set(title=say["pooled_sensitivities"], xlabel=say["sensitivity_axis"])
    return figure


def stock_sensitivities(results: Results) -> Figure:
    stocks = results.featured_stocks
    rows, labels = results["sensitivities"], topic_labels(results)
    figure, panels = panel_grid(len(stocks), 3, (5, 2.3))
    for panel, (ticker, title) in zip(panels, stock_titles(stocks).items(), strict=True):
        _draw_sensitivities(panel, largest_sensitivities(rows, ticker), labels)
        panel.set_title(title)
    figure.supxlabel(phrases(results.language)["sensitivity_axis"])
    return figure


def _draw_sensitivities(panel: Axes, rows: pd.DataFrame, labels: pd.Series) -> None:
    places = -np.arange(len(rows))
    colours = np.where(rows["finding"], np.where(rows["estimate"] > 0, ORANGE, BLUE), GREY)
    panel.barh(places, rows["estimate"], color=colours, alpha=0.6)
    panel.hlines(places, rows["lower"], rows["upper"], color="black", lw=1)
    panel.axvline(0, color=GREY, lw=0.6)
    names = [f"{labels[row.topic]} ({row.n_days})" for row in rows.itertuples()]
    panel.set_yticks(places, names)
    panel.margins(y=0.01)
