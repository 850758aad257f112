"""Connects rules to step scripts. The Snakefile imports this, so it stays light."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from biaslab.settings.base import Settings
from biaslab.settings.load import Project, files_in
from biaslab.steps.fingerprints import code_hash, file_hash, text_hash
from biaslab.steps.ledger import STATE

Study = TypeVar("Study", bound=Settings)
Wildcards = Mapping[str, str]
Uses = type[Settings] | Callable[[Settings, Wildcards], Settings] | None
"""What a step needs: a part class that its study inherits from, or a function that builds one."""


@dataclass(frozen=True)
class Wiring:
    project: Project

    def studies_of(
        self, *kinds: type[Study], where: Callable[[Study], object] = lambda study: True
    ) -> str:
        """A wildcard constraint for the studies of these classes that meet the condition."""
        names = [
            re.escape(name)
            for name, study in self.project.studies.items()
            if isinstance(study, kinds) and where(study)
        ]
        return "|".join(names) or "(?!)"

    def data_files(self, uses: Uses, wildcards: Wildcards) -> list[str]:
        return [str(path) for _, path in files_in(self._part(uses, wildcards)[1])]

    def step(self, script: str, uses: Uses = None, seeded: bool = False) -> dict[str, object]:
        """The `params` of a rule that runs `biaslab.steps.<script>`. A change in one reruns it."""
        module = f"biaslab.steps.{script}"

        def settings(wildcards: Wildcards) -> str:
            # Hashed, because Snakemake's report pastes params into a script without escaping them.
            return text_hash(json.dumps(self._part(uses, wildcards)[0]))

        def data(wildcards: Wildcards) -> list[str]:
            return [file_hash(Path(path)) for path in self.data_files(uses, wildcards)]

        def seed(wildcards: Wildcards) -> int | None:
            return self.project.seed_of(wildcards["study"]) if seeded else None

        def job(
            wildcards: Wildcards, input: Mapping[str, str | list[str]], output: Mapping[str, str]
        ) -> str:
            return _stored(
                {
                    "wildcards": dict(wildcards.items()),
                    "written": self._part(uses, wildcards)[0],
                    "study_seed": seed(wildcards),
                    "inputs": {k: [v] if isinstance(v, str) else list(v) for k, v in input.items()},
                    "outputs": dict(output.items()),
                }
            )

        return {
            "module": module,
            "code": lambda wildcards: code_hash(module),
            "settings": settings,
            "data": data,
            "seed": seed,
            "job": job,
        }

    def _part(self, uses: Uses, wildcards: Wildcards) -> tuple[object, Mapping[str, object]]:
        """The settings that a step uses, as JSON and as typed values."""
        study = self.project.studies[wildcards["study"]]
        if uses is None:
            return {}, {}
        part = study if isinstance(uses, type) else uses(study, wildcards)
        shape: type[Settings] = uses if isinstance(uses, type) else type(part)
        keys = set(shape.model_fields)
        typed = {key: value for key, value in part if key in keys}
        return json.loads(part.model_dump_json(include=keys)), typed


def _stored(description: Mapping[str, object]) -> str:
    """A file that holds the description, which keeps users' text out of shell commands."""
    text = json.dumps(description)
    path = STATE / f"{text_hash(text)}.json"
    if not path.exists():
        STATE.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_text(text, encoding="utf-8")
        partial.replace(path)
    return str(path)
