"""Every article as it first stood, from which the corpus of any past day can be rebuilt."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from flows.config.text import CorpusSettings, TextSettings, UniverseSettings
from flows.forecasting.first_versions import first_news, first_tokens
from flows.stages.corpus import (
    NEWS_FACTS,
    TOKEN_FACTS,
    date_articles,
    select_articles,
    vocabulary_filter,
)
from flows.stages.interface import Inputs, Progress
from market.calendar import TradingCalendar
from market.forecast.folds import Fold
from preprocessing.corpus import Bags, Universe, find_coverage, keep_stocks
from preprocessing.corpus.alignment import local_dates
from preprocessing.corpus.selection import OUTSIDE_DATES
from preprocessing.text.lists import as_lists, encode


@dataclass(frozen=True)
class Sample:
    """Articles, and their counts of one vocabulary's words."""

    articles: pd.DataFrame
    counts: sparse.csr_array


@dataclass(frozen=True)
class FoldCorpus:
    """What a refit at a fold's cut-off would have had, and the news that it then met."""

    vocabulary: pd.DataFrame
    coverage: pd.DataFrame
    past: Sample
    later: Sample


@dataclass(frozen=True)
class Archive:
    calendar: TradingCalendar
    corpus: CorpusSettings
    first_priced: pd.Series
    """The first day on which each stock has a response."""
    news: pd.DataFrame
    """The times of all articles, on any stock."""
    articles: pd.DataFrame
    """Those that may be on a stock with prices, with their tickers and exclusions."""
    bags: Bags

    @classmethod
    def read(
        cls,
        inputs: Inputs,
        responses: pd.DataFrame,
        dictionary_day: pd.Timestamp,
        calendar: TradingCalendar,
        language: str,
        text: TextSettings,
        corpus: CorpusSettings,
        progress: Progress,
    ) -> "Archive":
        """The words are split by the dictionary of the keywords that `dictionary_day` knew."""
        columns = [*NEWS_FACTS, "tickers", "keywords"]
        news = pd.concat(first_news(inputs, columns), ignore_index=True)
        news["known_on"] = local_dates(news["known_at"], calendar)
        _, _, keywords = encode(as_lists(news.loc[news["known_on"] <= dictionary_day, "keywords"]))

        news = date_articles(news.assign(reason=None), calendar, corpus)
        first_priced = responses.groupby("ticker")["date"].min()
        untagged = news["tickers"].map(len) == 0
        wanted = keep_stocks(news, first_priced.index)["reason"].isna() | untagged
        wanted_ids = news.loc[wanted & (news["reason"] != OUTSIDE_DATES), "article_id"]
        facts: list[pd.DataFrame] = []

        def word_blocks() -> Iterator[pa.Array]:
            for tokens in first_tokens(inputs, wanted_ids, keywords, language, text):
                facts.append(tokens[TOKEN_FACTS])
                progress("tokenising", sum(map(len, facts)), len(wanted_ids))
                yield tokens["words"]

        bags = Bags.of(word_blocks(), corpus.max_words)
        news = news[news["reason"] != OUTSIDE_DATES].drop(columns=["tickers", "keywords", "reason"])
        articles = pd.concat(facts).merge(news, on="article_id")
        return cls(calendar, corpus, first_priced, news, articles, bags)

    def corpus_of(self, fold: Fold, universe: UniverseSettings) -> FoldCorpus:
        """The universe, vocabulary and coverage come from what the fold's cut-off knew."""
        stocks = self._stocks(fold.cut_off, universe)
        known = self.articles[self.articles["known_on"] <= fold.end]
        known = select_articles(known, stocks, self.corpus)
        kept = known[known["reason"].isna()].sort_values(["published_at", "article_id"])
        past = kept[kept["known_on"] <= fold.cut_off]
        words = vocabulary_filter(self.corpus).choose(self.bags.take(past.index), past["tickers"])
        coverage = find_coverage(
            self.news[self.news["known_on"] <= fold.cut_off],
            self.calendar,
            gaps=self.corpus.gaps,
            detect=self.corpus.find_gaps,
        )
        later = kept.drop(past.index)
        return FoldCorpus(words, coverage, self._sample(past, words), self._sample(later, words))

    def _stocks(self, day: pd.Timestamp, universe: UniverseSettings) -> list[str]:
        """Without a limit on their number, stocks that have had no news yet count too."""
        priced = self.first_priced.index[self.first_priced <= day]
        allowed = priced.intersection(universe.tickers or priced)
        if universe.top is None:
            return list(allowed)
        known = self.articles[self.articles["known_on"] <= day]
        return Universe(universe.top).choose(known, allowed)

    def _sample(self, articles: pd.DataFrame, vocabulary: pd.DataFrame) -> Sample:
        counts = self.bags.take(articles.index).counts_of(vocabulary["word"])
        long_enough = np.asarray(counts.sum(axis=1) >= self.corpus.min_words)
        return Sample(articles[long_enough].reset_index(drop=True), counts[long_enough])
