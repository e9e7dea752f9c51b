"""The walk-forward test of the watch list's forecaster."""
