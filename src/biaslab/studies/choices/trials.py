"""Observed choices, checked against their task and laid out as arrays."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from biaslab.arrays import Bools, Floats, Ints
from biaslab.errors import InputError, listed, place, suggest
from biaslab.planning.ragged import groups
from biaslab.planning.task import Task
from biaslab.planning.walk import StepError, Walk, walk_choices
from biaslab.studies.choices.submissions import as_daily_choices
from biaslab.tasks.bernoulli_bandit import BernoulliBandit
from biaslab.tasks.procrastination import Procrastination
from biaslab.tasks.settings import MOST_DAYS


@dataclass(frozen=True)
class Tasks:
    """The task, and what stands in for it in some conditions."""

    usual: Task
    by_condition: Mapping[str, Task] = field(default_factory=dict)
    has_deadline: bool = True
    """False if only the episodes have deadlines, so that the usual task's is a placeholder."""

    def of(self, condition: str, deadline: int | None = None) -> Task:
        task = self.by_condition.get(condition, self.usual)
        if isinstance(task, Procrastination) and deadline is not None:
            return task.with_deadline(deadline)
        return task


@dataclass(frozen=True)
class Stage:
    """The rows that share one task, followed through it."""

    task: Task
    rows: Ints
    walk: Walk


@dataclass(frozen=True)
class Trials:
    """A row per action, sorted by person, episode and step."""

    table: pd.DataFrame
    tasks: Tasks
    stages: Sequence[Stage]
    people: list[str]
    person: Ints
    episode: Ints
    step: Ints
    action: Ints
    """Indexes `tasks.usual.actions`, as do the columns of `menu`."""
    previous: Ints
    """The action before, or -1 at the start of an episode."""
    menu: Bools
    count: Floats
    """How often the row's episode happened."""
    horizon: int
    """That of the longest episode."""

    def __len__(self) -> int:
        return len(self.action)

    @cached_property
    def unit(self) -> Ints:
        """Numbers each participant in each of their conditions, in order of appearance."""
        condition = pd.factorize(self.table["condition"])[0]
        unit = pd.factorize(self.person * (condition.max() + 1) + condition)[0]
        return np.asarray(unit, dtype=np.int64)

    @property
    def learns(self) -> bool:
        """Whether an outcome can tell anyone anything."""
        return any(stage.walk.situations.graph.learns for stage in self.stages)

    def fault(self, row: int, problem: str) -> InputError:
        return _fault(self.table, row, problem)

    def last_choice(self) -> "Trials":
        """The last row alone, for a rule that remembers no more than its situation tells."""
        stage, last = max(self.stages, key=lambda stage: stage.rows[-1]), slice(-1, None)
        walk, zero = stage.walk, np.zeros(1, dtype=np.int64)
        walk = Walk(walk.situations, walk.situation[last], walk.action[last], walk.menu[last])
        names = ("step", "action", "previous", "menu", "count")
        return replace(
            self,
            table=self.table.iloc[last],
            stages=[Stage(stage.task, zero, walk)],
            people=self.people[last],
            person=zero,
            episode=zero,
            **{name: getattr(self, name)[last] for name in names},
        )

    def share(self, part: int, parts: int) -> slice:
        """The rows of one of several runs of people, which are about equally many."""
        first, end = (len(self.people) * edge // parts for edge in (part, part + 1))
        return slice(*map(int, np.searchsorted(self.person, [first, end])))


def follow(
    choices: pd.DataFrame, tasks: Tasks, actions: Mapping[str, Sequence[str]] | None = None
) -> Trials:
    """Check a choices table, as its reader returns it, against the tasks.

    `actions` gives the table's own labels for the task's actions.
    """
    _check_columns(choices, tasks)
    if "action" not in choices:
        table = as_daily_choices(choices, late_days_of(choices, tasks))
    else:
        meanings = {label: name for name, labels in (actions or {}).items() for label in labels}
        table = choices.assign(action=choices["action"].replace(meanings)) if meanings else choices
    stages = list(_stages(table, tasks, _label_hint(actions)))
    action = np.empty(len(table), dtype=np.int64)
    menu = np.empty((len(table), len(tasks.usual.actions)), dtype=bool)
    for stage in stages:
        action[stage.rows], menu[stage.rows] = stage.walk.action, stage.walk.menu >= 0
    step = table["step"].to_numpy(np.int64)
    person, people = pd.factorize(table["participant"])
    horizons = table["horizon"] if "horizon" in table else [s.task.horizon for s in stages]
    return Trials(
        table=table,
        tasks=tasks,
        stages=stages,
        people=list(people),
        person=person.astype(np.int64),
        episode=table["episode_index"].to_numpy(np.int64),
        step=step,
        action=action,
        previous=np.where(step > 0, np.roll(action, 1), -1),
        menu=menu,
        count=table["count"].to_numpy(float) if "count" in table else np.ones(len(table)),
        horizon=int(np.max(horizons)),
    )


def _check_columns(choices: pd.DataFrame, tasks: Tasks) -> None:
    source, conditions = choices["source"].iloc[0], list(choices["condition"].unique())
    for condition, task in tasks.by_condition.items():
        key = f"task_by_condition.{condition}"
        if condition not in conditions:
            hint = suggest(condition, conditions)
            raise InputError(f"{key}: {source} has no such condition. {hint}")
        if task.actions != tasks.usual.actions:
            raise InputError(
                f"{key}: the actions differ from the task's. Keep {listed(tasks.usual.actions)}."
            )
    if "deadline" not in choices:
        return
    if not isinstance(tasks.usual, Procrastination):
        raise InputError(
            f"{source}: only the task `procrastination` has a deadline. "
            "Use that task, or remove the column `deadline`."
        )
    if (too_far := choices["deadline"].to_numpy() > MOST_DAYS).any():
        problem = f"the deadline is over {MOST_DAYS:,} days away. Count days from the start."
        raise _fault(choices, int(too_far.argmax()), problem)


def late_days_of(choices: pd.DataFrame, tasks: Tasks) -> Ints:
    """Each row's number of late days."""
    days = {
        condition: task.late_days if isinstance(task := tasks.of(condition), Procrastination) else 0
        for condition in choices["condition"].unique()
    }
    return choices["condition"].map(days).to_numpy(np.int64)


def _label_hint(actions: Mapping[str, Sequence[str]] | None) -> str:
    """More for the message about an unknown action, where the setting `actions` exists."""
    if not actions:
        return "" if actions is None else " To keep your own labels, list them under `actions`."
    own = listed(label for labels in actions.values() for label in labels)
    return f" Your labels under `actions` are {own}: add this one if it is right."


def _stages(table: pd.DataFrame, tasks: Tasks, label_hint: str) -> Iterator[Stage]:
    conditions = table["condition"].to_numpy(object)
    deadline = table["deadline"].to_numpy(np.int64) if "deadline" in table else None
    own_task = np.zeros(len(table), dtype=np.int64)
    for number, condition in enumerate(tasks.by_condition, start=1):
        own_task[conditions == condition] = number
    faults = []
    for rows in groups(own_task, own_task if deadline is None else deadline):
        task = tasks.of(conditions[rows[0]], None if deadline is None else int(deadline[rows[0]]))
        try:
            yield Stage(task, rows, _walk(task, table.iloc[rows]))
        except StepError as error:
            faults.append((int(rows[error.position]), error.problem))
    if faults:
        row, problem = min(faults)
        if table["action"].iloc[row] not in tasks.usual.actions:
            problem += label_hint
        raise _fault(table, row, problem)


def _walk(task: Task, rows: pd.DataFrame) -> Walk:
    horizons = rows["horizon"].to_numpy(np.int64) if "horizon" in rows else None
    if isinstance(task, Procrastination) and horizons is not None:
        if (differs := horizons != task.horizon).any():
            raise StepError(
                int(differs.argmax()),
                f"the horizon should be {task.horizon}: the deadline + 2, plus any late days. "
                "Give the column `deadline` in place of `horizon`.",
            )
        horizons = None
    outcomes = None
    if isinstance(task, BernoulliBandit) and "reward" in rows:
        labels = {value: f"{value:g}" for value in rows["reward"].dropna().unique()}
        outcomes = rows["reward"].map(labels).fillna("").to_numpy(str)
    elif not isinstance(task, BernoulliBandit) and "next_state" in rows:
        outcomes = rows["next_state"].to_numpy(str)
    episode, actions = rows["episode_index"].to_numpy(np.int64), rows["action"].to_numpy(str)
    return walk_choices(task, episode, actions, outcomes, horizons)


def _fault(table: pd.DataFrame, row: int, problem: str) -> InputError:
    participant = table["participant"].iloc[row]
    return InputError(f"{place(table, row)}, participant {participant!r}: {problem}")
