import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from statsmodels.regression.quantile_regression import QuantReg

from market.forecast.intervals import quantile_regression
from market.forecast.ridge import CONTROL_PENALTY, Ridge, ridge_path, split_days
from market.forecast.stock_slopes import StockSlopes


def with_constant(rng, rows, columns):
    return np.column_stack([np.ones(rows), rng.normal(size=(rows, columns))])


@pytest.mark.parametrize("width", [0, 1, 7, 300])
def test_the_ridge_path_solves_the_normal_equations(width):
    rng = np.random.default_rng(width)
    controls, y = with_constant(rng, 200, 2), rng.normal(size=200)
    features = sparse.csr_array(rng.random((200, width)) * (rng.random((200, width)) < 0.05))
    penalties = np.array([1.0, 30.0])
    found = np.vstack(ridge_path(controls, features, y, penalties))

    design = np.hstack([controls, features.toarray()])
    for column, penalty in zip(found.T, penalties, strict=True):
        gram = design.T @ design + np.diag([CONTROL_PENALTY] * 3 + [penalty] * width)
        np.testing.assert_allclose(column, np.linalg.solve(gram, y @ design), atol=1e-6)


def test_repeated_and_empty_features_are_harmless():
    rng = np.random.default_rng(0)
    controls, x = with_constant(rng, 100, 1), rng.normal(size=100)
    features = np.column_stack([x, x, np.zeros(100)])
    _, coefs = ridge_path(controls, features, 2 * x, np.array([0.3]))
    np.testing.assert_allclose(coefs[:, 0], [1, 1, 0], atol=0.01)


def test_the_penalty_keeps_signal_and_drops_noise():
    rng = np.random.default_rng(1)
    controls, features = with_constant(rng, 1000, 1), rng.normal(size=(1000, 100)) / 10
    split, noise = np.arange(1000) % 4, rng.normal(size=1000)
    assert Ridge.fit(controls, features, noise, split).penalty > 100
    fit = Ridge.fit(controls, features, noise + features @ rng.normal(size=100), split)
    assert 0.3 < fit.penalty < 4, "the best is 1: the noise's variance over a coefficient's"


def test_a_day_lies_in_one_split():
    date = pd.bdate_range("2024-01-01", periods=43).repeat(3)
    splits = pd.Series(split_days(date))
    assert (splits.groupby(date).nunique() == 1).all()
    assert splits.value_counts().between(24, 40).all()


def test_stocks_get_slopes_only_where_they_differ():
    rng = np.random.default_rng(2)
    stock, features = rng.integers(0, 20, 6000), rng.normal(size=(6000, 10))
    planted = rng.normal(0, 0.5, 20)
    residual = planted[stock] * features[:, 3] + rng.normal(size=6000)
    fit = StockSlopes.fit(pd.Index(stock), features, residual)
    slopes = fit.slopes[pd.Index(fit.tickers).get_indexer(range(20))]
    np.testing.assert_allclose(slopes[:, 4], planted, atol=0.2)
    assert np.abs(np.delete(slopes, 4, axis=1)).mean() < 0.01
    assert fit.predict(pd.Index([99]), features[:1]) == 0


@pytest.mark.parametrize("level", [0.025, 0.975])
def test_quantile_regression_agrees_with_statsmodels(level):
    rng = np.random.default_rng(3)
    features = np.column_stack([np.ones(5000), rng.uniform(0, 2, 5000)])
    y = (1 + features[:, 1]) * (rng.exponential(size=5000) - 1)
    expected = QuantReg(y, features).fit(level).params
    np.testing.assert_allclose(quantile_regression(features, y, level, 0), expected, rtol=0.05)
