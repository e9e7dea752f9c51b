"""The articles, stocks and words that the model sees, and why the other articles were dropped."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from flows.config.text import CorpusSettings, UniverseSettings
from flows.graph.inputs import COMPANIES, NEWS, PRICES
from flows.graph.text import ARTICLES, COUNTS, COVERAGE, DROPPED, STOCKS, TOKENS, VOCABULARY
from flows.stages.interface import Inputs, Outputs, Progress
from flows.stages.matrices import count_blocks
from market.calendar import TradingCalendar
from preprocessing.corpus import (
    Bags,
    Universe,
    VocabularyFilter,
    drop_rewrites,
    drop_short,
    find_coverage,
    keep_dates,
    keep_stocks,
    require_articles,
    trading_days,
)
from preprocessing.corpus.selection import OUTSIDE_DATES

NEWS_FACTS = ["published_at", "has_time", "updated_at", "known_at", "headline"]
TOKEN_FACTS = [column for column in TOKENS.columns if column != "words"]


def run(
    inputs: Inputs,
    progress: Progress,
    *,
    exchange: str,
    corpus: CorpusSettings,
    universe: UniverseSettings,
) -> Outputs:
    calendar = TradingCalendar(exchange)
    articles = inputs.read(TOKENS, TOKEN_FACTS).join(inputs.read(NEWS, NEWS_FACTS))
    articles = date_articles(articles, calendar, corpus)
    priced = inputs.arrow(PRICES, ["ticker"])["ticker"].unique().to_pylist()
    stocks = Universe(universe.top, universe.tickers).choose(articles, priced)
    articles = select_articles(articles, stocks, corpus)

    candidates = articles["reason"].isna().to_numpy()
    bags = Bags.of(_word_blocks(inputs, candidates, progress), corpus.max_words)
    vocabulary = vocabulary_filter(corpus).choose(bags, articles.loc[candidates, "tickers"])
    articles = drop_short(articles, bags.lengths(vocabulary["word"]), corpus.min_words)
    require_articles(articles)

    yield from article_tables(articles, inputs.read(COMPANIES), calendar, corpus)
    yield VOCABULARY, vocabulary
    kept = np.flatnonzero(articles["reason"].isna().to_numpy()[candidates])
    for counts in bags.blocks_of(vocabulary["word"], kept):
        yield from ((COUNTS, block) for block in count_blocks(counts))


def article_tables(
    articles: pd.DataFrame,
    companies: pd.DataFrame,
    calendar: TradingCalendar,
    corpus: CorpusSettings,
) -> Outputs:
    """The tables that follow from all the articles and their reasons."""
    kept = articles["reason"].isna()
    yield ARTICLES, articles[kept]
    yield DROPPED, articles[~kept]
    yield STOCKS, _stocks(articles[kept], companies)
    in_range = articles[articles["reason"] != OUTSIDE_DATES]
    yield COVERAGE, find_coverage(in_range, calendar, gaps=corpus.gaps, detect=corpus.find_gaps)


def date_articles(
    articles: pd.DataFrame, calendar: TradingCalendar, corpus: CorpusSettings
) -> pd.DataFrame:
    """Drop what lies outside the dates, and give the rest their trading day as `date`."""
    articles = keep_dates(articles, calendar, corpus.start, corpus.end)
    in_range = articles[articles["reason"] != OUTSIDE_DATES]
    return articles.assign(date=trading_days(in_range, calendar, corpus.align_by))


def select_articles(
    articles: pd.DataFrame, stocks: list[str], corpus: CorpusSettings
) -> pd.DataFrame:
    """Drop what is not on these stocks, and the rewrites."""
    articles = keep_stocks(articles, stocks)
    return drop_rewrites(articles) if corpus.drop_rewrites else articles.assign(rewrite_of=None)


def vocabulary_filter(corpus: CorpusSettings) -> VocabularyFilter:
    return VocabularyFilter(
        min_count=corpus.min_count,
        min_articles=corpus.min_articles,
        drop_commonest=corpus.drop_commonest,
        max_stock_share=corpus.max_stock_share,
        max_size=corpus.max_vocabulary,
    )


def _word_blocks(
    inputs: Inputs, wanted: NDArray[np.bool_], progress: Progress
) -> Iterator[pa.ChunkedArray]:
    done = 0
    for block in inputs.arrow_blocks(TOKENS, ["words"]):
        yield block["words"].filter(wanted[done : done + len(block)])
        done += len(block)
        progress("counting words", done, len(wanted))


def _stocks(articles: pd.DataFrame, companies: pd.DataFrame) -> pd.DataFrame:
    counts = articles["tickers"].explode().astype("str").value_counts().sort_index()
    stocks = counts.rename_axis("ticker").reset_index(name="n_articles")
    return stocks.merge(companies, on="ticker", how="left")
