"""What the page knows of each topic."""

from typing import Any

import pandas as pd

from flows.graph.model import TOPIC_CORRELATIONS, TOPIC_WORDS, TYPICAL_ARTICLES
from flows.report.cloud import lay_out
from flows.report.finding import leading_stocks
from flows.stages.interface import Inputs

LISTED_WORDS = 15
LEAST_PROBABILITY = 0.0005  # Anything less would show as 0.0%.
TYPICAL_HEADLINES = 10
RELATED_TOPICS = 5
LEADING_STOCKS = 20


def topic_details(
    inputs: Inputs, sensitivities: pd.DataFrame, shares: pd.DataFrame
) -> list[dict[str, Any]]:
    """One entry for each topic, in the order of their numbers."""
    words = inputs.read(TOPIC_WORDS).sort_values("rank")
    typical = inputs.read(TYPICAL_ARTICLES).sort_values("rank")
    related = inputs.read(TOPIC_CORRELATIONS).query("topic_a != topic_b and correlation > 0")
    related = related.sort_values("correlation", ascending=False)
    leading = leading_stocks(sensitivities, LEADING_STOCKS)

    details = []
    for topic in shares.columns:
        own = words[words["topic"] == topic]
        listed = own[own["probability"] >= min(LEAST_PROBABILITY, own["probability"].max())]
        headlines = typical.loc[typical["topic"] == topic, ["date", "headline", "share"]]
        neighbours = related.loc[related["topic_a"] == topic, ["topic_b", "correlation"]]
        details.append(
            {
                "words": listed[["word", "probability"]].head(LISTED_WORDS),
                "frex": listed.nsmallest(LISTED_WORDS, "frex_rank")["word"].tolist(),
                "cloud": lay_out(own["word"].tolist(), own["probability"].tolist()),
                "typical": headlines.head(TYPICAL_HEADLINES),
                "related": neighbours.head(RELATED_TOPICS),
                "leading": leading.loc[leading["topic"] == topic, "ticker"].tolist(),
                "shares": shares[topic].round(4).tolist(),
            }
        )
    return details
