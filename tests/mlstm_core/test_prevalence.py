from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse, special

from mlstm_core.prevalence import StockShares, industry_effects, t_values

INDUSTRY = np.arange(120) % 6


@pytest.fixture(scope="module")
def shares():
    """Stocks with habits of their own and very unequal coverage. Industry 0 favours topic 0."""
    rng = np.random.default_rng(0)
    stock = np.repeat(np.arange(120), rng.geometric(0.03, 120))
    habits = rng.normal(0, 0.6, (120, 10))
    habits[INDUSTRY == 0, 0] += 1.2
    doc_topic = special.softmax(habits[stock] + rng.normal(size=(len(stock), 10)), axis=1)
    tags = sparse.csr_array((np.ones(len(stock)), (stock, np.arange(len(stock)))))
    return StockShares.of(doc_topic, 0.05 * doc_topic**2, tags)


def test_the_planted_effect_is_found_against_the_average_industry(shares):
    effects = industry_effects(shares, INDUSTRY)
    assert effects.estimate[0, 0] > 0.08
    assert effects.q_value[0, 0] < 0.01
    assert effects.adjusted_r2.argmax() == 0
    np.testing.assert_allclose(effects.estimate.sum(axis=0), 0, atol=1e-12)


def test_about_one_in_twenty_is_significant_with_shuffled_industries(shares):
    rng = np.random.default_rng(1)
    shuffled = [industry_effects(shares, rng.permutation(INDUSTRY)) for _ in range(20)]
    assert 0.03 < np.mean([effects.p_value < 0.05 for effects in shuffled]) < 0.07
    assert np.mean([(effects.q_value < 0.05).any() for effects in shuffled]) <= 0.15


def test_uncertain_shares_widen_the_errors_as_drawing_them_would(shares):
    certain = replace(shares, share_variance=0 * shares.mean)
    added = industry_effects(shares, INDUSTRY).std_error ** 2
    added -= industry_effects(certain, INDUSTRY).std_error ** 2
    noise = np.random.default_rng(2).normal(size=(4000, 120)) * shares.share_variance[:, 0] ** 0.5
    weights = np.eye(6)[INDUSTRY] * shares.weights()[:, :1]
    means = noise @ weights / weights.sum(axis=0)
    drawn = (means - means.mean(axis=1, keepdims=True)).var(axis=0)
    np.testing.assert_allclose(added[:, 0], drawn, rtol=0.1)


def test_the_shuffles_use_the_same_statistic_as_statsmodels(shares):
    effects = industry_effects(shares, INDUSTRY)
    np.testing.assert_allclose(
        next(t_values(shares, [INDUSTRY])), effects.estimate / effects.std_error
    )


def test_industries_of_one_stock_each_get_no_test(shares):
    effects = industry_effects(shares, np.arange(120))
    assert np.isfinite(effects.estimate).all()
    assert np.isnan(effects.p_value).all()
