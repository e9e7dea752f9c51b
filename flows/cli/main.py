"""The `mlstm` program: its commands, its log and its exits."""

import logging
import sys

import typer

from flows.cli.collect import collect
from flows.cli.dictionary import build_neologd
from flows.cli.export import export
from flows.cli.init import init
from flows.cli.inspect import stages, status, topics
from flows.cli.run import demo, run
from flows.errors import EXPLAINED_ERRORS

app = typer.Typer(
    help="Which kinds of news move trading in which stocks, and what prices do next.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
COMMANDS = (demo, init, run, status, topics, stages, collect, export, build_neologd)
for command in COMMANDS:
    app.command()(command)


class _StandardErrorHandler(logging.Handler):
    """Looks standard error up for each line, since a progress bar stands in for it while drawn."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


@app.callback()
def _start_log() -> None:
    handler = _StandardErrorHandler()
    layout = "%(message)s" if sys.stderr.isatty() else "%(asctime)s %(message)s"
    handler.setFormatter(logging.Formatter(layout, "%Y-%m-%d %H:%M:%S"))
    for log in map(logging.getLogger, ("mlstm", "preprocessing")):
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
