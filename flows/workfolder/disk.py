"""File operations that the work folder's promises rest on."""

import hashlib
import os
import shutil
from pathlib import Path


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_intact(path: Path, digest: str) -> bool:
    return path.is_file() and sha256(path) == digest


def fresh_folder(path: Path) -> Path:
    """An empty folder at `path`, in place of whatever a killed run left there."""
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True)
    return path


def move_durably(source: Path, target: Path) -> None:
    """Rename a file or folder such that, even after a power cut, `target` is absent or whole."""
    for path in (*source.rglob("*"), source):
        _flush(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
    _flush(target.parent)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
