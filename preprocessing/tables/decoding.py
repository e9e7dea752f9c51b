"""The text of a file."""

from pathlib import Path

import charset_normalizer

from preprocessing.errors import InputError
from preprocessing.limits import MAX_TEXT_FILE_BYTES
from preprocessing.tables.sheet import check_size
from preprocessing.tables.table import USUAL_STYLE, FileStyle

_USUAL_ENCODINGS = {
    "ja": ["utf_8", "utf_16", "cp932", "euc_jp"],
    "en": ["utf_8", "utf_16", "cp1252"],
}


def read_text(path: Path, style: FileStyle = USUAL_STYLE) -> str:
    """Decode a file in the style's encoding, or else in one that is usual for its language."""
    check_size(path, path.stat().st_size, MAX_TEXT_FILE_BYTES)
    encodings = [style.encoding] if style.encoding else _USUAL_ENCODINGS[style.language]
    # Tables of codes and numbers look like noise, so no amount of noise rules an encoding out.
    matches = charset_normalizer.from_bytes(
        path.read_bytes(), cp_isolation=encodings, threshold=10, preemptive_behaviour=False
    )
    # Best first, but bytes are never valid UTF-8 by chance, however odd they look.
    match = max(matches, key=lambda match: "utf_8" in match.could_be_from_charset, default=None)
    if match is None:
        raise InputError(
            f"{path} is not text in {' or '.join(encodings)}. Save it as UTF-8, or set `encoding`."
        )
    return str(match).removeprefix("\ufeff")
