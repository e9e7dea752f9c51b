"""Impulse responses of prices to each topic's score, pooled and for single stocks."""

from concurrent.futures import Executor
from functools import partial

import numpy as np
import pandas as pd

from market.arrays import Floats, Integers, one_blas_thread
from market.news_days import NewsDays
from market.progress import Progress, silent
from market.projections.placebo import PLACEBOS, Placebos, choose_shifts, placebo_band
from market.projections.study import HORIZON, KINDS, Study, pooled_study, single_studies
from market.significance import Estimates

MIN_EVENTS = 20


@one_blas_thread()
def impulse_responses(
    news: NewsDays,
    returns: pd.DataFrame,
    *,
    horizon: int = HORIZON,
    min_events: int = MIN_EVENTS,
    placebos: int = PLACEBOS,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """A row for each `ticker` (null for the pool), `topic`, `kind` and `horizon`.

    With P the log price less the index and ξ the score, the `estimate` is the slope on ξ of
    P(t+h) − P(t−1) for `total`, of P(t+h) − P(t) for `drift`, and of the same with day t's return
    and its sign as controls for `excess`. A single stock has curves for the topics that lead its
    news on `min_events` days or more. `executor` maps the work over stocks.
    """
    pool = pooled_study(news, returns, horizon)
    studies = list(single_studies(pool, news.tickers, min_events))
    shifts = choose_shifts(int(pool.covered.sum()), horizon, placebos)
    work = partial(study_curves, horizon=horizon, shifts=shifts)
    singles = (executor.map if executor else map)(work, studies)
    # The pool is as large as all the stocks together, so it stays here while the executor works.
    tables = [work(pool)]
    for table in singles:
        progress("Impulse responses", len(tables), len(studies))
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


@one_blas_thread()
def study_curves(study: Study, *, horizon: int, shifts: Integers) -> pd.DataFrame:
    """Every curve of one study, by topic, kind and horizon."""
    shocks, placebos = study.shocks(), Placebos.of(study, shifts)
    points = {
        (kind, h): study.point(regression, shocks, h).columns()
        | _band_columns(placebo_band(placebos.slopes(regression)))
        for kind in KINDS
        for h, regression in study.regressions(kind, horizon)
    }
    kinds, horizons = zip(*points, strict=True)
    rows = list(points.values())
    return pd.DataFrame(
        {
            "ticker": pd.array([study.ticker] * (len(study.topics) * len(points)), dtype="str"),
            "topic": study.topics.repeat(len(points)),
            "kind": np.tile(kinds, len(study.topics)),
            "horizon": np.tile(horizons, len(study.topics)),
            **{name: np.column_stack([row[name] for row in rows]).ravel() for name in rows[0]},
        }
    )


def _band_columns(band: Estimates) -> dict[str, Floats]:
    lower, upper = band.bounds
    return {"placebo_mean": band.value, "placebo_lower": lower, "placebo_upper": upper}
