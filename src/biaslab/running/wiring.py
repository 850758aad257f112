"""Turns the studies' lists of steps into rules. The Snakefile imports this, so it stays light."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from biaslab.running.description import Description, describe, from_folder
from biaslab.running.ledger import STATE, made_by, save_state
from biaslab.running.load import Project
from biaslab.running.record import record_of
from biaslab.studies.kinds import STEPS, steps_of
from biaslab.studies.step import Step, Wildcards, concerns

INDEX = Path("results/index.html")


@dataclass(frozen=True)
class Wiring:
    """Two kinds may share a rule's name if their steps have the same outputs."""

    project: Project
    _asked: set[str] = field(default_factory=set)
    _descriptions: dict[tuple[str, ...], Description] = field(default_factory=dict)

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
            files={"report": "report.html", "findings": "findings.html"},
            sums_up=True,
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
        paths = [path for study in self.steps for path in self.outputs(study)]
        return [path.as_posix() for path in (*paths, INDEX)]

    def outputs(self, study: str) -> dict[Path, tuple[str, Wildcards]]:
        """Each of a study's files, with the rule and the wildcards of the job that makes it."""
        return {
            Path(pattern.format(**wildcards)): (rule, wildcards)
            for rule, step in self.steps[study].items()
            for wildcards in self._jobs(study, step)
            for pattern in step.outputs().values()
        }

    def asked_for(self) -> list[str]:
        """The studies that Snakemake has planned jobs for."""
        return [study for study in self.steps if study in self._asked]

    def is_current(self, path: Path) -> bool:
        """Whether this file of a study was made from today's settings, data and code."""
        job = self.outputs(path.parts[1])[path]
        return path.is_file() and made_by(path) == self._described(*job).fingerprint

    def inputs(self, rule: str, wildcards: Wildcards) -> dict[str, list[str]]:
        """The outputs of other steps that this job reads."""
        study = wildcards["study"]
        sources = self.steps[study][rule].sources(list(self.steps[study].values()))
        return {name: self._paths(study, step, name, wildcards) for name, step in sources.items()}

    def data_files(self, rule: str, wildcards: Wildcards) -> list[str]:
        """The user's files in this job's settings, as far as they lie in the working folder."""
        near = [from_folder(path, Path.cwd()) for path in self._described(rule, wildcards).files]
        # Snakemake would take braces for a wildcard.
        return [p.as_posix() for p in near if not p.is_absolute() and not set(str(p)) & set("{}")]

    def job_file(self, rule: str, wildcards: Wildcards) -> str:
        """A file that describes the job, which keeps users' text out of shells.

        Its name is the job's fingerprint, so that Snakemake reruns the job when that changes.
        """
        self._asked.add(wildcards["study"])
        description = self._described(rule, wildcards)
        path = STATE / f"{description.fingerprint}.json"
        if not path.is_file() or path.read_text("utf-8") != description.text:
            save_state(path, description.text)
        return path.as_posix()

    def _jobs(self, study: str, step: Step) -> list[Wildcards]:
        return [{"study": study, **part} for part in step.parts(self.project.studies[study])]

    def _paths(
        self, study: str, step: Step, name: str, reader: Wildcards | None = None
    ) -> list[str]:
        pattern, asking = step.outputs()[name], dict((reader or {}).items())
        return [pattern.format(**job) for job in self._jobs(study, step) if concerns(asking, job)]

    def _described(self, rule: str, wildcards: Wildcards) -> Description:
        values = dict(sorted(wildcards.items()))
        key = (rule, *values.values())
        if key not in self._descriptions:
            study, steps = values["study"], self.steps[values["study"]]
            before = {step.rule: step for step in steps[rule].sources([*steps.values()]).values()}
            earlier = [
                self._described(name, job).fingerprint
                for name, step in before.items()
                for job in self._jobs(study, step)
                if concerns(values, job)
            ]
            inputs = self.inputs(rule, values)
            self._descriptions[key] = describe(self.project, steps[rule], values, inputs, earlier)
        return self._descriptions[key]


def records_stamp() -> str:
    """An input for every rule that is as old as Snakemake's records.

    Snakemake trusts an output that it has no record of. If the records are lost, so is this file,
    and its successor is newer than every result.
    """
    stamp = STATE / "records"
    if not stamp.exists():
        save_state(stamp, "")
    return stamp.as_posix()
