"""`mlstm init`."""

from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

from flows.errors import UserError


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write it.")] = Path(),
) -> None:
    """Write a commented config to start from."""
    config = folder / "mlstm.toml"
    if config.exists():
        raise UserError(f"{config} already exists. Edit it, or name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    config.write_bytes(resources.files("flows.cli").joinpath("starter.toml").read_bytes())
    typer.echo(f"Wrote {config}. Point it at your news and prices, then: mlstm run {config}")
