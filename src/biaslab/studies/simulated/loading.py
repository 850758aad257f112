"""Builds the simulator of a `recovery` or `design` study, from its settings and any files."""

from itertools import repeat

import pandas as pd

from biaslab.errors import InputError
from biaslab.settings.files import TableFile
from biaslab.studies.anchoring.experiment import load_experiment
from biaslab.studies.choices.files import load_task
from biaslab.studies.design.settings import DesignStudy
from biaslab.studies.recovery.settings import RecoverySimulation
from biaslab.studies.simulated.agents import AgentSimulator, Block
from biaslab.studies.simulated.chains import ChainSimulator
from biaslab.studies.simulated.groups import Group, groups_like, stated_groups
from biaslab.studies.simulated.procedure import Procedure, TaskChange
from biaslab.studies.simulated.simulator import Simulator
from biaslab.studies.simulated.subjects import AnchoringSubject, ChoicesSubject
from biaslab.tables.choices import read_choices
from biaslab.tasks.settings import AnyTask, TableTask, has_length, length_key


def load_simulator(settings: RecoverySimulation) -> Simulator:
    study, models = settings.study, settings.model_names()
    if isinstance(study, ChoicesSubject):
        return _agents(study, settings, models, settings.majority)
    return ChainSimulator(
        [study.all_models()[one] for one in models], study.single_answers, _groups(study, settings)
    )


def load_candidates(settings: DesignStudy) -> dict[str, Simulator]:
    study, models, procedures = settings.study, settings.simulated_models(), settings.procedures()
    if isinstance(study, ChoicesSubject):
        return {name: _agents(study, one, models) for name, one in procedures.items()}
    groups = {name: _groups(study, one) for name, one in procedures.items()}
    compared = [group for own in groups.values() for group in own]
    return {
        name: ChainSimulator(
            [study.all_models()[one] for one in models], study.single_answers, own, compared
        )
        for name, own in groups.items()
    }


def _agents(
    study: ChoicesSubject, procedure: Procedure, models: list[str], majority: float = 1.0
) -> AgentSimulator:
    tasks = procedure.stated_tasks(study) or _tasks_in_data(study, procedure)
    episodes = procedure.episodes or study.usual_episodes
    blocks = [
        Block(
            _label(task, change, name), load_task(task), change.episodes or episodes, change.prizes
        )
        for (task, change), name in zip(tasks, procedure.tasks or repeat(""), strict=False)
    ]
    whole = study.whole_models()
    return AgentSimulator({name: whole[name] for name in models}, blocks, study, majority)


def _groups(study: AnchoringSubject, procedure: Procedure) -> list[Group]:
    if procedure.distances is None and study.estimates:
        return groups_like(load_experiment(study.estimates, study.beliefs, study), procedure)
    return stated_groups(procedure, study.proposals[0])


def _tasks_in_data(study: ChoicesSubject, procedure: Procedure) -> list[tuple[AnyTask, TaskChange]]:
    """What the participant with the median number of episodes played, in each variation."""
    assert isinstance(study.choices, TableFile)
    episodes = read_choices(study.choices, start=study.start).drop_duplicates("episode_index")
    episodes = episodes.assign(count=episodes.get("count", 1))
    totals = episodes.groupby("participant", sort=False)["count"].sum().sort_values(kind="stable")
    typical = episodes[episodes["participant"] == totals.index[(len(totals) - 1) // 2]]
    key = length_key(study.task)
    columns = ["condition", *([key] if key in typical else [])]
    played: pd.DataFrame = typical.groupby(columns)["count"].sum().reset_index()
    tasks = []
    for variation in study.variations():
        for row in played.to_dict("records"):
            count = procedure.episodes or row["count"]
            change = TaskChange().model_copy(update={key: row.get(key), "episodes": count})
            task = change.applied_to(study.task_of(variation, row["condition"]))
            if not has_length(task):
                raise InputError(f"study.task.{key}: the choices have no such column. Add the key.")
            tasks.append((task, change))
    return tasks


def _label(task: AnyTask, change: TaskChange, own_name: str) -> str:
    name = f"{task.table.path.name} from {task.start}" if isinstance(task, TableTask) else task.name
    if change.task and own_name:
        name = f"{own_name} ({name})"
    details = [f"{length_key(task)} {getattr(task, length_key(task))}"]
    if late_days := getattr(task, "late_days", 0):
        details.append(f"late days {late_days}")
    details += [f"{feature} × {factor:g}" for feature, factor in change.prizes.items()]
    return ", ".join([name, *details])
