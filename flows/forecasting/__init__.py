"""The forecaster behind the watch list, and its walk-forward test."""

from flows.forecasting.forecaster import Forecaster, train

__all__ = ["Forecaster", "train"]
