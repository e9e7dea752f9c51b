"""Topics and stocks as the user wants them named and ordered."""

from collections.abc import Mapping, Sequence

import pandas as pd

from flows.errors import UserError
from flows.progress import log
from preprocessing.tickers import canonical_ticker


def named_topics(topics: pd.DataFrame, names: Mapping[int, str]) -> pd.DataFrame:
    """The topics with a `name`: the user's, or else the automatic label."""
    if unknown := sorted(set(names) - set(topics["topic"])):
        raise UserError(
            f"report.topic_names names topic {unknown[0]}, but the topics are numbered 0 to "
            f"{len(topics) - 1}. `mlstm topics` lists them."
        )
    given = [names.get(topic, label) for topic, label in topics[["topic", "label"]].to_numpy()]
    return topics.assign(name=given)


def ordered_stocks(stocks: pd.DataFrame, first: Sequence[str]) -> pd.DataFrame:
    """The stocks that the user chose, then the others from the most covered down."""
    wanted = {canonical_ticker(ticker) for ticker in first}
    # No error: a stock may leave the universe between two nightly runs.
    if absent := sorted(wanted - set(stocks["ticker"])):
        log.warning("report.stocks names stocks that are not in this run: %s", ", ".join(absent))
    return stocks.assign(chosen=stocks["ticker"].isin(wanted)).sort_values(
        ["chosen", "n_articles", "ticker"], ascending=[False, False, True], ignore_index=True
    )
