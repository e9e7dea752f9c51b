"""The trading days on which no article really means no news."""

from collections.abc import Iterable
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from preprocessing.corpus.alignment import Calendar, local_dates

# A day is silent if it has less than this share of a quiet day's articles.
SILENT_SHARE = 0.05
# A silent stretch is a gap if quiet days would have brought it this many articles.
# Chance alone then leaves it empty about once in three million.
MIN_MISSING_ARTICLES = 15
# The quantile of the days with news that counts as a quiet day.
QUIET_QUANTILE = 0.25


def find_coverage(
    news: pd.DataFrame,
    calendar: Calendar,
    *,
    gaps: Iterable[tuple[date, date]] = (),
    detect: bool = True,
) -> pd.DataFrame:
    """``date``, ``n_articles`` and ``covered`` for each trading day from first article to last.

    ``news`` has ``published_at``, ``has_time`` and ``date``. Give all that the source brought, on
    any stock: the more articles, the shorter the gaps that show. ``gaps`` are the first and last
    publication dates of stretches that are known to be missing.
    """
    dates = local_dates(news["published_at"], calendar)
    days = calendar.sessions(dates.min(), news["date"].max())
    # By the day of publication, since last evening's articles would hide a day without any.
    published = np.bincount(days.searchsorted(dates), minlength=len(days))
    observed = days.searchsorted(dates.max()) + 1
    missing = np.zeros(len(days), dtype=bool)
    if detect:
        missing[:observed] = _silences(published[:observed])
    # What a missing day published after its close would have belonged to the next trading day.
    spill = int(news["has_time"].any())
    if spill:
        missing[1:] |= missing[:-1].copy()
    for first, last in gaps:
        start = days.searchsorted(pd.Timestamp(first))
        stop = days.searchsorted(pd.Timestamp(last) + pd.Timedelta(days=spill)) + 1
        if pd.Timestamp(last) >= dates.min():
            missing[start:stop] = True
    n_articles = np.bincount(days.searchsorted(news["date"]), minlength=len(days))
    coverage = pd.DataFrame({"date": days, "n_articles": n_articles, "covered": ~missing})
    return coverage[days >= news["date"].min()].reset_index(drop=True)


def _silences(counts: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Marks each run of silent days that is too long for chance."""
    # The mean is the lower of the two for a sparse source, most of whose days are empty.
    quiet_day = min(np.quantile(counts[counts > 0], QUIET_QUANTILE), counts.mean())
    silent = counts < SILENT_SHARE * quiet_day
    run = np.cumsum(~silent)
    lengths = np.bincount(run, weights=silent)[run]
    gaps: NDArray[np.bool_] = silent & (lengths * quiet_day >= MIN_MISSING_ARTICLES)
    return gaps
