"""`mlstm build-neologd`."""

from pathlib import Path
from typing import Annotated

import typer


def build_neologd(
    seeds: Annotated[
        list[Path], typer.Argument(help="Seed files (.csv.xz or .csv), or folders of them.")
    ],
    output: Annotated[Path, typer.Option(metavar="FILE", help="The dictionary to write.")] = Path(
        "neologd.dic"
    ),
) -> None:
    """Build the NEologd dictionary from its seed files. No system MeCab is needed."""
    from flows.cli.terminal import say
    from flows.progress import stage_progress
    from preprocessing import text

    with stage_progress("neologd") as progress:
        text.build_neologd(seeds, output, progress)
    say(f"Built {output.resolve()}. To use it, name it as neologd under [text] in the config.")
