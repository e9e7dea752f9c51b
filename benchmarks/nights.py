"""Nightly runs through the command, on a paper-size history and on one ten times as long."""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.harness import Cost, mlstm_cost, publish
from benchmarks.scale import TOPICS, warm_up, write_market
from flows.demo import PAPER_SIZE, DemoSize
from market.calendar import TradingCalendar

LAST_NIGHTS = TradingCalendar("XTKS").sessions("2023-01-01", "2024-12-26") + pd.Timedelta(hours=20)
NEW_ARTICLES = 100
CAUGHT_UP = 55
REPLAYED = 250
TEN_TIMES = replace(PAPER_SIZE, days=10 * PAPER_SIZE.days, articles=10 * PAPER_SIZE.articles)


def night(config: Path, as_of: pd.Timestamp, *options: str) -> Cost:
    return mlstm_cost("nightly", config, "--as-of", str(as_of), *options)


def move_articles_to_the_last_night(path: Path) -> None:
    news = pd.read_parquet(path).sort_values("published_at", ignore_index=True)
    before, last = (moment.tz_localize("Asia/Tokyo") for moment in LAST_NIGHTS[-2:])
    moved = news.index[-NEW_ARTICLES:]
    assert (news["published_at"].drop(moved) <= before).all()
    news.loc[moved, "published_at"] = last - pd.Timedelta(hours=3)
    news.to_parquet(path)


def costs(size: DemoSize) -> dict[str, Cost]:
    with TemporaryDirectory() as folder:
        config = write_market(Path(folder), size, TOPICS)
        move_articles_to_the_last_night(Path(folder, "news.parquet"))
        found = {
            "a night with a full refit": night(config, LAST_NIGHTS[-CAUGHT_UP - 2]),
            f"the next {CAUGHT_UP} nights, caught up": night(config, LAST_NIGHTS[-2]),
        }
        copy = shutil.copytree(Path(folder, "work"), Path(folder, "copy"), symlinks=True)
        found[f"then a night of {NEW_ARTICLES} articles"] = night(config, LAST_NIGHTS[-1])
        found["that night without Prefect"] = night(
            config, LAST_NIGHTS[-1], f"--set=workdir={copy}", "--set=prefect.enabled=false"
        )
        if size == PAPER_SIZE:
            since = f"--since={LAST_NIGHTS[-REPLAYED]:%F}"
            found[f"{REPLAYED} nights replayed, with their refits"] = night(
                config, LAST_NIGHTS[-1], since, f"--set=workdir={Path(folder, 'replay')}"
            )
    return found


def main() -> None:
    warm_up()
    rows: dict[str, dict[str, str]] = {}
    for title, size in {"paper size": PAPER_SIZE, "ten times the history": TEN_TIMES}.items():
        for name, cost in costs(size).items():
            row = rows.setdefault(name, {"run": name})
            row[title] = str(cost)
    publish("nights", list(rows.values()))


if __name__ == "__main__":
    main()
