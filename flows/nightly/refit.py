"""A full refit, kept in the snapshot for the nights that follow it.

The cache cannot hold it: it may be deleted, and users' files change under it.
"""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import BaseModel, ValidationError

from flows.config.root import Config
from flows.graph.catalog import STAGES, stage_named
from flows.graph.declaration import Artifact, Stage
from flows.graph.inputs import INDEX, NEWS, NEWS_VERSIONS, PRICES
from flows.graph.text import TOKENS
from flows.nightly.digests import digest
from flows.pipeline.build import Build, own_recipe
from flows.pipeline.run import usual_stages
from flows.stages.interface import Inputs
from flows.workfolder.cache import Receipt, Result
from flows.workfolder.disk import fresh_folder

READERS = tuple(map(stage_named, ("companies", "news", "prices")))
CORPUS, FIT, RESPONSES = map(stage_named, ("corpus", "fit", "responses"))
RENEWED = tuple(map(stage_named, ("industries", "effects", "watch_list", "report")))
"""Stages that run each night on the updated corpus and model."""

_DESCRIPTION = "refit.json"
_FILE_KEYS = ("file", "files", "index")
_NOT_KEPT = (NEWS, NEWS_VERSIONS, PRICES, INDEX, TOKENS)


class _Description(BaseModel, frozen=True):
    format_version: int = 1
    as_of: datetime
    basis: dict[str, str]
    receipts: dict[str, Receipt]


@dataclass(frozen=True)
class Refit:
    folder: Path
    _description: _Description

    @classmethod
    def keep(cls, build: Build, folder: Path) -> "Refit":
        """Copy what nights need of the build's results to `folder`."""
        assert build.config.as_of
        fresh_folder(folder)
        for artifact, path in build.paths(_kept(build.results)).items():
            shutil.copyfile(path, folder / artifact.filename)
        description = _Description(
            as_of=build.config.as_of,
            basis=_basis(build.config),
            receipts={stage.name: result.receipt for stage, result in build.results.items()},
        )
        (folder / _DESCRIPTION).write_text(description.model_dump_json(), encoding="utf-8")
        return cls(folder, description)

    @classmethod
    def load(cls, folder: Path) -> "Refit | None":
        """The refit in `folder`, unless any of it is missing or damaged."""
        try:
            refit = cls(
                folder, _Description.model_validate_json((folder / _DESCRIPTION).read_bytes())
            )
        except (OSError, ValidationError):
            return None
        whole = all(
            result.holds(artifact.filename)
            for stage, result in refit.results.items()
            for artifact in _kept([stage])
        )
        return refit if whole else None

    @property
    def as_of(self) -> datetime:
        return self._description.as_of

    @property
    def results(self) -> dict[Stage, Result]:
        receipts = self._description.receipts
        return {s: Result(self.folder, receipts[s.name]) for s in STAGES if s.name in receipts}

    @property
    def inputs(self) -> Inputs:
        return Inputs({item: self.folder / item.filename for item in _kept(self.results)})

    def outdated_by(self, config: Config) -> str | None:
        """Why nights under this config cannot build on it, if they cannot."""
        old, new = self._description.basis, _basis(config)
        changed = [name for name in old | new if old.get(name) != new.get(name)]
        return f"the settings or code of {', '.join(changed)} changed" if changed else None


def refit_stages(config: Config) -> list[Stage]:
    return [stage for stage in usual_stages(config) if stage not in RENEWED]


def frozen_stages(config: Config) -> list[Stage]:
    """Those whose outputs change only at a refit: the dictionary, projections and other models."""
    return [s for s in refit_stages(config) if s not in (*READERS, RESPONSES, CORPUS, FIT)]


def is_due(last_refit: datetime, as_of: datetime, refit_days: int) -> bool:
    age = as_of.date() - last_refit.astimezone(as_of.tzinfo).date()
    return refit_days > 0 and age >= timedelta(days=refit_days)


def _kept(stages: Iterable[Stage]) -> list[Artifact]:
    return [output for stage in stages for output in stage.outputs if output not in _NOT_KEPT]


def _basis(config: Config) -> dict[str, str]:
    """What each stage of a refit depends on, apart from the data."""
    timeless = config.model_copy(update={"as_of": None})
    basis = {}
    for stage in refit_stages(config):
        if stage in READERS:  # Their files change every night; how they are read does not.
            reading = getattr(config, stage.name).model_dump(mode="json")
            sources = {key: bool(reading[key]) for key in _FILE_KEYS if key in reading}
            basis[stage.name] = digest([reading | sources])
        else:
            basis[stage.name] = own_recipe(stage, timeless).key
    return basis
