"""How well `SeriesClusters` recovers planted groups, and what it finds in V-Dem."""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import BayesianGaussianMixture

from benchmarks.harness import publish, shared_data
from market import SeriesClusters
from market.clusters.simulation import PlantedSeries, plant_series
from preprocessing import SeriesLayout, read_series

SEEDS = range(100, 110)
CASES = {
    "6 groups": {"n_groups": 6},
    "15 groups": {"n_groups": 15},
    "1 group": {"n_groups": 1},
    "6 groups, noise 2": {"n_groups": 6, "noise": 2},
    "6 groups, autocorrelation 0.9": {"n_groups": 6, "persistence": 0.9},
}
# The ten surest members of each of the article's groups.
ARTICLE = {
    "post-war democracies (35)": "Israel, Trinidad and Tobago, Slovakia, Mauritius, Barbados, "
    "Chile, Greece, Malta, Italy, Slovenia",
    "lasting autocracies (117)": "China, Ethiopia, Saudi Arabia, Afghanistan, Yemen, Guinea, "
    "Angola, Qatar, Djibouti, Iran",
    "early democracies (18)": "Australia, United Kingdom, Sweden, Denmark, Canada, New Zealand, "
    "Switzerland, Iceland, Netherlands, Norway",
    "rise, setback, rise (19)": "Guyana, Singapore, Tanzania, Hong Kong, Kuwait, Lebanon, "
    "Montenegro, Ukraine, Seychelles, Zambia",
    "slower rise (10)": "Senegal, Colombia, Solomon Islands, Papua New Guinea, Moldova, "
    "Timor-Leste, Fiji, Ecuador, Philippines, Panama",
}


def filled(planted: PlantedSeries) -> np.ndarray:
    """The peers take no gaps."""
    return planted.frame.interpolate(limit_direction="both").to_numpy().T


METHODS = {
    "SeriesClusters": lambda planted: SeriesClusters().fit(planted.frame).labels,
    "mixed": lambda planted: SeriesClusters(mixed=True).fit(planted.frame).labels,
    "k-means, told the count": lambda planted: KMeans(
        planted.curves.shape[1], n_init=10, random_state=0
    ).fit_predict(filled(planted)),
    "BayesianGaussianMixture": lambda planted: BayesianGaussianMixture(
        n_components=20, covariance_type="diag", max_iter=500, random_state=0
    ).fit_predict(filled(planted)),
}


def read_vdem() -> pd.DataFrame:
    layout = SeriesLayout("country_name", "year", "v2x_libdem")
    return read_series(shared_data() / "vdem" / "vdem.csv", layout)


def planted_row(name: str) -> dict[str, str]:
    draws = [plant_series(300, 100, seed=seed, **CASES[name]) for seed in SEEDS]
    row = {"planted": name}
    for method, label in METHODS.items():
        found = [label(planted) for planted in draws]
        index = list(map(adjusted_rand_score, (planted.group for planted in draws), found))
        groups = np.mean([len(set(labels)) for labels in found])
        row[method] = f"{np.mean(index):.3f} ({min(index):.2f}), {groups:.1f} groups"
    return row


def main() -> None:
    publish("clusters-planted", [planted_row(name) for name in CASES])
    frame = read_vdem()
    fit = SeriesClusters().fit(frame)
    rows = []
    for number, size in fit.clusters["n_series"].items():
        row = {"group": number, "countries": size}
        row |= {str(year): f"{fit.curves.loc[year, number]:.2f}" for year in (1900, 1960, 2020)}
        for name, countries in ARTICLE.items():
            row[name] = (fit.labels[countries.split(", ")] == number).sum() or ""
        rows.append(row)
    publish("clusters-vdem", rows)
    others = [SeriesClusters(seed=seed).fit(frame).labels for seed in range(1, 10)]
    counts = [labels.nunique() for labels in others]
    agreement = [adjusted_rand_score(fit.labels, labels) for labels in others]
    stability = {
        "groups with seeds 1 to 9": f"{min(counts)} to {max(counts)}",
        "adjusted Rand index against seed 0": f"{min(agreement):.2f} to {max(agreement):.2f}",
    }
    publish("clusters-seeds", [stability])


if __name__ == "__main__":
    main()
