"""Series around planted curves, for tests and benchmarks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from market.arrays import Floats, Integers

WAVES = 64
LENGTHS = (0.05, 0.3)
"""The range of the curves' length scales, as shares of the span."""


@dataclass(frozen=True)
class PlantedSeries:
    frame: pd.DataFrame
    group: Integers
    curves: Floats
    """(T, K) draws of Gaussian processes with amplitude 1."""
    noise: Floats
    """Each group's standard deviation."""


def plant_series(
    n_series: int,
    n_times: int,
    n_groups: int,
    *,
    noise: float = 0.7,
    persistence: float = 0.0,
    missing: float = 0.25,
    seed: int = 0,
) -> PlantedSeries:
    """Groups differ fourfold in size and twofold in noise, which is AR(1) with `persistence`."""
    rng = np.random.default_rng(seed)
    frequencies = rng.normal(size=(n_groups, WAVES)) / rng.uniform(*LENGTHS, (n_groups, 1))
    phases = rng.uniform(0, 2 * np.pi, frequencies.shape)
    waves = np.cos(np.linspace(0, 1, n_times)[:, None, None] * frequencies + phases)
    curves = waves.sum(axis=-1) * np.sqrt(2 / WAVES)
    sizes = np.linspace(1, 4, n_groups)
    group = rng.choice(n_groups, n_series, p=sizes / sizes.sum())
    levels = noise * rng.uniform(2 / 3, 4 / 3, n_groups)
    shocks = rng.normal(size=(n_times, n_series))
    shocks[1:] *= np.sqrt(1 - persistence**2)
    values = curves[:, group] + levels[group] * lfilter([1], [1, -persistence], shocks, axis=0)
    values[rng.random(values.shape) < missing] = np.nan
    return PlantedSeries(pd.DataFrame(values), group, curves, levels)
