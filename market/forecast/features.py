"""From what is known of each stock-day to the numbers that a forecast is made from."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from market.arrays import Flags, Floats, Integers
from market.forecast.rows import Rows
from market.forecast.volume import volume_features

MODIFIERS = ["last_damped", "deviation", "peak", "peak_a_quarter_back", "crowd", "has_fresh"]
"""The controls that may make the same news move trading more, or less."""
SPREADS = [*MODIFIERS, "month_mean", "month_deviation"]
"""The controls that may tell how far off a forecast can be."""
SATURATION = 2.0
"""A topic's summed share x counts as 1 − exp(−2x): a second article on it adds little."""


@dataclass(frozen=True)
class Evidence:
    """What is known before N stock-days. A method does without words or topics by having none."""

    rows: Rows
    history: Floats
    """(N, days) recent abnormal trading, latest first."""
    counts: sparse.csr_array
    """(D, V) the articles' words."""
    shares: Floats
    """(D, K) the articles' topics."""

    def select(self, chosen: Flags | Integers) -> "Evidence":
        return replace(self, rows=self.rows.select(chosen), history=self.history[chosen])

    def without_last_day(self) -> "Evidence":
        return replace(self, history=self.history[:, 1:])


@dataclass(frozen=True)
class Features:
    controls: Floats
    """(N, C) a constant, recent volume, and the articles' number and timing."""
    modifiers: Floats
    spreads: Floats
    has_fresh: Floats
    topics: Floats
    """(N, 2K) summed shares, of fresh articles and then of traded ones."""
    text: sparse.csr_array
    """(N, 2K + 2V) saturated topics, and tf-idf."""


@dataclass(frozen=True)
class Encoder:
    """Holds the little that features learn from the training rows."""

    centre: Floats
    idf: Floats

    @classmethod
    def fit(cls, evidence: Evidence) -> "Encoder":
        used = evidence.counts[evidence.rows.tagged.sum(axis=0) > 0]
        idf = 1 + np.log((1 + used.shape[0]) / (1 + used.count_nonzero(axis=0)))
        return cls(_controls(evidence).mean().to_numpy(), idf)

    def encode(self, evidence: Evidence) -> Features:
        controls = _controls(evidence)
        kinds = evidence.rows.fresh, evidence.rows.traded
        topics = np.hstack([kind @ evidence.shares for kind in kinds])
        saturated = sparse.csr_array(-np.expm1(-SATURATION * topics))
        words = [self._tf_idf(kind @ evidence.counts) for kind in kinds]
        return Features(
            controls=centred(controls, self.centre),
            modifiers=self._centred(controls, MODIFIERS),
            spreads=self._centred(controls, SPREADS),
            has_fresh=controls["has_fresh"].to_numpy(np.float64),
            topics=topics,
            text=sparse.hstack([saturated, *words], format="csr"),
        )

    def _centred(self, controls: pd.DataFrame, names: list[str]) -> Floats:
        return centred(controls[names], self.centre[controls.columns.get_indexer(names)])

    def _tf_idf(self, counts: sparse.csr_array) -> sparse.csr_array:
        weights = (1 + np.log(counts.data)) * self.idf[counts.indices]
        row = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        weights /= np.sqrt(np.bincount(row, weights**2))[row]
        return sparse.csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)


def centred(features: pd.DataFrame, centre: Floats) -> Floats:
    """A constant, and each feature less its centre. What is unknown counts as average."""
    values = np.nan_to_num(features.to_numpy(np.float64) - centre)
    return np.column_stack([np.ones(len(values)), values])


def _controls(evidence: Evidence) -> pd.DataFrame:
    rows, volume = evidence.rows, volume_features(evidence.history)
    n_fresh, n_traded = rows.fresh.sum(axis=1), rows.traded.sum(axis=1)
    return volume.assign(
        n_fresh=np.log1p(n_fresh),
        n_traded=np.log1p(n_traded),
        has_fresh=n_fresh > 0,
        has_traded=n_traded > 0,
        has_closing=rows.tagged @ rows.closing > 0,
        last_if_fresh=volume["last_damped"] * (n_fresh > 0),
        crowd=np.log(rows.crowd) / 2,
    )
