"""Turns the studies' lists of steps into rules. The Snakefile imports this, so it stays light."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from biaslab.running.fingerprints import code_hash, file_hash, text_hash
from biaslab.running.ledger import STATE
from biaslab.running.load import Project, files_in
from biaslab.running.record import record_of
from biaslab.studies.kinds import STEPS, steps_of
from biaslab.studies.step import Step, Wildcards


@dataclass(frozen=True)
class Wiring:
    """Two kinds may share a rule's name if their steps have the same outputs."""

    project: Project

    @cached_property
    def rules(self) -> dict[str, Step]:
        """Every rule, whether or not a study of this project has it."""
        return {step.rule: step for steps in (*STEPS.values(), self._shared) for step in steps}

    @cached_property
    def steps(self) -> dict[str, dict[str, Step]]:
        """Each study's steps, by rule."""
        return {
            name: {step.rule: step for step in (*steps_of(study), *self._shared)}
            for name, study in self.project.studies.items()
        }

    @cached_property
    def _shared(self) -> list[Step]:
        page = Step(
            "findings_page",
            "biaslab.running.findings_page:write",
            lambda study, wildcards: record_of(study, self.project.seed),
            reads=["summary"],
            files={"findings": "findings.html"},
        )
        return [page]

    def studies_with(self, rule: str) -> str:
        """A wildcard constraint."""
        names = [re.escape(study) for study, steps in self.steps.items() if rule in steps]
        return "|".join(names) or "(?!)"

    def log(self, rule: str) -> str:
        parts = re.findall(r"\{\w+\}", next(iter(self.rules[rule].files.values()), ""))
        return f"logs/{{study}}/{'.'.join([rule, *parts])}.log"

    def targets(self) -> list[str]:
        return [
            path
            for study, steps in self.steps.items()
            for step in steps.values()
            for name in step.outputs()
            for path in self._paths(study, step, name)
        ]

    def inputs(self, rule: str, wildcards: Wildcards) -> dict[str, list[str]]:
        """The outputs of other steps that this job reads."""
        study = wildcards["study"]
        sources = self.steps[study][rule].sources(list(self.steps[study].values()))
        return {name: self._paths(study, step, name) for name, step in sources.items()}

    def data_files(self, rule: str, wildcards: Wildcards) -> list[str]:
        """The user's files in this job's settings."""
        study = wildcards["study"]
        part, keys = self.steps[study][rule].settings_for(self.project.studies[study], wildcards)
        return [str(path) for _, path in files_in({k: value for k, value in part if k in keys})]

    def params(self, rule: str) -> Mapping[str, Callable[..., object]]:
        """A change in one of these reruns the job."""

        def code(wildcards: Wildcards) -> str:
            return code_hash(self.steps[wildcards["study"]][rule].run.partition(":")[0])

        def data(wildcards: Wildcards) -> list[str]:
            return [file_hash(Path(path)) for path in self.data_files(rule, wildcards)]

        return {"code": code, "data": data, "job": lambda wildcards: self._job(rule, wildcards)}

    def _paths(self, study: str, step: Step, name: str) -> list[str]:
        parts = step.parts(self.project.studies[study])
        return [step.outputs()[name].format(study=study, **part) for part in parts]

    def _job(self, rule: str, wildcards: Wildcards) -> str:
        """A file that describes the job, named by its hash. It keeps users' text out of shells."""
        study, values = wildcards["study"], dict(wildcards.items())
        step = self.steps[study][rule]
        part, keys = step.settings_for(self.project.studies[study], wildcards)
        description = {
            "run": step.run,
            "wildcards": values,
            "written": json.loads(part.model_dump_json(include=keys)),
            "seed": self.project.seed_of(study) if step.seeded else None,
            "inputs": self.inputs(rule, wildcards),
            "outputs": {name: path.format(**values) for name, path in step.outputs().items()},
        }
        text = json.dumps(description)
        path = STATE / f"{text_hash(text)}.json"
        if not path.exists():
            STATE.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(f".{os.getpid()}")
            partial.write_text(text, encoding="utf-8")
            partial.replace(path)
        return str(path)
