"""Running the configured sources into the work folder's record."""

from flows.collect.run import collect, parse_again

__all__ = ["collect", "parse_again"]
