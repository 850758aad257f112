"""Keeps results that Snakemake would not look at again from going stale or missing."""

import sys
from collections.abc import Collection
from pathlib import Path

from biaslab.running.ledger import STATE, is_ours


def records_stamp() -> str:
    """An input for every rule that is as old as Snakemake's records.

    Snakemake trusts an output that it has no record of. If the records are lost, so is this file,
    and its successor is newer than every result.
    """
    stamp = STATE / "records"
    if not stamp.exists():
        STATE.mkdir(parents=True, exist_ok=True)
        stamp.touch()
    return str(stamp)


def remove_leftovers(studies: Collection[str], targets: Collection[str]) -> None:
    """Remove what killed jobs left, and untouched results that no rule makes any longer."""
    folders = [Path(top, study) for top in ("results", "figures") for study in studies]
    for path in [path for folder in folders for path in folder.rglob(".partial.[0-9]*.*")]:
        path.unlink()
    found = {path for folder in folders for path in folder.rglob("*")}
    for path in sorted(found - set(map(Path, targets))):
        if is_ours(path):
            path.unlink()
            print(f"Removed {path}: biaslab wrote it, and no longer makes it.", file=sys.stderr)
