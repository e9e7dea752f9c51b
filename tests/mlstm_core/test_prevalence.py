from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse, special
from statsmodels.regression.linear_model import WLS

from market.significance import q_values
from mlstm_core.prevalence import StockShares, industry_effects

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
    return StockShares.of([(doc_topic, 0.05 * doc_topic**2)], tags.T.tocsr())


def test_the_planted_effect_is_found_against_the_average_industry(shares):
    effects = industry_effects(shares, INDUSTRY)
    assert effects.estimate[0, 0] > 0.08
    assert q_values(effects.p_value)[0, 0] < 0.01
    assert effects.adjusted_r2.argmax() == 0
    np.testing.assert_allclose(effects.estimate.sum(axis=0), 0, atol=1e-12)


def test_about_one_in_twenty_is_significant_with_shuffled_industries(shares):
    rng = np.random.default_rng(1)
    shuffled = [industry_effects(shares, rng.permutation(INDUSTRY)) for _ in range(20)]
    assert 0.03 < np.mean([effects.p_value < 0.05 for effects in shuffled]) < 0.07
    assert np.mean([(q_values(effects.p_value) < 0.05).any() for effects in shuffled]) <= 0.15


def test_uncertain_shares_widen_the_errors_as_drawing_them_would(shares):
    certain = replace(shares, share_variance=0 * shares.mean)
    added = industry_effects(shares, INDUSTRY).std_error ** 2
    added -= industry_effects(certain, INDUSTRY).std_error ** 2
    noise = np.random.default_rng(2).normal(size=(4000, 120)) * shares.share_variance[:, 0] ** 0.5
    weights = np.eye(6)[INDUSTRY] * shares.weights()[:, :1]
    means = noise @ weights / weights.sum(axis=0)
    drawn = (means - means.mean(axis=1, keepdims=True)).var(axis=0)
    np.testing.assert_allclose(added[:, 0], drawn, rtol=0.1)


def test_the_regression_agrees_with_statsmodels(shares):
    effects = industry_effects(replace(shares, share_variance=0 * shares.mean), INDUSTRY)
    for k, weights in enumerate(shares.weights().T):
        fit = WLS(shares.mean[:, k], np.eye(6)[INDUSTRY], weights).fit()
        test = fit.t_test(np.eye(6) - 1 / 6)
        np.testing.assert_allclose(effects.estimate[:, k], test.effect)
        np.testing.assert_allclose(effects.std_error[:, k], test.sd)
        assert effects.adjusted_r2[k] == pytest.approx(fit.rsquared_adj)
        assert (effects.p_value[:, k] >= test.pvalue * (1 - 1e-6)).all()


def test_blocks_of_articles_add_up_to_each_stocks_shares():
    rng = np.random.default_rng(0)
    doc_topic, tags = rng.dirichlet(np.ones(3), 40), rng.random((40, 4)) < 0.4
    blocks = [(part, part / 10) for part in np.array_split(doc_topic, 3)]
    shares = StockShares.of(blocks, sparse.csr_array(tags.astype(float)))
    own, count = [doc_topic[on] for on in tags.T], tags.sum(axis=0)[:, None]
    np.testing.assert_allclose(shares.mean, [rows.mean(axis=0) for rows in own])
    np.testing.assert_allclose(shares.share_variance, shares.mean / 10 / count)
    scatter = np.average([rows.var(axis=0, ddof=1) for rows in own], 0, count[:, 0] - 1)
    np.testing.assert_allclose(shares.sampling_variance, scatter / count)


def test_industries_of_one_stock_each_get_no_test(shares):
    effects = industry_effects(shares, np.roll(np.arange(120), -1))
    np.testing.assert_allclose(effects.estimate[1], shares.mean[0] - shares.mean.mean(axis=0))
    assert np.isnan(effects.p_value).all()
