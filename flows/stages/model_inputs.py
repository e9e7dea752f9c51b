"""From the tables of articles, stocks and responses to the arrays that the model takes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from flows.config.model import ModelSettings
from flows.errors import UserError
from mlstm_core import MLSTM
from mlstm_core.arrays import Floats, Integers


def estimator(model: ModelSettings) -> MLSTM:
    return MLSTM(
        model.topics,
        model.seed,
        response_weight=model.response_weight,
        word_prior=model.word_prior,
        max_iterations=model.max_iterations,
        tolerance=model.tolerance,
    )


def check_topic_count(counts: sparse.csr_array, n_topics: int, key: str) -> None:
    if n_topics > min(counts.shape):
        raise UserError(
            f"{key} asks for {n_topics} topics, but the corpus has only {counts.shape[0]:,} "
            f"articles and {counts.shape[1]:,} words. Lower it, or bring more news."
        )


@dataclass(frozen=True)
class Axes:
    """What a model's words, groups and covariates stand for, in order."""

    word: pd.Index
    stock: pd.Index
    industry: pd.Index

    @classmethod
    def of(cls, vocabulary: pd.DataFrame, stocks: pd.DataFrame) -> "Axes":
        industries = sorted(stocks["industry"].dropna().unique())
        return cls(pd.Index(vocabulary["word"]), pd.Index(stocks["ticker"]), pd.Index(industries))

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> "Axes":
        axes = "word", "stock", "industry"
        return cls(*(pd.Index(table.loc[table["axis"] == axis, "label"]) for axis in axes))

    def table(self) -> pd.DataFrame:
        parts = [
            pd.DataFrame({"axis": axis, "label": labels}) for axis, labels in vars(self).items()
        ]
        return pd.concat(parts, ignore_index=True)

    def tags(self, articles: pd.DataFrame) -> sparse.csr_array:
        """Articles by stocks: 1 where the article's `tickers` hold the stock."""
        tickers = articles["tickers"].reset_index(drop=True).explode()
        stock = self.stock.get_indexer(tickers)
        cells = tickers.index[stock >= 0], stock[stock >= 0]
        shape = len(articles), len(self.stock)
        return sparse.csr_array((np.ones(len(cells[0])), cells), shape=shape)

    def covariates(self, articles: pd.DataFrame, stocks: pd.DataFrame) -> Floats:
        """Articles by industries: 1 where one of the article's stocks is in the industry."""
        industry = stocks.set_index("ticker")["industry"].reindex(self.stock)
        column = self.industry.get_indexer(industry)
        doc, stock = self.tags(articles).nonzero()
        known = column[stock] >= 0
        dummies = np.zeros((len(articles), len(self.industry)))
        dummies[doc[known], column[stock[known]]] = 1
        return dummies

    def responses(
        self, articles: pd.DataFrame, responses: pd.DataFrame, column: str = "response"
    ) -> tuple[Integers, Integers, Floats]:
        """(doc, group, value) for each article and stock whose `date` has a response."""
        doc, group = self.tags(articles).nonzero()
        days = pd.DataFrame({"ticker": self.stock[group], "date": articles["date"].to_numpy()[doc]})
        value = days.merge(responses[["ticker", "date", column]], how="left")[column].to_numpy(
            float
        )
        known = ~np.isnan(value)
        return doc[known], group[known], value[known]
