"""The task of a `choices` study: a built-in one by name, or the user's own table."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from biaslab.errors import listed, suggest
from biaslab.planning.task import Task
from biaslab.settings.base import NOT_YES_NO, Count, NonNegative, Positive, Settings, fault_at
from biaslab.settings.files import TableFile
from biaslab.tasks.bernoulli_bandit import bernoulli_bandit
from biaslab.tasks.gridworld import gridworld
from biaslab.tasks.prize_bandit import prize_bandit
from biaslab.tasks.procrastination import procrastination

MOST_DAYS = 10_000
Days = Annotated[int, Field(ge=0, le=MOST_DAYS), NOT_YES_NO]
BetaPrior = tuple[Positive, Positive]
_HORIZON = "The number of actions in an episode. The choices' own column overrides it."


class BuiltInTask(Settings):
    def build(self) -> Task:
        """The task. Where the choices are to give its length, it is as short as can be."""
        raise NotImplementedError

    @model_validator(mode="after")
    def _check_by_building(self) -> Self:
        self.build()
        return self


class ProcrastinationTask(BuiltInTask):
    """Each day, wait or do the work."""

    name: Literal["procrastination"] = Field(description="The built-in task.")
    deadline: Days | None = Field(
        default=None,
        description="The last day, from 0, on which work is on time. A column overrides it.",
    )
    late_days: Days = Field(
        default=0, description="Further days on which work still earns the reward, at `late_cost`."
    )

    def build(self) -> Task:
        return procrastination(self.deadline or 0, self.late_days)


class PrizeBanditTask(BuiltInTask):
    """Arms that each hide one prize, which arrives a step after the pull."""

    name: Literal["prize_bandit"] = Field(description="The built-in task.")
    horizon: Count | None = Field(default=None, description=_HORIZON)
    arms: dict[str, dict[str, NonNegative]] | None = Field(
        default=None,
        description="Per arm, the believed chance of each prize. Default: chocolate or champagne.",
    )

    def build(self) -> Task:
        return prize_bandit(self.horizon or 1, self.arms)


class BernoulliBanditTask(BuiltInTask):
    """Arms that pay 1 or 0, each with an unknown chance."""

    name: Literal["bernoulli_bandit"] = Field(description="The built-in task.")
    horizon: Count | None = Field(default=None, description=_HORIZON)
    arms: Count | tuple[str, ...] = Field(
        default=2, description="The arms' names, or their number to name them arm0, arm1, ..."
    )
    prior: BetaPrior | tuple[BetaPrior, ...] = Field(
        default=(1.0, 1.0), description="`[a, b]` of the Beta prior on every arm, or one per arm."
    )

    def build(self) -> Task:
        return bernoulli_bandit(self.horizon or 1, self.arms, self.prior)


class GridworldTask(BuiltInTask):
    """A walk to one of several restaurants."""

    name: Literal["gridworld"] = Field(description="The built-in task.")
    map: str | tuple[str, ...] = Field(
        description="Rows of `#` wall, `.` street, `@` start and a letter per restaurant."
    )
    restaurants: dict[str, str] = Field(description="The name of each letter: `{V: veg}`.")
    horizon: Count | None = Field(default=None, description=_HORIZON)
    may_be_closed: tuple[str, ...] = Field(
        default=(), description="Restaurants that an agent may believe closed."
    )

    def build(self) -> Task:
        return gridworld(self.map, self.restaurants, self.horizon or 1, self.may_be_closed)


class TableTask(Settings):
    """The user's own task."""

    table: TableFile = Field(
        description="Columns `world, state, action, next_state, probability`, then the features."
    )
    start: str = Field(description="The state in which every episode starts.")
    horizon: Count | None = Field(default=None, description=_HORIZON)


AnyTask = ProcrastinationTask | PrizeBanditTask | BernoulliBanditTask | GridworldTask | TableTask
_BY_NAME: dict[str, type[AnyTask]] = {
    "procrastination": ProcrastinationTask,
    "prize_bandit": PrizeBanditTask,
    "bernoulli_bandit": BernoulliBanditTask,
    "gridworld": GridworldTask,
}


def length_key(task: AnyTask) -> str:
    """The key that gives this task its length."""
    return "deadline" if isinstance(task, ProcrastinationTask) else "horizon"


def has_length(task: AnyTask) -> bool:
    return getattr(task, length_key(task)) is not None


def _typed_task(written: object) -> object:
    """Pick the class first, so that a fault is reported against the task that was meant."""
    if isinstance(written, Settings):
        return written
    if not isinstance(written, dict) or not written.keys() & {"name", "table"}:
        raise ValueError(
            "a task needs `name` or `table`. Write {table: task.csv, start: s0, horizon: 5}, "
            f"or {{name: ...}} with one of {listed(_BY_NAME)}."
        )
    if "table" in written:
        return TableTask.model_validate(written)
    name = str(written["name"])
    if name not in _BY_NAME:
        raise fault_at("name", f"{name!r} is not a built-in task. {suggest(name, _BY_NAME)}")
    return _BY_NAME[name].model_validate(written)


TaskSettings = Annotated[AnyTask, BeforeValidator(_typed_task)]
