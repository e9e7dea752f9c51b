"""The versions of the software that results depend on."""

import platform
from contextlib import suppress
from functools import cache
from importlib import metadata

_DISTRIBUTIONS = (
    "mlstm",
    "charset-normalizer",
    "exchange_calendars",
    "fugashi",
    "ipadic",
    "mecab-python3",
    "numba",
    "numpy",
    "pandas",
    "prefect",
    "pyarrow",
    "scipy",
    "simplemma",
    "torch",
)


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in _DISTRIBUTIONS:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
