"""The two real sets through the command: from an empty work folder, then evaluated."""

from tempfile import TemporaryDirectory

from benchmarks.fitted_sets import SETS
from benchmarks.harness import mlstm_cost, publish, shared_data
from benchmarks.scale import warm_up


def row(name: str) -> dict[str, str]:
    config = shared_data().parent / "configs" / f"{name.lower()}.toml"
    with TemporaryDirectory() as folder:
        costs = {
            f"`mlstm {command}`": mlstm_cost(command, config, f"--set=workdir={folder}")
            for command in ("run", "evaluate")
        }
    return {"news": name} | {command: str(cost) for command, cost in costs.items()}


if __name__ == "__main__":
    warm_up()
    publish("real-sets", [row(name) for name in SETS])
