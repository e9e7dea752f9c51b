"""Each stage's state, found without running or changing anything."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from flows.config.root import Config
from flows.errors import UserError
from flows.graph.catalog import STAGES
from flows.graph.declaration import Stage
from flows.pipeline.build import Build


@dataclass(frozen=True)
class StageStatus:
    stage: str
    state: Literal["fresh", "stale", "off"]
    reason: str = ""
    rows: int | None = None
    """Of its first table."""
    seconds: float | None = None


def stage_statuses(config: Config) -> Iterator[StageStatus]:
    build = Build(config)
    for stage in STAGES:
        try:
            yield _status(stage, build)
        except UserError as error:
            yield StageStatus(stage.name, "stale", str(error))


def _status(stage: Stage, build: Build) -> StageStatus:
    if not stage.is_on(build.config):
        return StageStatus(stage.name, "off", f"the config has no [{stage.switch}] section")
    if build.look_up(stage):
        receipt = build.results[stage].receipt
        rows = (output.rows for output in receipt.outputs.values() if output.rows is not None)
        return StageStatus(stage.name, "fresh", rows=next(rows, None), seconds=receipt.seconds)
    if stage.on_demand:
        return StageStatus(stage.name, "off", "runs on demand")
    return StageStatus(stage.name, "stale", build.why_stale(stage))
