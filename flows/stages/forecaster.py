"""Train the watch list's forecaster, once for all the nights on a refit."""

from functools import partial
from pathlib import Path

from flows.graph.market import RESPONSES
from flows.graph.nightly import FORECASTER
from flows.graph.text import ARTICLES, COVERAGE
from flows.stages.interface import Inputs, Outputs, Progress
from flows.stages.matrices import read_counts, read_shares
from market.calendar import TradingCalendar
from market.forecast.watch import Forecaster, train
from mlstm_core.storage import load_model, save_model

FORMAT_VERSION = 1
"""Only the code that wrote the file reads it, since a change of code brings a refit."""


def run(inputs: Inputs, progress: Progress, *, exchange: str) -> Outputs:
    forecaster = train(
        inputs.read(ARTICLES, ["date", "known_at", "tickers"]),
        read_counts(inputs),
        read_shares(inputs),
        inputs.read(RESPONSES),
        inputs.read(COVERAGE),
        TradingCalendar(exchange),
    )
    yield FORECASTER, partial(save_model, forecaster, format_version=FORMAT_VERSION)


def load_forecaster(path: Path) -> Forecaster:
    return load_model(Forecaster, path, FORMAT_VERSION)
