"""Telling the desk how a night went."""

import html
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import requests

from flows.errors import EXPLAINED_ERRORS
from flows.progress import log

WEBHOOK_VARIABLE = "MLSTM_WEBHOOK_URL"
"""The address is itself a secret, so it comes from the environment and is never logged."""
TIMEOUT_SECONDS = 10


@contextmanager
def failure_notified() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # The text of an unforeseen error could hold anything, so only its kind leaves the machine.
        is_worded = isinstance(error, (*EXPLAINED_ERRORS, OSError, SystemExit))
        notify("failure", str(error) if is_worded else type(error).__name__)
        raise


def notify(status: Literal["success", "failure"], message: str, **facts: str | int) -> None:
    """Post to the webhook, if there is one. Its faults never change the run's outcome."""
    url = os.environ.get(WEBHOOK_VARIABLE)
    if not url:
        return
    # Chat services show `text`, and would act on <...> in a quoted headline or file name.
    text = html.escape(f"mlstm nightly, {status}: {message}", quote=False)
    body: dict[str, str | int] = {"status": status, "message": message, "text": text, **facts}
    try:
        with requests.post(
            url, json=body, timeout=TIMEOUT_SECONDS, allow_redirects=False, stream=True
        ) as reply:
            fault = None if reply.status_code < 300 else f"status {reply.status_code}"
    except (requests.RequestException, ValueError) as error:
        fault = type(error).__name__
    if fault:
        log.warning("The webhook in %s was not reached (%s).", WEBHOOK_VARIABLE, fault)
