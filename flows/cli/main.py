"""The `mlstm` program: its commands, its log and its exits."""

import logging
import sys

import typer

from flows.cli.collect import collect
from flows.cli.dictionary import build_neologd
from flows.cli.export import export
from flows.cli.run import run
from flows.errors import EXPLAINED_ERRORS

app = typer.Typer(
    help="Which kinds of news move trading in which stocks, and what prices do next.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (run, collect, build_neologd, export):
    app.command()(command)


@app.callback()
def _start_log() -> None:
    handler = logging.StreamHandler()
    layout = "%(message)s" if sys.stderr.isatty() else "%(asctime)s %(message)s"
    handler.setFormatter(logging.Formatter(layout, "%Y-%m-%d %H:%M:%S"))
    log = logging.getLogger("mlstm")
    log.handlers = [handler]
    log.setLevel(logging.INFO)
    log.propagate = False


def main() -> None:
    try:
        app(prog_name="mlstm")
    except EXPLAINED_ERRORS as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error}. Check the disk's space and permissions, then run again.")
