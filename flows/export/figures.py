"""The paper's figures, drawn for print. Each takes the results and the stocks to show."""

from collections.abc import Callable
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from flows.report import cloud
from flows.report.curves import KINDS, POOLED, read_curves
from flows.report.finding import largest_sensitivities
from flows.report.language import phrases
from flows.results import Results

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#7b8794"
POOLED_CURVES = 6
STOCK_CURVES = {BLUE: "-", ORANGE: "--", GREEN: ":"}
LABEL_LETTERS = 26
POINTS_AN_INCH = 72


def word_clouds(results: Results, stocks: pd.DataFrame) -> Figure:
    words = results["topic_words"].sort_values("rank")
    width = 2.8
    figure, panels = _panels(len(results.topics), 4, (width, 1.9))
    points = 0.95 * width * POINTS_AN_INCH / cloud.WIDTH
    for panel, (topic, label) in zip(panels, _labels(results).sort_index().items(), strict=True):
        own = words[words["topic"] == topic]
        placed = cloud.lay_out(own["word"].tolist(), own["probability"].tolist())
        for rank, (word, x, y, size) in enumerate(placed):
            colour = BLUE if rank < 3 else "#3e4c59"
            panel.text(
                x, -y, word, size=size * points, color=colour, ha="center", va="center"
            ).set_in_layout(False)
        panel.set(xlim=(-cloud.WIDTH / 2, cloud.WIDTH / 2), title=label)
        panel.set(ylim=(-cloud.HEIGHT / 2, cloud.HEIGHT / 2))
        panel.set_axis_off()
    return figure


def topic_correlations(results: Results, stocks: pd.DataFrame) -> Figure:
    labels = _labels(results).sort_index()
    pairs = results["topic_correlations"]
    matrix = np.full((len(labels), len(labels)), np.nan)
    matrix[pairs["topic_a"], pairs["topic_b"]] = pairs["correlation"]
    matrix[pairs["topic_b"], pairs["topic_a"]] = pairs["correlation"]
    np.fill_diagonal(matrix, np.nan)
    limit = np.nanmax(np.abs(matrix), initial=0.1)
    side = 3 + 0.16 * len(labels)
    figure, (panel,) = _panels(1, 1, (side + 3, side))
    image = panel.imshow(matrix, cmap="RdBu_r", vmin=-limit, vmax=limit)
    panel.set_yticks(labels.index, labels)
    panel.set_xticks(labels.index, labels.index, size=6)
    say = phrases(results.language)
    panel.set_xlabel(say["topic"])
    figure.colorbar(image, label=say["correlation"], shrink=0.6)
    return figure


def residual_variances(results: Results, stocks: pd.DataFrame) -> Figure:
    topics = results.topics.sort_values("residual_variance")
    figure, (panel,) = _panels(1, 1, (7, 1 + 0.2 * len(topics)))
    panel.barh(_labels(results)[topics["topic"]], topics["residual_variance"], color=BLUE)
    panel.set_xlabel(phrases(results.language)["residual_axis"])
    panel.margins(y=0.01)
    return figure


def pooled_sensitivities(results: Results, stocks: pd.DataFrame) -> Figure:
    figure, (panel,) = _panels(1, 1, (7, 1 + 0.2 * len(results.topics)))
    _draw_sensitivities(panel, results.topics, _labels(results))
    say = phrases(results.language)
    panel.set(title=say["pooled_sensitivities"], xlabel=say["sensitivity_axis"])
    return figure


def stock_sensitivities(results: Results, stocks: pd.DataFrame) -> Figure:
    rows, labels = results["sensitivities"], _labels(results)
    figure, panels = _panels(len(stocks), 3, (5, 2.3))
    for panel, (ticker, title) in zip(panels, _titles(stocks).items(), strict=True):
        _draw_sensitivities(panel, largest_sensitivities(rows, ticker), labels)
        panel.set_title(title)
    figure.supxlabel(phrases(results.language)["sensitivity_axis"])
    return figure


def pooled_impulse_responses(results: Results, stocks: pd.DataFrame) -> Figure:
    """The topics that move trading most, and any other after which prices drift."""
    say, curves, topics = phrases(results.language), read_curves(results.inputs, []), results.topics
    shown = topics[(topics.index < POOLED_CURVES) | topics["verdict"].isin(["continue", "reverse"])]
    labels = _labels(results)
    figure, panels = _panels(len(shown) * len(KINDS), 2 * len(KINDS), (3.3, 2.5))
    subjects = [(topic, kind) for topic in shown["topic"] for kind in KINDS]
    for panel, (topic, kind) in zip(panels, subjects, strict=True):
        curve = _curve(curves, POOLED, topic, kind)
        placebo = curve["horizon"], curve["placebo_lower"], curve["placebo_upper"]
        panel.fill_between(*placebo, color=GREY, alpha=0.3, lw=0, label=say["placebo_band"])
        _draw_curve(panel, curve, BLUE, "-", say["estimate_band"])
        panel.set_title(f"{labels[topic]}\n{say[kind]}")
    return _label_curves(figure, panels, results)


