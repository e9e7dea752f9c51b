"""A feed's address, whose secrets go to the server and nowhere else."""

import hashlib
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from preprocessing.errors import SourceError, SourceRefusedError

HIDDEN_QUERY = "?…"

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_QUERY = re.compile(r"\?\S+")
# A shorter value, as in page=1, is no key, and would be found in the text too.
_MIN_KEY_CHARACTERS = 8
_LONG_PARAMETER = re.compile(rf"(?<=[?&])[^&=]+=[^&#]{{{_MIN_KEY_CHARACTERS},}}")
_LOGGERS_OF_ADDRESSES = ("urllib3.connection", "urllib3.connectionpool", "urllib3.util.retry")


def stored_address(address: str) -> str:
    """The address with a digest for its query, which still tells one feed from another."""
    start, _, query = address.partition("?")
    if not query or HIDDEN_QUERY in address:
        return address
    return start + HIDDEN_QUERY + hashlib.blake2b(query.encode(), digest_size=6).hexdigest()


@dataclass(frozen=True)
class FeedAddress:
    """As the config gives it, where `${NAME}` stands for an environment variable."""

    configured: str

    def url(self) -> str:
        """The address to ask for."""
        if name := self.missing_variable():
            raise SourceRefusedError(
                f"{stored_address(self.configured)} needs the environment variable {name}."
            )
        return _VARIABLE.sub(lambda found: self._variables[found[1]], self.configured)

    def missing_variable(self) -> str | None:
        return next((name for name, value in self._variables.items() if not value), None)

    def hide(self, content: bytes) -> bytes:
        """Feeds repeat their own address, and put its key in their links."""
        for secret, mask in self._masks:
            content = content.replace(secret, mask)
        return content

    def hide_text(self, text: str) -> str:
        return self.hide(text.encode()).decode()

    def restore(self, content: bytes) -> bytes:
        """The inverse of `hide`."""
        for secret, mask in reversed(self._masks):
            content = content.replace(mask, secret)
        return content

    @contextmanager
    def concealed(self) -> Iterator[None]:
        """Keep it out of a source's errors, and out of what urllib3 logs meanwhile."""
        loggers = list(map(logging.getLogger, _LOGGERS_OF_ADDRESSES))
        for logger in loggers:
            logger.addFilter(self._reword_record)
        try:
            yield
        except SourceError as failure:
            # In place, since a traceback shows every error of a chain.
            failure.args = (self._reword(str(failure)),)
            raise failure from None
        finally:
            for logger in loggers:
                logger.removeFilter(self._reword_record)

    @cached_property
    def _variables(self) -> dict[str, str]:
        names = _VARIABLE.findall(self.configured)
        return {name: os.environ.get(name, "").strip() for name in names}

    @cached_property
    def _masks(self) -> list[tuple[bytes, bytes]]:
        secrets = [key for key in self._variables.values() if len(key) >= _MIN_KEY_CHARACTERS]
        secrets += _LONG_PARAMETER.findall(self.configured)
        return [(text.encode(), b"[hidden %d]" % n) for n, text in enumerate(secrets)]

    def _reword(self, message: str) -> str:
        return self.hide_text(_QUERY.sub(HIDDEN_QUERY, message))

    def _reword_record(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self._reword(record.getMessage()), ()
        return True
