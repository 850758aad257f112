"""The kinds of study: every folder here whose `steps.py` has `STUDY` and `STEPS`."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

from biaslab.settings.base import Settings
from biaslab.studies.step import Step

FOLDER = Path(__file__).parent
_LISTS = {
    path.parent.name: import_module(f"{__package__}.{path.parent.name}.steps")
    for path in sorted(FOLDER.glob("*/steps.py"))
}

KINDS: dict[str, type[Settings]] = {kind: module.STUDY for kind, module in _LISTS.items()}
STEPS: dict[str, list[Step]] = {
    kind: [
        replace(step, run=f"{module.__package__}{step.run}") if step.run[0] == "." else step
        for step in module.STEPS
    ]
    for kind, module in _LISTS.items()
}


def kind_of(study: Settings) -> str:
    return next(kind for kind, shape in KINDS.items() if type(study) is shape)


def steps_of(study: Settings) -> list[Step]:
    """This study's steps, each after those whose outputs it reads."""
    return [step for step in STEPS[kind_of(study)] if step.when(study)]
