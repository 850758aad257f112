"""The record of what biaslab wrote, so that it never removes anything else."""

import hashlib
import json
import os
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

STATE = Path(".snakemake/biaslab")
_UNFINISHED = "unfinished"


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def save_state(path: Path, text: str) -> None:
    """Write a file under `STATE`, whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(token_hex(8))
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


@contextmanager
def partial_file(path: Path) -> Iterator[Path]:
    """A place beside `path` for its next content. It is on record, in case the job is killed."""
    partial = path.with_name(f".partial.{token_hex(4)}.{path.name}")
    save_state(_entry(partial), _UNFINISHED)
    try:
        yield partial
    finally:
        remove(partial)


def publish(partial: Path, path: Path, fingerprint: str) -> None:
    """Give a complete file its name, and record which job made it."""
    with partial.open("r+b") as file:  # Windows flushes only files that are open for writing.
        os.fsync(file.fileno())
    save_state(_entry(path), f"{digest(partial)} {fingerprint}")
    partial.replace(path)


def remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    _entry(path).unlink(missing_ok=True)


def is_ours(path: Path) -> bool:
    """Whether biaslab wrote this file and nobody has changed it since."""
    if path.is_symlink() or not path.is_file():
        return False
    content, _ = _recorded(path)
    return content == _UNFINISHED or content == digest(path) or _is_from_first_release(path)


def is_unfinished(path: Path) -> bool:
    return _recorded(path)[0] == _UNFINISHED


def made_by(path: Path) -> str:
    """The fingerprint of the job that last wrote this file."""
    return _recorded(path)[1]


def _recorded(path: Path) -> tuple[str, str]:
    entry = _entry(path)
    content, _, fingerprint = (entry.read_text("utf-8") if entry.is_file() else "").partition(" ")
    return content, fingerprint


def _entry(path: Path) -> Path:
    return STATE / "written" / text_hash(path.as_posix())


def _is_from_first_release(path: Path) -> bool:
    """0.1.0 kept no ledger, but its Snakemake noted each output's command and date."""
    name = urlsafe_b64encode(path.as_posix().encode()).decode()
    try:
        noted = json.loads(Path(".snakemake/metadata", name).read_bytes())
        is_untouched = abs(noted["endtime"] - path.stat().st_mtime) < 1e-3
        return bool(is_untouched and " -m biaslab.steps." in noted["shellcmd"])
    except (OSError, ValueError, KeyError, TypeError):
        return False
