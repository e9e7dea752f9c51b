"""`mlstm run`."""

from typing import Annotated

import typer

from flows.cli.options import AsOf, ConfigFile, Overrides, load


def run(
    config: ConfigFile,
    overrides: Overrides = None,
    as_of: AsOf = None,
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="STAGE", help="Run this stage and all after it afresh."),
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="STAGE", help="Run only this stage and what it needs.")
    ] = None,
) -> None:
    """Run the stages that are out of date."""
    from flows.pipeline.run import run_pipeline

    run_pipeline(load(config, overrides, as_of), start=start, until=until)
