"""Running one stage into a folder."""

from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from flows.config.root import Config
from flows.graph.declaration import Artifact, Stage, Table
from flows.stages.interface import Inputs, Outputs, Progress
from flows.workfolder import parquet
from flows.workfolder.cache import Output
from flows.workfolder.disk import sha256


def execute(
    stage: Stage, config: Config, inputs: Inputs, folder: Path, progress: Progress
) -> dict[str, Output]:
    """Write the stage's outputs in `folder`, and describe each by its file name."""
    run = import_module(stage.module).run
    return write_outputs(stage, run(inputs, progress, **stage.arguments(config)), folder)


def write_outputs(stage: Stage, outputs: Outputs, folder: Path) -> dict[str, Output]:
    with ExitStack() as stack:
        writers = {
            table: stack.enter_context(parquet.TableWriter(table, folder / table.filename))
            for table in stage.outputs
            if isinstance(table, Table)
        }
        for artifact, content in outputs:
            if isinstance(artifact, Table):
                writers[artifact].write(content)
            else:
                content(folder / artifact.filename)
    return {artifact.filename: _describe(artifact, folder) for artifact in stage.outputs}


def _describe(artifact: Artifact, folder: Path) -> Output:
    path = folder / artifact.filename
    rows = parquet.count_rows(path) if isinstance(artifact, Table) else None
    return Output(sha256=sha256(path), rows=rows)
