"""The stock-day regression's data, and each stock's sums of products with its mean removed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from market.arrays import Flags, Floats, Integers, summing
from market.news_days import NewsDays


@dataclass(frozen=True)
class StockDays:
    """y on T covered days for J stocks, and x, which is zero outside the E days of `news`."""

    news: NewsDays
    day: Integers
    """(E,) the row of each news day."""
    used: Flags
    """(T, J)."""
    y: Floats
    """(T, J) less the stock's mean, and zero where not used."""
    x_mean: Floats
    """(J, K)."""

    @classmethod
    def of(cls, news: NewsDays, panel: pd.DataFrame) -> "StockDays":
        """From a response laid out as covered days by `news.tickers`."""
        news = news.on(panel)
        used = panel.notna().to_numpy()
        totals = summing(news.stock, len(news.tickers)) @ news.shares
        return cls(
            news=news,
            day=panel.index.get_indexer(news.date),
            used=used,
            y=(panel - panel.mean()).fillna(0.0).to_numpy(),
            x_mean=totals / np.maximum(used.sum(axis=0), 1)[:, None],
        )

    @property
    def count(self) -> Integers:
        """(J,) days used."""
        return np.asarray(self.used.sum(axis=0))

    def gram(self) -> Floats:
        """(J, K, K) Σ x̃x̃ᵀ."""
        gram = -self.count[:, None, None] * self.x_mean[:, :, None] * self.x_mean[:, None, :]
        for stock, rows in enumerate(self.news.rows_by_stock()):
            gram[stock] += self.news.shares[rows].T @ self.news.shares[rows]
        return np.asarray(gram)

    def cross(self) -> Floats:
        """(J, K) Σ x̃y."""
        by_stock = summing(self.news.stock, len(self.x_mean))
        return np.asarray(by_stock @ (self.news.shares * self.y[self.day, self.news.stock, None]))

    def residuals(self, slopes: Floats) -> Floats:
        """(T, J) what the slopes leave of y. They are (J, K), or (K,) if all stocks share them."""
        slopes = np.broadcast_to(slopes, self.x_mean.shape)
        residuals = self.y + self.used * np.vecdot(self.x_mean, slopes)
        residuals[self.day, self.news.stock] -= np.vecdot(self.news.shares, slopes[self.news.stock])
        return np.asarray(residuals)
