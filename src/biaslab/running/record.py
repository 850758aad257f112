"""What the report says about how a study ran."""

import json
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

from biaslab import __version__
from biaslab.running.named_files import paths_in
from biaslab.settings.base import Settings

_LIBRARIES = ("snakemake", "numpy", "scipy", "pandas", "matplotlib")


class Record(Settings):
    seed: int
    study: dict[str, object]
    versions: dict[str, str]


def record_of(study: Settings, seed: int) -> Record:
    """The study with every default filled in. Reports get shared, so files go by name alone."""
    text = study.model_dump_json(exclude_none=True)
    for path in paths_in(study):
        text = text.replace(_quoted(path), _quoted(Path(path.name)))
    return Record(seed=seed, study=json.loads(text), versions=versions())


@cache
def versions() -> dict[str, str]:
    """The software that decides the results. Every job reruns when one changes."""
    libraries = {library: version(library) for library in _LIBRARIES}
    return {"biaslab": __version__, "python": platform.python_version(), **libraries}


def _quoted(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)
