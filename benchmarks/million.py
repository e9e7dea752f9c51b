"""The whole market on one machine: a million articles on 4,000 stocks, with 100 topics."""

import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.scale import cold_run, publish_runs, warm_up
from flows.demo import PAPER_SIZE

SIZE = replace(PAPER_SIZE, articles=1_000_000, stocks=4000)
TOPICS = 100


def main() -> None:
    warm_up()
    with tempfile.TemporaryDirectory() as folder:
        publish_runs("million", [cold_run(Path(folder), SIZE, TOPICS)])


if __name__ == "__main__":
    main()
