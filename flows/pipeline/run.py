"""`mlstm run`: bring the chosen stages up to date and publish them."""

from collections.abc import Iterable

from flows.config.root import Config
from flows.errors import UserError
from flows.graph.catalog import STAGES, following, needed_for, stage_named
from flows.graph.declaration import Stage
from flows.pipeline.build import Build
from flows.pipeline.publishing import publish


def run_pipeline(
    config: Config, *, start: str | None = None, until: str | None = None, also: Iterable[str] = ()
) -> Build:
    """Run what is out of date and replace `latest/`.

    `start` and all that follows it run even if they are up to date. `until` limits the run to that
    stage and what it needs. `also` names on-demand stages to run as well.
    """
    asked = [_switched_on(name, config) for name in (start, *also) if name]
    if until:
        targets = [_switched_on(until, config)]
    else:
        targets = [stage for stage in STAGES if stage.is_on(config) and not stage.on_demand]
    stages = [stage for stage in needed_for(targets + asked) if stage.is_on(config)]
    forced = following(stage_named(start)).intersection(stages) if start else set()
    build = Build(config, forced)
    with build.folder.locked("run"):
        for stage in stages:
            build.ensure(stage)
        publish(build)
    return build


def _switched_on(name: str, config: Config) -> Stage:
    stage = stage_named(name)
    if not stage.is_on(config):
        raise UserError(f"The stage {name} is off. Add a [{stage.switch}] section to the config.")
    return stage
