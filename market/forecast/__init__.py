"""Forecasts of a day's abnormal trading, and the means to judge them."""
