"""The log of a command: bare lines on a terminal, and dated ones elsewhere."""

import logging
import sys


class _StandardErrorHandler(logging.Handler):
    """Looks standard error up for each line, since a progress bar stands in for it while drawn."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


def start_log() -> None:
    handler = _StandardErrorHandler()
    layout = "%(message)s" if sys.stderr.isatty() else "%(asctime)s %(message)s"
    handler.setFormatter(logging.Formatter(layout, "%Y-%m-%d %H:%M:%S"))
    for log in map(logging.getLogger, ("mlstm", "preprocessing")):
        log.handlers = [handler]
        log.setLevel(logging.INFO)
        log.propagate = False
