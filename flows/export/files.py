"""Writes every figure and the workbook into a folder."""

from pathlib import Path

import matplotlib.style
import matplotlib_fontja

from flows.export import price_figures, topic_figures, trading_figures
from flows.export.workbook import write_workbook
from flows.report.language import phrases
from flows.results import Results

FIGURES = (
    topic_figures.word_clouds,
    topic_figures.topic_correlations,
    topic_figures.residual_variances,
    trading_figures.pooled_sensitivities,
    trading_figures.stock_sensitivities,
    price_figures.pooled_impulse_responses,
    price_figures.stock_total_responses,
    price_figures.stock_excess_drifts,
)
FORMATS = ("png", "pdf")
STYLE = {
    "font.size": 8,
    "axes.titlesize": 9,
    "figure.labelsize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,  # Embedded as TrueType, so the text can be searched and copied.
    "text.parse_math": False,  # Two dollar signs in a name are not mathematics.
}


def export_results(results: Results, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    with matplotlib.style.context(["default", STYLE]):
        matplotlib_fontja.japanize()
        for draw in FIGURES:
            figure = draw(results)
            if results.settings.simulated:
                figure.text(0.005, 0.005, phrases(results.language)["simulated"], color="#8a6500")
            for suffix in FORMATS:
                written.append(folder / f"{draw.__name__}.{suffix}")
                figure.savefig(written[-1])
                figure.set_layout_engine("none")  # The layout is slow, and now known.
    written.append(folder / "tables.xlsx")
    write_workbook(results, written[-1])
    return written
