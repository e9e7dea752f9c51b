"""The corpus and topic tables of an updated refit, in place of those stages' own outputs."""

import numpy as np
import pandas as pd
from scipy import sparse

from flows.config.root import Config
from flows.graph.inputs import COMPANIES, NEWS
from flows.graph.model import ARTICLE_TOPICS, FIT_TRACE, MODEL, MODEL_AXES, TOPICS
from flows.graph.text import ARTICLES, DROPPED, VOCABULARY
from flows.nightly.update import Update
from flows.stages import topic_tables
from flows.stages.corpus import NEWS_FACTS, corpus_tables, date_articles
from flows.stages.interface import Inputs, Outputs
from flows.stages.matrices import read_counts
from market.calendar import TradingCalendar
from mlstm_core import diagnostics

_VERDICT = ["article_id", "reason", "rewrite_of", "tickers", "n_tokens"]


class UpdatedTables:
    """The refit's articles that are still in the news, and the new ones.

    The refit's keep the topic shares that they had, so a night need not revisit history.
    """

    def __init__(self, refit: Inputs, update: Update, current: Inputs, config: Config) -> None:
        self._refit, self._update, self._current, self._config = refit, update, current, config
        self._calendar = TradingCalendar(config.exchange)
        is_new = update.articles["is_new"].to_numpy()
        new_counts = update.counts[np.flatnonzero(is_new)]
        old_kept = refit.read(ARTICLES, ["article_id", "tickers", "n_tokens"])
        # Rows line up with the counts, and a revised article's later verdict replaces its first.
        verdicts = pd.concat([old_kept, update.articles.loc[is_new, _VERDICT]], ignore_index=True)
        verdicts = pd.concat([refit.read(DROPPED), verdicts.assign(row=verdicts.index)])
        news = current.read(NEWS, ["article_id", *NEWS_FACTS])
        articles = news.merge(verdicts.drop_duplicates("article_id", keep="last"), how="left")
        self._articles = date_articles(articles, self._calendar, config.corpus)

        self._kept = self._articles[self._articles["reason"].isna()]
        rows = self._kept["row"].to_numpy(np.intp)
        self._counts = sparse.vstack([read_counts(refit), new_counts], format="csr")[rows]
        old_shares = refit.read(ARTICLE_TOPICS).drop(columns="article_id").to_numpy()
        new_shares = update.fit.transform(new_counts) if is_new.any() else old_shares[:0]
        self._shares = np.vstack([old_shares, new_shares])[rows]

    def corpus(self) -> Outputs:
        present = self._counts.astype(bool)
        vocabulary = self._refit.read(VOCABULARY).assign(
            count=self._counts.sum(axis=0), n_articles=present.sum(axis=0)
        )
        companies = self._current.read(COMPANIES)
        return corpus_tables(
            self._articles, self._counts, vocabulary, companies, self._calendar, self._config.corpus
        )

    def topics(self) -> Outputs:
        fit, axes = self._update.fit, self._update.axes
        change = self._refit.read(TOPICS)["change"].to_numpy()
        coherence = diagnostics.coherence(fit.topic_word, self._counts)
        yield MODEL, fit.without_documents().save
        yield MODEL_AXES, axes.table()
        yield FIT_TRACE, self._refit.read(FIT_TRACE)
        yield from topic_tables.all_tables(
            fit, axes, self._kept, [self._shares], coherence, change, self._config.model
        )
