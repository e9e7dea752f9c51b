"""Figures of the topics themselves."""

import numpy as np
from matplotlib.figure import Figure

from flows.export.layout import BLUE, panel_grid, topic_labels
from flows.report import cloud
from flows.report.language import phrases
from flows.results import Results

POINTS_AN_INCH = 72


def word_clouds(results: Results) -> Figure:
    words = results["topic_words"].sort_values("rank")
    width = 2.8
    figure, panels = panel_grid(len(results.topics), 4, (width, 1.9))
    points = 0.93 * width * POINTS_AN_INCH / cloud.WIDTH
    for panel, (topic, label) in zip(
        panels, topic_labels(results).sort_index().items(), strict=True
    ):
        own = words[words["topic"] == topic]
        placed = cloud.lay_out(own["word"].tolist(), own["probability"].tolist())
        for rank, (word, x, y, size) in enumerate(placed):
            colour = BLUE if rank < 3 else "#3e4c59"
            panel.text(
                x, -y, word, size=size * points, color=colour, ha="center", va="center"
            ).set_in_layout(False)
        panel.set(xlim=(-cloud.WIDTH / 2, cloud.WIDTH / 2), title=label)
        panel.set(ylim=(-cloud.HEIGHT / 2, cloud.HEIGHT / 2))
        panel.set(xticks=[], yticks=[])
        panel.spines[:].set(visible=True, color="#d5dbe1")
    return figure


def topic_correlations(results: Results) -> Figure:
    labels = topic_labels(results).sort_index()
    pairs = results["topic_correlations"]
    matrix = np.full((len(labels), len(labels)), np.nan)
    matrix[pairs["topic_a"], pairs["topic_b"]] = pairs["correlation"]
    matrix[pairs["topic_b"], pairs["topic_a"]] = pairs["correlation"]
    np.fill_diagonal(matrix, np.nan)
    limit = np.nanmax(np.abs(matrix), initial=0.3)
    side = 3 + 0.16 * len(labels)
    figure, (panel,) = panel_grid(1, 1, (side + 3, side))
    image = panel.imshow(matrix, cmap="RdBu_r", vmin=-limit, vmax=limit)
    panel.set_yticks(labels.index, labels)
    panel.set_xticks(labels.index, labels.index, size=6)
    say = phrases(results.language)
    panel.set_xlabel(say["topic"])
    figure.colorbar(image, label=say["correlation"], shrink=0.6)
    return figure


def residual_variances(results: Results) -> Figure:
    topics = results.topics.sort_values("residual_variance")
    figure, (panel,) = panel_grid(1, 1, (7, 1 + 0.2 * len(topics)))
    panel.barh(topic_labels(results)[topics["topic"]], topics["residual_variance"], color=BLUE)
    panel.set_xlabel(phrases(results.language)["residual_axis"])
    panel.margins(y=0.01)
    return figure