def stock_impulse_responses(results: Results, stocks: pd.DataFrame) -> Figure:
    """The total response of each stock to the three topics that move trading most."""
    curves, labels = read_curves(results.inputs, stocks["ticker"].tolist()), _labels(results)
    say = phrases(results.language)
    figure, panels = _panels(len(stocks), 4, (3.3, 2.5))
    for panel, (ticker, title) in zip(panels, _titles(stocks).items(), strict=True):
        panel.set_title(title)
        for (topic, label), style in zip(labels.items(), STOCK_CURVES.items(), strict=False):
            if len(curve := _curve(curves, ticker, topic, "total")):
                _draw_curve(panel, curve, *style, label)
        if not panel.has_data():
            panel.text(0.5, 0.5, say["verdict_untested"], ha="center", color=GREY)
            panel.set(xticks=[], yticks=[])
    figure.suptitle(say["total"])
    return _label_curves(figure, panels, results)


FIGURES: tuple[Callable[[Results, pd.DataFrame], Figure], ...] = (
    word_clouds,
    topic_correlations,
    residual_variances,
    pooled_sensitivities,
    stock_sensitivities,
    pooled_impulse_responses,
    stock_impulse_responses,
)


def _panels(count: int, most_columns: int, size: tuple[float, float]) -> tuple[Figure, list[Axes]]:
    n_columns = min(count, most_columns)
    n_rows = ceil(count / n_columns)
    figure = Figure((size[0] * n_columns + 0.4, size[1] * n_rows + 0.6), layout="constrained")
    grid = figure.add_gridspec(n_rows, n_columns)
    return figure, [figure.add_subplot(grid[place]) for place in range(count)]


def _labels(results: Results) -> pd.Series:
    """By topic number, the largest sensitivity first."""
    names = results.topics.set_index("topic")["name"]
    short = names.where(names.str.len() <= LABEL_LETTERS, names.str[: LABEL_LETTERS - 1] + "…")
    return names.index.astype(str) + " " + short


def _titles(stocks: pd.DataFrame) -> pd.Series:
    titles = stocks["ticker"] + " " + stocks["name"].fillna("").str[:LABEL_LETTERS]
    return titles.set_axis(stocks["ticker"])


def _draw_sensitivities(panel: Axes, rows: pd.DataFrame, labels: pd.Series) -> None:
    places = -np.arange(len(rows))
    colours = np.where(rows["lower"] > 0, ORANGE, np.where(rows["upper"] < 0, BLUE, GREY))
    panel.barh(places, rows["estimate"], color=colours, alpha=0.6)
    panel.hlines(places, rows["lower"], rows["upper"], color="black", lw=1)
    panel.axvline(0, color=GREY, lw=0.6)
    panel.set_yticks(places, labels[rows["topic"]] + [f" ({days})" for days in rows["n_days"]])
    panel.margins(y=0.01)


def _curve(curves: pd.DataFrame, ticker: str, topic: int, kind: str) -> pd.DataFrame:
    own = (curves["ticker"] == ticker) & (curves["topic"] == topic) & (curves["kind"] == kind)
    return curves[own].sort_values("horizon")


def _draw_curve(panel: Axes, curve: pd.DataFrame, colour: str, dashes: str, label: str) -> None:
    panel.fill_between(
        curve["horizon"], curve["lower"], curve["upper"], color=colour, alpha=0.2, lw=0
    )
    panel.plot(curve["horizon"], curve["estimate"], dashes, color=colour, label=label)
    panel.axhline(0, color=GREY, lw=0.6)
    panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    panel.yaxis.set_major_formatter(PercentFormatter(1))


def _label_curves(figure: Figure, panels: list[Axes], results: Results) -> Figure:
    say = phrases(results.language)
    keys = {
        label: handle
        for panel in panels
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    if keys:
        figure.legend(
            keys.values(), keys, loc="outside upper right", ncols=len(keys), frameon=False
        )
    figure.supxlabel(say["horizon_axis"])
    figure.supylabel(say["return_axis"])
    return figure
