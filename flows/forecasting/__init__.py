"""The forecaster behind the watch list, and its walk-forward test."""

from market.forecast.watch import Forecaster, train

__all__ = ["Forecaster", "train"]
