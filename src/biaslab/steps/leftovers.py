"""Keeps results that Snakemake would not look at again from going stale or missing."""

import re
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

from biaslab.steps.ledger import STATE, is_ours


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


def products(studies: Collection[str], outputs: Iterable[str]) -> dict[str, bool]:
    """Each table and figure that any study could have, and whether a rule makes it for this one.

    `outputs` are the rules' output patterns, such as `figures/{study,a|b}/costs.png`.
    """
    is_made: dict[str, bool] = {}
    for pattern in outputs:
        if parts := re.fullmatch(r"(results|figures)/\{study,([^{}]*)\}/([^{}]+)", pattern):
            for study in studies:
                path = f"{parts[1]}/{study}/{parts[3]}"
                is_made[path] = is_made.get(path) or bool(re.fullmatch(parts[2], study))
    return is_made


def remove_leftovers(studies: Collection[str], products: dict[str, bool]) -> None:
    """Remove what killed jobs left, and untouched results that no rule makes any longer."""
    folders = [Path(top, study) for top in ("results", "figures") for study in studies]
    for path in [path for folder in folders for path in folder.rglob(".partial.[0-9]*.*")]:
        path.unlink()
    for path in (Path(path) for path, is_made in products.items() if not is_made):
        if is_ours(path):
            path.unlink()
            print(f"Removed {path}: biaslab wrote it, and no longer makes it.", file=sys.stderr)
