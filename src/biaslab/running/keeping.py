"""Keeps users' files through a build, and clears away only biaslab's own."""

import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from itertools import count
from pathlib import Path

from biaslab.running import ledger


def copy_aside(outputs: Iterable[Path]) -> dict[Path, Path]:
    """A copy of each file of someone else's that lies where a job may write.

    Snakemake deletes a job's outputs before it starts the job.
    """
    copies = {}
    for path in outputs:
        if (path.is_file() or path.is_symlink()) and not ledger.is_ours(path):
            names = (path.with_stem(f"{path.stem}.kept-{number}") for number in count(1))
            copies[path] = next(name for name in names if not os.path.lexists(name))
            shutil.copy2(path, copies[path], follow_symlinks=False)
    return copies


def drop_spare(copies: Mapping[Path, Path]) -> dict[Path, Path]:
    """Remove the copies whose originals are as they were. Returns the others."""
    needed = {}
    for path, copy in copies.items():
        if _content(path) == _content(copy):
            copy.unlink(missing_ok=True)
        else:
            needed[path] = copy
    return needed


def remove_leftovers(studies: Collection[str], outputs: Collection[Path]) -> list[Path]:
    """Remove what killed jobs left. Remove and return our own results that no rule makes."""
    folders = [Path(top, study) for top in ("results", "figures") for study in studies]
    found = {path for folder in folders for path in folder.rglob("*")}
    leftovers = sorted(filter(ledger.is_ours, found.difference(outputs)))
    results = [path for path in leftovers if not ledger.is_unfinished(path)]
    for path in leftovers:
        ledger.remove(path)
    return results


def _content(path: Path) -> object:
    if path.is_symlink():
        return path.readlink()
    return path.is_file() and ledger.digest(path)
