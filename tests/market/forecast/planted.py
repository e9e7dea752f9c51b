"""A market whose next day's trading follows its news in a known way."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from market.calendar import TradingCalendar
from market.forecast.watch import train

CALENDAR = TradingCalendar("XTKS")
DAYS = CALENDAR.sessions("2022-01-04", "2023-12-29")
TICKERS = pd.Index([f"S{number:02}" for number in range(30)])
N_TOPICS, N_WORDS = 4, 12
BIG_TOPIC, OWN_TOPIC, RARE_WORD = 0, 1, 11
BIG_LIFT, OWN_LIFT, WORD_LIFT, PERSISTENCE = 2.0, 3.0, 2.5, 0.5
OWN_STOCKS = TICKERS[:4]


@dataclass(frozen=True)
class Planted:
    articles: pd.DataFrame
    counts: sparse.csr_array
    shares: np.ndarray
    responses: pd.DataFrame

    def text(self, chosen):
        chosen = np.asarray(chosen)
        return self.articles[chosen], self.counts[chosen], self.shares[chosen]

    def train_through(self, day):
        coverage = pd.DataFrame({"date": DAYS, "covered": True})
        known = self.responses[self.responses["date"] <= day]
        return train(*self.text(self.articles["date"] <= day), known, coverage, CALENDAR)


def plant(seed=0, n_articles=5000):
    """Evening news lifts the next day. News in trading hours lifts its own, which then fades."""
    rng = np.random.default_rng(seed)
    day = rng.integers(0, len(DAYS) - 1, n_articles)
    stock = rng.integers(0, len(TICKERS), n_articles)
    topic = rng.integers(0, N_TOPICS, n_articles)
    evening = rng.random(n_articles) < 0.7
    counts = rng.poisson(0.3, (n_articles, N_WORDS))
    counts[:, RARE_WORD] = 3 * (rng.random(n_articles) < 0.04)
    counts[np.arange(n_articles), topic] += 2

    lift = (
        BIG_LIFT * (topic == BIG_TOPIC)
        + OWN_LIFT * (topic == OWN_TOPIC) * (stock < len(OWN_STOCKS))
        + WORD_LIFT * (counts[:, RARE_WORD] > 0)
    )
    trading = np.zeros((len(DAYS), len(TICKERS)))
    np.add.at(trading, (day + evening, stock), lift)
    trading += (rng.exponential(0.6, trading.shape) - 0.6) * (1 + trading / 2)
    for today in range(1, len(DAYS)):
        trading[today] += PERSISTENCE * trading[today - 1]

    hour = pd.to_timedelta(np.where(evening, 17, 11), unit="h")
    articles = pd.DataFrame(
        {
            "known_at": (DAYS[day] + hour).tz_localize(CALENDAR.timezone),
            "date": DAYS[day + evening],
            "tickers": [[ticker] for ticker in TICKERS[stock]],
            "forecast_day": DAYS[day + 1],
        }
    )
    panel = pd.DataFrame(trading, DAYS, TICKERS.rename("ticker"))
    return Planted(
        articles,
        sparse.csr_array(counts),
        0.02 + 0.92 * np.eye(N_TOPICS)[topic],
        panel.stack().reset_index(name="abnormal_as_of"),
    )
