"""What a job is told, and its fingerprint: the same work has the same one, wherever it runs."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from biaslab.running.fingerprints import code_hash, file_hash
from biaslab.running.ledger import text_hash
from biaslab.running.load import Project
from biaslab.running.named_files import files_in, paths_in
from biaslab.running.record import versions
from biaslab.studies.step import Step, Wildcards


class Description(NamedTuple):
    text: str
    fingerprint: str
    files: list[Path]


def describe(
    project: Project,
    step: Step,
    wildcards: Wildcards,
    inputs: Mapping[str, list[str]],
    earlier: Sequence[str],
) -> Description:
    """`earlier` has the fingerprints of the jobs that make the inputs."""
    study = wildcards["study"]
    settings, keys = step.settings_for(project.studies[study], wildcards)
    seen = {key: value for key, value in settings if key in keys}
    told = {
        "run": step.run,
        "wildcards": wildcards,
        "written": json.loads(settings.model_dump_json(include=keys)),
        "seed": project.seed_of(study) if step.seeded else None,
        "inputs": inputs,
        "outputs": {name: path.format(**wildcards) for name, path in step.outputs().items()},
    }

    def portable(path: Path) -> str:
        return from_folder(path, Path.cwd(), project.root).as_posix()

    has_wording = step.sums_up or "summary" in step.reads
    files = [path for _, path in files_in(seen)]
    paths = {str(path): portable(path) for path in paths_in(seen)}
    work = [
        _essence(told, paths, keeps_credit=has_wording or bool(step.figures)),
        [(portable(path), file_hash(path, has_wording)) for path in files],
        code_hash(step.run.partition(":")[0], has_wording),
        versions(),
        earlier,
    ]
    return Description(json.dumps(told), text_hash(json.dumps(work)), files)


def from_folder(path: Path, *folders: Path) -> Path:
    """The path from the first of these folders that holds it, or else from the root."""
    whole = path.absolute()
    return next((whole.relative_to(one) for one in folders if whole.is_relative_to(one)), whole)


def _essence(told: object, paths: Mapping[str, str], keeps_credit: bool) -> object:
    """With one spelling for each path, and without the `source` of a study's `Provenance`."""
    if isinstance(told, dict):
        return {
            key: _essence(value, paths, keeps_credit)
            for key, value in told.items()
            if keeps_credit or key != "source" or "simulated" not in told
        }
    if isinstance(told, list):
        return [_essence(value, paths, keeps_credit) for value in told]
    return paths.get(told, told) if isinstance(told, str) else told
