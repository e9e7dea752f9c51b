"""How a stage and its artifacts are declared.

The cache key, the Prefect task, `--from`, `status` and the make targets all follow from a `Stage`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

import pyarrow as pa

from flows.config.root import Config

TEXT = pa.string()
TEXTS = pa.list_(pa.string())
INTEGER = pa.int32()
INTEGERS = pa.list_(pa.int32())
REAL = pa.float64()
FLAG = pa.bool_()
DAY = pa.timestamp("us")
INSTANT = pa.timestamp("us", "UTC")
"""A column of this type keeps the zone that it is written in."""


@dataclass(frozen=True, eq=False)
class Table:
    """A Parquet table. A `published` one is copied to `latest/`."""

    name: str
    columns: Mapping[str, pa.DataType]
    published: bool = False
    other_columns: pa.DataType | None = None
    """The type of columns whose names depend on the data, such as `topic_0`."""
    format_version: int = 1

    @property
    def filename(self) -> str:
        return f"{self.name}.parquet"


@dataclass(frozen=True, eq=False)
class File:
    """An output that its stage writes itself, such as a model or a page."""

    filename: str
    published: bool = False

    @property
    def name(self) -> str:
        return Path(self.filename).stem


Artifact = Table | File


def _no_files(config: Config) -> Iterable[Path]:
    return ()


@dataclass(frozen=True, eq=False)
class Stage:
    """One step of the pipeline. Its code is `run` in `flows.stages.<name>`, imported when needed.

    `run` is given only what is declared here, so it can use nothing that its cache key lacks.
    """

    name: str
    outputs: tuple[Artifact, ...]
    inputs: tuple[Artifact, ...] = ()
    optional_inputs: tuple[Artifact, ...] = ()
    """Outputs of stages that may be off."""
    settings: tuple[str, ...] = ()
    """Config keys, such as `language`, `text` or `model.seed`, or `config` for all of it.

    `run` takes each as a keyword named after its last part.
    """
    files: Callable[[Config], Iterable[Path]] = _no_files
    """The user's files that it reads."""
    reads_record: tuple[Artifact, ...] = ()
    remembers: tuple[Artifact, ...] = ()
    """Outputs that join the record when published. Later runs may consult the earlier ones."""
    switch: str | None = None
    """The config section whose presence switches it on. Without one it is always on."""
    on_demand: bool = False
    """It runs only when asked for by name, and its outputs are published while they hold."""
    distributed: bool = False
    """`run` takes `cluster`, which is None without one. Where it runs must change no result."""

    @property
    def module(self) -> str:
        return f"flows.stages.{self.name}"

    def is_on(self, config: Config) -> bool:
        return self.switch is None or getattr(config, self.switch) is not None

    def arguments(self, config: Config) -> dict[str, Any]:
        return {
            key.rpartition(".")[2]: config if key == "config" else attrgetter(key)(config)
            for key in self.settings
        }
