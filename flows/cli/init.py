"""`mlstm init`."""

from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

from flows.errors import UserError


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write it.")] = Path(),
) -> None:
    """Write a commented config to start from, and folders for your news and prices."""
    from flows.config.loading import CONFIG_NAME

    config = folder / CONFIG_NAME
    if config.exists():
        raise UserError(f"{config} already exists. Edit it, or name another folder.")
    news, prices = folder / "news", folder / "prices"
    for inputs in (news, prices):
        inputs.mkdir(parents=True, exist_ok=True)
    config.write_bytes(resources.files("flows.cli").joinpath("starter.toml").read_bytes())
    typer.echo(f"Wrote {config}. Put your files in {news} and {prices}, then: mlstm run {config}")
