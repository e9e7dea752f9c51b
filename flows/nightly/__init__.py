"""Nightly runs: take in what is new, update the last full refit, and append signals."""
