"""How a kind of study lists its work. The workflow and `analyse` both run these lists."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from biaslab.settings.base import Settings

Wildcards = Mapping[str, str]


def each_job(study: Any) -> list[Wildcards]:
    """The parts of a step that a study's `jobs` splits."""
    return [{"part": str(part)} for part in range(1, study.jobs + 1)]


@dataclass(frozen=True)
class Step:
    """A function from settings and tables to tables or figures, and the rule that runs it."""

    rule: str
    run: str
    """`module:function`. A module that starts with a dot lies in the kind's folder."""
    uses: type[Settings] | Callable[[Any, Wildcards], Settings] | None = None
    """All the settings that it sees: a class that the study inherits from, or their maker."""
    reads: Sequence[str] = ()
    """Tables and files of earlier steps. Those that this study lacks are left out."""
    tables: Sequence[str] = ()
    figures: Sequence[str] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    """Other outputs: each name with its path in the study's results."""
    sums_up: bool = False
    """Whether it comes after every table and figure of the study, and may read them all."""
    seeded: bool = False
    when: Callable[[Any], object] = lambda study: True
    parts: Callable[[Any], Sequence[Wildcards]] = lambda study: [{}]
    """A job each. The paths in `files` name these wildcards."""
    mem_mb: int = 1000
    minutes: int = 10

    def outputs(self) -> dict[str, str]:
        """Path patterns by name. A figure gives `<name>_png` and `<name>_pdf`."""
        files = {name: f"{name}.csv" for name in self.tables} | dict(self.files)
        return {name: f"results/{{study}}/{path}" for name, path in files.items()} | {
            f"{name}_{form}": f"figures/{{study}}/{name}.{form}"
            for name in self.figures
            for form in ("png", "pdf")
        }

    def settings_for(self, study: Settings, wildcards: Wildcards) -> tuple[Settings, set[str]]:
        """Settings, and which of their keys this step sees."""
        if self.uses is None:
            return study, set()
        if isinstance(self.uses, type):
            shape: type[Settings] = self.uses
            return study, set(shape.model_fields)
        part = self.uses(study, wildcards)
        return part, set(type(part).model_fields)

    def sources(self, steps: Sequence["Step"]) -> dict[str, "Step"]:
        """Each input's name, with the one among a study's steps that makes it."""
        return {
            name: step
            for step in steps
            if step.rule != self.rule
            for name in step.outputs()
            if name in self.reads or (self.sums_up and name not in step.files and not step.sums_up)
        }


def concerns(job: Wildcards, source: Wildcards) -> bool:
    """Whether a job reads what another made. A job for one model reads only that model's."""
    return "model" not in job or source.get("model", job["model"]) == job["model"]


def summary_step(rule: str, uses: type[Settings], run: str = ".summary:write") -> Step:
    return Step(rule, run, uses, files={"summary": "summary.md"}, sums_up=True, mem_mb=2000)
