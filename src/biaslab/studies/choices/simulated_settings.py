"""Choices that a study simulates, in place of reading a file."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from biaslab.errors import InputError
from biaslab.models.base import Fault
from biaslab.models.checks import find_fault, find_task_fault
from biaslab.models.settings import ModelSettings, rules
from biaslab.settings.base import Count, Probability, Settings, fault_at
from biaslab.settings.files import TableFile
from biaslab.tasks.common.base import Task
from biaslab.tasks.common.catalog import AnyTask
from biaslab.tasks.common.play import columns_given
from biaslab.tasks.common.settings import known_tasks

MOST_EPISODES = 1_000_000
MOST_HYPOTHESES = 10_000_000
World = str | tuple[Probability, ...]


class Episodes(Settings):
    episodes: Count = Field(
        default=1, le=MOST_EPISODES, description="Episodes per participant and condition."
    )
    world: World | None = Field(
        default=None,
        description="The true world, or each arm's true chance. Default: drawn for each episode.",
    )


class Simulation(Episodes):
    """Seeded episodes, played by agents that the config names."""

    simulate: dict[str, ModelSettings] = Field(
        min_length=1,
        description="The agents, by name. Each is a whole model: it takes no shared priors.",
    )
    participants: Count = Field(
        default=1, description="Participants per agent. Each draws its values from the priors once."
    )

    def names_of(self, agent: str) -> list[str]:
        if self.participants == 1:
            return [agent]
        return [f"{agent}_{number + 1}" for number in range(self.participants)]

    @model_validator(mode="after")
    def _check_size_and_names(self) -> Self:
        if (count := len(self.simulate) * self.participants * self.episodes) > MOST_EPISODES:
            raise ValueError(
                f"that makes {count:,} episodes, and the most is {MOST_EPISODES:,}. "
                "Lower `participants` or `episodes`."
            )
        for name in self.simulate:
            if not name or name != " ".join(name.split()):
                raise fault_at("simulate", f"{name!r} is blank or has stray spaces. Rename it.")
        return self

    def find_fault(self, specs: Sequence[AnyTask]) -> Fault | None:
        """The first fault that shows without reading a file, keyed from the study."""
        for spec in specs:
            if not spec.has_length:
                return f"task.{spec.length_key}", "simulated episodes need a length. Add this key."
        tasks = known_tasks(specs)
        return self.find_task_fault(tasks)

    def find_task_fault(self, tasks: Sequence[Task]) -> Fault | None:
        for name, model in self.simulate.items():
            if fault := find_agent_fault(model, tasks):
                return f"choices.simulate.{name}.{fault[0]}".rstrip("."), fault[1]
        for task in tasks:
            if message := world_fault(self.world, task):
                return "choices.world", message
        return None


def find_agent_fault(model: ModelSettings, tasks: Sequence[Task]) -> Fault | None:
    """Why this model cannot act in these tasks."""
    if fault := find_fault(model):
        return fault
    # A built-in rule's wide default is for fitting: nobody means to simulate from it unawares.
    for name, prior in model.numeric_priors().items():
        if (
            prior.family
            and model.model in rules().values()
            and name not in model.stated() | model.utility
        ):
            return name, f"the rule {model.rule.name!r} needs a value or a prior for this. Add one."
    if model.size > MOST_HYPOTHESES:
        return "", f"{model.size:,} combinations of values. Use at most {MOST_HYPOTHESES:,}."
    for task in tasks:
        if fault := find_task_fault(model, task):
            return fault
        given = {*columns_given(task), *dir(task)} if model.model.columns else set()
        for name in {*task.columns, *model.model.columns} - given if given else ():
            return (
                "rule",
                f"it reads {name!r}, which this task does not simulate. Use one that does.",
            )
    return None


def world_fault(world: World | None, task: Task) -> str | None:
    try:
        if world is not None:
            task._given_world(world, 1)
    except InputError as error:
        return str(error)
    return None


def _typed_source(written: object) -> object:
    """Pick the class first, so that a fault is reported against the one that was meant."""
    if isinstance(written, Settings):
        return written
    keys = written.keys() if isinstance(written, dict) and "path" not in written else ()
    is_simulated = any(key in Simulation.model_fields for key in keys)
    return (Simulation if is_simulated else TableFile).model_validate(written)


ChoiceSource = Annotated[TableFile | Simulation, BeforeValidator(_typed_source)]
