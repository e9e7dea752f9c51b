"""The stock-days to forecast, and the articles behind each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from market.arrays import Flags, require_columns


@dataclass(frozen=True)
class Rows:
    """N stock-days with news from D articles, in order of date and ticker."""

    ticker: pd.Index
    date: pd.DatetimeIndex
    fresh: sparse.csr_array
    """(N, D) 1 for each article that no earlier session could trade on."""
    traded: sparse.csr_array
    """(N, D) 1 for each of the other articles."""

    @classmethod
    def of(cls, articles: pd.DataFrame, day: pd.Series) -> "Rows":
        """Group articles by their `tickers` and the `day` that each one helps to forecast."""
        require_columns(articles, "articles", ["date", "tickers"])
        tags = articles["tickers"].reset_index(drop=True).explode().dropna()
        article = tags.index.to_numpy(np.intp)
        stock, tickers = pd.factorize(tags.astype("str"), sort=True)
        place, dates = pd.factorize(day.iloc[article], sort=True)
        cells, row = np.unique(place * len(tickers) + stock, return_inverse=True)
        is_traded = (articles["date"].to_numpy() < day.to_numpy())[article]

        def tagged(chosen: Flags) -> sparse.csr_array:
            entries = np.ones(chosen.sum()), (row[chosen], article[chosen])
            return sparse.csr_array(entries, shape=(len(cells), len(articles)))

        place, stock = np.divmod(cells, max(len(tickers), 1))
        return cls(
            tickers[stock], pd.DatetimeIndex(dates[place]), tagged(~is_traded), tagged(is_traded)
        )

    def __len__(self) -> int:
        return len(self.date)

    def select(self, chosen: Flags) -> "Rows":
        return Rows(self.ticker[chosen], self.date[chosen], self.fresh[chosen], self.traded[chosen])
