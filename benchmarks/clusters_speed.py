"""The time that grouping series takes, beside scikit-learn and through the command."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.clusters_quality import METHODS, read_vdem
from benchmarks.harness import mlstm_cost, publish, shared_data, timed
from market import SeriesClusters
from market.clusters.simulation import plant_series


def main() -> None:
    planted = plant_series(4000, 500, 12, seed=100)
    rows = []
    for method, label in METHODS.items():
        labels, seconds = timed(partial(label, planted))
        index = adjusted_rand_score(planted.group, labels)
        rows.append(_row("4,000 × 500, 12 planted", method, seconds, len(set(labels)), index))

    mixed = SeriesClusters(mixed=True)
    walks = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 4000)).cumsum(axis=0))
    for name, frame in {"4,000 × 500 random walks": walks, "V-Dem": read_vdem()}.items():
        for method, model in (("SeriesClusters", SeriesClusters()), ("mixed", mixed)):
            fit, seconds = timed(partial(model.fit, frame))
            rows.append(_row(name, method, seconds, len(fit.clusters)))
    columns = ["--series", "country_name", "--time", "year", "--value", "v2x_libdem"]
    cost = mlstm_cost("cluster", shared_data() / "vdem" / "vdem.csv", *columns)
    rows.append(_row("V-Dem", "`mlstm cluster`, start to end", cost.seconds, ""))
    publish("clusters-speed", rows)


def _row(
    data: str, method: str, seconds: float, groups: object, index: float | None = None
) -> dict[str, object]:
    row = {"series": data, "method": method, "seconds": f"{seconds:.1f}", "groups": groups}
    return row | {"adjusted Rand index": "" if index is None else f"{index:.3f}"}


if __name__ == "__main__":
    main()
