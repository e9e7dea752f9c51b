"""For each topic, whether prices continue the news day's move, reverse it, or show nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from market.arrays import Floats, Integers
from market.news_days import NewsDays
from market.projections.newey_west import Points
from market.projections.regression import Regression
from market.projections.study import HORIZON, KINDS, Study
from market.projections.sums import Sums
from market.significance import FALSE_DISCOVERY_RATE, Estimates, q_values
from market.threads import all_cores

SUMMARIES = {
    "continue": "Prices keep moving the way they moved on the news day: a further {size:.2%} for "
    "each article by day {horizon}.",
    "reverse": "Prices take back some of the news day's move: {size:.2%} for each article by day "
    "{horizon}.",
    "nothing": "Prices show no drift beyond what follows any day's move.",
    "shared": "Prices drift after this topic's days, but the other topics on those days could "
    "explain it.",
    "untested": "There are too few days with this topic, or they lie too close together, to tell.",
}


def verdicts(
    news: NewsDays,
    returns: pd.DataFrame,
    *,
    horizon: int = HORIZON,
    false_discovery_rate: float = FALSE_DISCOVERY_RATE,
) -> pd.DataFrame:
    """A row for each `topic`, from the pooled excess drift at all horizons at once.

    The drift must show in the topic's own curve, and in the same direction with all the other
    topics' scores as controls, so `p_value` is the larger of two. `horizon` and `estimate` give
    the clearest point of the topic's own curve.
    """
    study = Study.of(news, returns, horizon)
    with all_cores() as threads:
        gram = np.sum([block.gram() for block in study.blocks()], axis=0)
        points = list(threads.map(partial(own_and_joint, study, gram), range(1, horizon + 1)))
    own, joint = map(_CurveTest.of, zip(*points, strict=True))

    agree = np.sign(own.estimate) == np.sign(joint.estimate)
    p_value = np.maximum(own.p_value, np.where(agree, np.fmin(joint.p_value, 1.0), 1.0))
    q_value = q_values(p_value)
    found = q_value <= false_discovery_rate
    case = np.select(
        [
            np.isnan(p_value),
            found & (own.estimate > 0),
            found,
            q_values(own.p_value) <= false_discovery_rate,
        ],
        ["untested", "continue", "reverse", "shared"],
        default="nothing",
    )
    return pd.DataFrame(
        {
            "topic": study.topics,
            "verdict": np.where(case == "shared", "nothing", case),
            "p_value": p_value,
            "q_value": q_value,
            "horizon": own.horizon,
            "estimate": own.estimate,
            "n_events": study.leads.sum(axis=0),
            "summary": [
                SUMMARIES[name].format(size=abs(size), horizon=day)
                for name, size, day in zip(case, own.estimate, own.horizon, strict=True)
            ],
        }
    )


def own_and_joint(study: Study, gram: Floats, horizon: int) -> list[Estimates]:
    """One horizon's excess drift for each topic alone, and with the others as controls."""
    horizons = np.array([horizon])
    own = Regression.of(study.sums(horizons), KINDS["excess"])
    cut_short = np.isnan(study.path[study.stock, study.day + horizon])
    purging = own.purging(gram - study.gram(cut_short))
    purged = (replace(block, shares=block.shares @ purging) for block in study.blocks())
    joint = Regression.of(Sums.total(block.sums(horizons) for block in purged), KINDS["excess"])
    return [Points.of(fit.slopes(), study.lags(horizons)).estimates for fit in (own, joint)]


@dataclass(frozen=True)
class _CurveTest:
    """Simes's test that a curve is zero throughout, and its clearest point. Entries are topics."""

    p_value: Floats
    horizon: Integers
    estimate: Floats

    @classmethod
    def of(cls, points: Sequence[Estimates]) -> "_CurveTest":
        """From the estimates at horizons 1, 2 and so on."""
        p_values = np.vstack([point.p_value for point in points]).T
        estimates = np.vstack([point.value for point in points]).T
        clearest = np.nan_to_num(p_values, nan=np.inf).argmin(axis=1)
        return cls(
            p_value=np.array([np.fmin.reduce(q_values(curve)) for curve in p_values]),
            horizon=clearest + 1,
            estimate=estimates[np.arange(len(estimates)), clearest],
        )
