"""The time to train StockNet with one seed on the StockNet data set."""

import time

from benchmarks.harness import publish, timed
from benchmarks.stocknet_data import load
from market.stocknet.model import StockNet


def main() -> None:
    split = load()
    started = time.process_time()
    fit, seconds = timed(lambda: StockNet().fit(split.data, split.training, split.development))
    row = {
        "training rows": f"{len(split.training):,}",
        "epochs": len(fit.development_loss),
        "wall seconds": f"{seconds:.0f}",
        "CPU seconds": f"{time.process_time() - started:.0f}",
    }
    publish("direction-speed", [row])


if __name__ == "__main__":
    main()
