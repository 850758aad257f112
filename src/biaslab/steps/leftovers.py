"""Keeps results that Snakemake would not look at again from going stale or missing."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from biaslab.steps.wiring import STATE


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
    """Remove what killed jobs left, and files that a rule once made and none makes now."""
    folders = [Path(top, study) for top in ("results", "figures") for study in studies]
    partial = [path for folder in folders for path in folder.rglob(".partial.*")]
    for path in [*partial, *(Path(path) for path, is_made in products.items() if not is_made)]:
        path.unlink(missing_ok=True)
