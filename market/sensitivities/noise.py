"""The regression's noise: correlated from day to day, and larger on days with news.

A stock has too few days on any one topic to estimate this alone, so the pattern is shared by all
stocks: the covariance of days t and s is ν²_j d_t d_s ρ(t − s), where d² is linear in the day's
topic shares and averages 1 for each stock.
"""

import numpy as np
from scipy import ndimage

from market.arrays import Floats
from market.sensitivities.stock_days import StockDays

MAX_LAG = 20
QUIETEST_DAY = 0.5
"""No day's variance is put below this share of the average."""


def cross_covariance(data: StockDays, residuals: Floats) -> Floats:
    """(J, K, K) the covariance of each stock's Σ x̃ε, in units of ν²_j."""
    spread = _spread(data, residuals)
    correlation = _autocorrelation(residuals / np.where(data.used, spread, 1.0))
    window = np.r_[correlation[:0:-1], correlation]
    around = spread * ndimage.convolve1d(spread, window, axis=0, mode="constant")
    at_lag = np.r_[correlation, 0.0]

    n_stocks, n_topics = data.x_mean.shape
    covariance = np.empty((n_stocks, n_topics, n_topics))
    for stock, rows in enumerate(data.news.rows_by_stock()):
        day, x, mean = data.day[rows], data.news.shares[rows], data.x_mean[stock]
        scaled = x * spread[day, stock, None]
        lag = np.minimum(np.abs(day[:, None] - day), len(correlation))
        # x̃ is x less its mean on every day, so the product has terms for the days without news.
        with_mean = np.outer(around[day, stock] @ x - around[:, stock].sum() * mean / 2, mean)
        covariance[stock] = scaled.T @ at_lag[lag] @ scaled - with_mean - with_mean.T
    return covariance


def _spread(data: StockDays, residuals: Floats) -> Floats:
    """(T, J) d, zero where not used."""
    count = np.maximum(data.count, 1)
    squares = residuals**2
    variance = squares.sum(axis=0) / count
    squares /= np.where(variance > 0, variance, 1.0)

    cells, x = (data.day, data.news.stock), data.news.shares
    total, n = x.sum(axis=0), data.count.sum()
    centred_gram = x.T @ x - np.outer(total, total) / n
    slopes = np.linalg.lstsq(centred_gram, (squares[cells] - 1) @ x, rcond=None)[0]
    fitted = np.full(squares.shape, 1 - total @ slopes / n)
    fitted[cells] += x @ slopes
    fitted = np.maximum(fitted, QUIETEST_DAY) * data.used
    return np.asarray(np.sqrt(fitted / np.maximum(fitted.sum(axis=0) / count, QUIETEST_DAY)))


def _autocorrelation(noise: Floats) -> Floats:
    """ρ at lags 0 and up, cut where it first turns negative, which can only widen intervals."""
    lags = range(min(MAX_LAG, len(noise) - 1) + 1)
    sums = np.array([np.vdot(noise[lag:], noise[: len(noise) - lag]) for lag in lags])
    positive = sums[np.logical_and.accumulate(sums > 0)]
    return positive / sums[0] if positive.size else np.ones(1)
