"""Figures of the topics themselves."""

import numpy as np
from matplotlib.figure import Figure

from flows.export.layout import (
    BLUE,
    LINE,
    POINTS_AN_INCH,
    TICK_ROOM,
    Margins,
    label_rows,
    panel_grid,
    topic_labels,
    widest,
)
from flows.report import cloud
from flows.report.language import phrases
from flows.results import Results

CLOUD_WIDTH = 2.7


def word_clouds(results: Results) -> Figure:
    clouds = cloud.topic_clouds(results["topic_words"])
    labels = topic_labels(results).sort_index()
    inch = cloud.WIDTH / CLOUD_WIDTH
    around = Margins(left=0.05, bottom=0.05)
    figure, panels = panel_grid(len(labels), 4, (CLOUD_WIDTH, cloud.HEIGHT / inch), around)
    for panel, label, placed in zip(panels, labels, clouds, strict=True):
        for rank, (word, x, y, size) in enumerate(placed):
            colour, points = BLUE if rank < 3 else "#3e4c59", size / inch * POINTS_AN_INCH
            panel.text(x, -y, word, size=points, color=colour, ha="center", va="center")
        panel.set(xlim=(-cloud.WIDTH / 2, cloud.WIDTH / 2), title=label)
        panel.set(ylim=(-cloud.HEIGHT / 2, cloud.HEIGHT / 2))
        panel.xaxis.set_visible(False)
        panel.yaxis.set_visible(False)
        panel.spines[:].set(visible=True, color="#d5dbe1")
    return figure


def topic_correlations(results: Results) -> Figure:
    say, labels = phrases(results.language), topic_labels(results).sort_index()
    pairs = results["topic_correlations"]
    matrix = np.full((len(labels), len(labels)), np.nan)
    matrix[pairs["topic_a"], pairs["topic_b"]] = pairs["correlation"]
    np.fill_diagonal(matrix, np.nan)
    limit = np.nanmax(np.abs(matrix), initial=0.3)
    side = max(4, LINE * len(labels))
    around = Margins(left=widest(labels) + TICK_ROOM, right=1.2, top=0.1, bottom=0.45)
    figure, (panel,) = panel_grid(1, 1, (side, side), around)
    edges = np.arange(len(labels) + 1) - 0.5
    cells = panel.pcolormesh(edges, edges, matrix, cmap="RdBu_r", vmin=-limit, vmax=limit)
    panel.set(xlabel=say["topic"], ylim=(edges[-1], edges[0]))
    label_rows(panel, labels)
    panel.set_xticks(labels.index, labels.index, size=6)
    scale = panel.inset_axes((1 + 0.25 / side, 0.2, 0.2 / side, 0.6))
    figure.colorbar(cells, cax=scale, label=say["correlation"])
    return figure


def residual_variances(results: Results) -> Figure:
    topics = results.topics.sort_values("residual_variance")
    labels = topic_labels(results)[topics["topic"]]
    around = Margins(left=widest(labels) + TICK_ROOM, right=0.2, top=0.1, bottom=0.45)
    figure, (panel,) = panel_grid(1, 1, (5, 0.5 + 0.2 * len(topics)), around)
    panel.barh(range(len(topics)), topics["residual_variance"], color=BLUE)
    label_rows(panel, labels)
    panel.set_xlabel(phrases(results.language)["residual_axis"])
    panel.margins(y=0.01)
    return figure
