"""Keeps results that Snakemake would not look at again from passing as current."""

import re
from collections.abc import Collection, Iterable, Sequence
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


def remove_leftovers(studies: Collection[str], outputs: Iterable[str]) -> None:
    """Remove what killed jobs left, and files that a rule once made and none makes now.

    `outputs` are the rules' output patterns, such as `figures/{study,a|b}/costs.png`.
    """
    makers: dict[tuple[str, str], list[str]] = {}
    for pattern in outputs:
        if parts := re.fullmatch(r"(results|figures)/\{study,([^{}]*)\}/([^{}]+)", pattern):
            makers.setdefault((parts[1], parts[3]), []).append(parts[2])
    for study in studies:
        for folder in ("results", "figures"):
            for partial in Path(folder, study).rglob(".partial.*"):
                partial.unlink(missing_ok=True)
        for (folder, name), constraints in makers.items():
            if not _matches_any(study, constraints):
                Path(folder, study, name).unlink(missing_ok=True)


def _matches_any(study: str, constraints: Sequence[str]) -> bool:
    return any(re.fullmatch(constraint, study) for constraint in constraints)
