"""How long the readers take on invented files, beside plain pandas, which checks nothing.

With --large, also at ten times the size.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import publish, timed
from preprocessing import open_news, read_prices

ZONE = "Asia/Tokyo"
STOCKS, DAYS, ARTICLES = 4000, 250, 100_000


def prices(days: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    close = (2000 * np.exp(random.normal(0, 0.02, (STOCKS, days)).cumsum(axis=1))).ravel().round(1)
    return pd.DataFrame(
        {
            "date": np.tile(
                pd.bdate_range("2015-01-05", periods=days).strftime("%Y-%m-%d"), STOCKS
            ),
            "ticker": np.repeat(np.arange(3000, 3000 + STOCKS), days),
            **{"open": close + 1, "high": close + 5, "low": close * 0.5, "close": close},
            "volume": random.integers(1_000, 9_000_000, STOCKS * days),
        }
    )


def write_csv(frame: pd.DataFrame, path: Path) -> Path:
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), path, options)
    return path


def write_broker_export(stock: pd.DataFrame, path: Path) -> Path:
    """Shift_JIS, a title, Japanese headers, newest first, thousands commas."""
    rows = (
        f'{day.replace("-", "/")},"{o:,.1f}","{h:,.1f}","{lo:,.1f}","{c:,.1f}","{volume:,}"'
        for day, _, o, h, lo, c, volume in stock[::-1].to_numpy().tolist()
    )
    path.write_text("\r\n".join(["株価時系列", "日付,始値,高値,安値,終値,出来高", *rows]), "cp932")
    return path


def news(count: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    moments = np.datetime64("2020-01-06T00:00:00") + random.integers(0, 10**8, count)
    numbers = pd.Series(np.arange(count)).astype("str")
    return pd.DataFrame(
        {
            "published_at": np.datetime_as_string(moments),
            "headline": "架空電機、通期予想を上方修正 " + numbers,
            "body": "半導体向けの受注が伸びた。" * 15 + numbers,
            "tickers": random.integers(3000, 3000 + STOCKS, count),
        }
    )


def count_news(paths: list[Path], zone: str) -> int:
    with open_news(paths, zone) as articles:
        return sum(map(len, articles.blocks()))


def measure(case: str, read: Callable[..., object], paths: list[Path], **options: object) -> dict:
    _, ours = timed(lambda: read(paths, ZONE))
    _, peer = timed(lambda: pd.concat(pd.read_csv(path, **options) for path in paths))
    megabytes = sum(path.stat().st_size for path in paths) / 1e6
    return {
        "files": case,
        "MB": f"{megabytes:,.0f}",
        "mlstm, s": f"{ours:.1f}",
        "pandas.read_csv, s": f"{peer:.1f}",
    }


def cases(folder: Path) -> Iterator[dict]:
    for scale in (1, 10) if "--large" in sys.argv else (1,):
        path = write_csv(prices(DAYS * scale), folder / "prices.csv")
        case = f"{STOCKS * DAYS * scale:,} price rows, one CSV"
        yield measure(case, read_prices, [path], parse_dates=[0])
        path = write_csv(news(ARTICLES * scale), folder / "news.csv")
        case = f"{ARTICLES * scale:,} articles without ids, one CSV"
        yield measure(case, count_news, [path], parse_dates=[0])

    stocks = list(prices(DAYS).groupby("ticker"))
    paths = [
        write_csv(rows.drop(columns="ticker"), folder / f"{code}.csv") for code, rows in stocks
    ]
    yield measure(f"{STOCKS:,} one-stock CSVs of {DAYS} days", read_prices, paths, parse_dates=[0])
    paths = [write_broker_export(rows, folder / f"{code}.csv") for code, rows in stocks]
    case = "the same in Shift_JIS, with a title and thousands commas"
    yield measure(
        case, read_prices, paths, parse_dates=[0], encoding="cp932", skiprows=1, thousands=","
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        publish("loading", list(cases(Path(scratch))))
