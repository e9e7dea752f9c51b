"""Each closed-form update against a slow, obvious version of it."""

import numpy as np
import pytest
from scipy import special, stats

from market.clusters.curves import NOISE_SCALE, NOISE_SHAPE, Moments, Smoother
from market.clusters.mixed import assign_points
from market.clusters.mixture import Mixture
from market.clusters.observations import Observations
from market.clusters.simulation import plant_series
from market.clusters.sticks import Sticks


def mixture_of(planted, group):
    data = Observations.of(planted.frame.to_numpy().T)
    smoother = Smoother(np.arange(float(len(planted.frame))))
    membership = np.eye(group.max() + 1)[group]
    return data, smoother, Mixture.fitted(data, smoother, membership, [None] * (group.max() + 1))


def test_a_curve_equals_the_exact_gaussian_process_over_single_points():
    rng = np.random.default_rng(0)
    times = np.sort(rng.uniform(0, 50, 40))
    at = rng.integers(0, 40, 90)
    values = np.sin(times[at] / 4) + rng.normal(0, 0.3, 90)
    smoother = Smoother(times)
    curve = smoother.fit(Moments(*(np.bincount(at, values**power, 40) for power in range(3))))

    gaps = np.subtract.outer(times, times) / smoother.lengths[curve.rung]
    kernel = curve.ratio * np.exp(-(gaps**2) / 2)
    covariance = kernel[np.ix_(at, at)] + np.eye(90)
    gain = np.linalg.solve(covariance, kernel[at]).T
    marginal = stats.multivariate_t(
        shape=covariance * NOISE_SCALE / NOISE_SHAPE, df=2 * NOISE_SHAPE
    )
    assert curve.mean == pytest.approx(gain @ values, abs=1e-3)
    assert curve.spread == pytest.approx(np.diag(kernel - gain @ kernel[at]), rel=0.01)
    assert curve.evidence == pytest.approx(marginal.logpdf(values), abs=0.01)


def test_the_expected_log_density_agrees_with_draws_from_the_posterior():
    planted = plant_series(2, 12, 1)
    [curve] = mixture_of(planted, planted.group)[2].curves
    rng = np.random.default_rng(0)
    noise = np.sqrt(curve.scale / rng.gamma(curve.shape, size=200_000))
    level = rng.normal(curve.mean[3], noise * np.sqrt(curve.spread[3]))
    value = curve.mean[3] + 0.7
    expected = stats.norm.logpdf(value, level, noise).mean()
    assert curve.log_density()[:, 3] @ [1, value, value**2] == pytest.approx(expected, abs=0.01)


def test_stick_weights_agree_with_broken_sticks():
    sticks = Sticks.given(np.array([7.0, 2.5, 0.5]))
    breaks = np.random.default_rng(0).beta(sticks.taken, sticks.left, (200_000, 3))
    weights = breaks * np.c_[np.ones(len(breaks)), (1 - breaks[:, :-1]).cumprod(axis=1)]
    assert sticks.log_weights() == pytest.approx(np.log(weights).mean(axis=0), abs=0.01)
    assert sticks.weights() == pytest.approx(weights.mean(axis=0) / weights.mean(0).sum(), abs=0.01)


def test_a_sweep_never_lowers_the_bound():
    planted = plant_series(80, 30, 3, noise=2)
    data, smoother, mixture = mixture_of(planted, np.arange(80) % 3)
    bounds = [mixture.bound]
    for _ in range(8):
        mixture = mixture.swept(data, smoother)
        bounds.append(mixture.bound)
    assert (np.diff(bounds) > -1e-6).all()
    assert bounds[-1] > bounds[0] + 10


def test_points_are_assigned_as_a_loop_over_them_would(monkeypatch):
    monkeypatch.setattr("market.clusters.mixed.BLOCK_CELLS", 100)
    planted = plant_series(9, 10, 2, seed=1)
    data, _, mixture = mixture_of(planted, np.arange(9) % 2)
    log_weights = np.log(np.random.default_rng(0).dirichlet([1, 1], 9))
    counts, totals = np.zeros((9, 2)), np.zeros((2, 10))
    for (time, series), value in planted.frame.stack().dropna().items():
        density = [curve.log_density()[:, time] @ [1, value, value**2] for curve in mixture.curves]
        shares = special.softmax(density + log_weights[series])
        counts[series] += shares
        totals[:, time] += shares * value
    found, moments = assign_points(data, mixture.curves, log_weights)
    assert found == pytest.approx(counts, abs=1e-5)
    assert np.array([each.total for each in moments]) == pytest.approx(totals, abs=1e-5)


@pytest.mark.parametrize("persistence", [0, 0.5, 0.8])
def test_a_point_is_worth_what_theory_gives_for_autoregressive_noise(persistence):
    planted = plant_series(100, 400, 2, persistence=persistence, missing=0)
    worth = Observations.of(planted.frame.to_numpy().T).discounted(planted.group).worth
    assert worth == pytest.approx((1 - persistence) / (1 + persistence), rel=0.15)
