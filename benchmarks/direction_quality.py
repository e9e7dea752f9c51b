"""StockNet, its ablations and its baselines on the test rows of the StockNet data set."""

import numpy as np
from scipy import stats

from benchmarks.harness import publish
from benchmarks.stocknet_data import Split, load
from market.stocknet.baselines import logistic_regression, majority
from market.stocknet.model import StockNet
from market.stocknet.scoring import score
from market.stocknet.settings import Architecture

SEEDS, ABLATION_SEEDS = 5, 3
ABLATIONS = {
    "prices only": Architecture(text=False),
    "text only": Architecture(prices=False),
    "no auxiliary": Architecture(auxiliary=0),
    "no latent variable": Architecture(latent=False),
}


def train_and_predict(split: Split, design: Architecture, seed: int) -> np.ndarray:
    fit = StockNet(design, seed).fit(split.data, split.training, split.development)
    return fit.predict(split.data, split.test)


def row(split: Split, method: str, runs: list[np.ndarray]) -> dict[str, object]:
    dates, rose = split.data.describe(split.test)["date"], split.data.rose(split.test)
    mean = score(dates, rose, np.array(runs))
    by_seed = [score(dates, rose, run).mcc for run in runs]
    reach = stats.t.ppf(0.975, len(runs) - 1) * stats.sem(by_seed) if len(runs) > 1 else None
    return {
        "method": method,
        "seeds": "" if reach is None else len(runs),
        "accuracy (95% over days)": (
            f"{mean.accuracy:.1%} ({mean.accuracy_lower:.1%} to {mean.accuracy_upper:.1%})"
        ),
        "MCC (95% over days)": f"{mean.mcc:.3f} ({mean.mcc_lower:.3f} to {mean.mcc_upper:.3f})",
        "MCC, 95% over seeds": "" if reach is None else f"± {reach:.3f}",
        "log loss": f"{mean.log_loss:.4f}",
    }


def main() -> None:
    split = load()
    designs = [("StockNet", Architecture(), SEEDS)]
    designs += [(name, design, ABLATION_SEEDS) for name, design in ABLATIONS.items()]
    runs = {
        name: [train_and_predict(split, design, seed) for seed in range(seeds)]
        for name, design, seeds in designs
    }
    data, window = split.data, Architecture().window
    runs["logistic regression"] = [
        logistic_regression(data, split.training, split.development, split.test, window)
    ]
    runs["majority class"] = [majority(data, split.training, split.test)]
    publish("direction-quality", [row(split, method, some) for method, some in runs.items()])


if __name__ == "__main__":
    main()
