"""The record of what biaslab wrote, so that it never removes anything else."""

import hashlib
from pathlib import Path

from biaslab.running.fingerprints import text_hash

STATE = Path(".snakemake/biaslab")


def note_written(path: Path, content: Path) -> None:
    """Record that `path` is about to get this content."""
    entry = _entry(path)
    entry.parent.mkdir(parents=True, exist_ok=True)
    entry.write_text(_digest(content), encoding="ascii")


def is_ours(path: Path) -> bool:
    """Whether biaslab wrote this file and nobody has changed it since."""
    entry = _entry(path)
    return path.is_file() and entry.is_file() and entry.read_text("ascii") == _digest(path)


def _entry(path: Path) -> Path:
    return STATE / "written" / text_hash(path.as_posix())


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
