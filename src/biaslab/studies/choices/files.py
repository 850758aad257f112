"""The files that the steps of a `choices` study share: the user's, and each model's fit."""

from collections.abc import Iterator, Sequence
from dataclasses import fields

import numpy as np
import pandas as pd

from biaslab.errors import InputError
from biaslab.planning.task import Task
from biaslab.settings.files import TableFile
from biaslab.studies.choices.fit import Fit
from biaslab.studies.choices.settings import ChoiceData, ChoiceTasks, Variation
from biaslab.studies.choices.trials import Tasks, Trials, follow
from biaslab.studies.job import Arrays, Job
from biaslab.tables.choices import read_choices
from biaslab.tables.task import read_task
from biaslab.tasks.settings import AnyTask, TableTask, has_length, length_key


def load_task(settings: AnyTask) -> Task:
    if isinstance(settings, TableTask):
        return read_task(settings.table, start=settings.start, horizon=settings.horizon or 1)
    return settings.build()


def load_tasks(settings: ChoiceTasks, variation: Variation) -> Tasks:
    usual = settings.task_of(variation)
    return Tasks(
        usual=load_task(usual),
        by_condition={
            condition: load_task(settings.task_of(variation, condition))
            for condition in settings.task_by_condition
        },
        has_deadline=getattr(usual, "deadline", None) is not None,
    )


def load_choices(job: Job, settings: ChoiceData) -> pd.DataFrame:
    if isinstance(settings.choices, TableFile):
        return read_choices(settings.choices, start=settings.start)
    return read_choices(job.read("simulated_choices"))


def load_trials(job: Job, settings: ChoiceData) -> Iterator[Trials]:
    """The study's choices, followed through the task of each variation in turn."""
    choices = load_choices(job, settings)
    for variation in settings.variations():
        _check_lengths(settings, variation, choices)
        yield follow(choices, load_tasks(settings, variation), settings.actions)


def _check_lengths(settings: ChoiceData, variation: Variation, choices: pd.DataFrame) -> None:
    source = choices["source"].iloc[0]
    key = length_key(settings.task)
    if key in choices and key in variation:
        raise InputError(f"vary.{key}: {source} has a column {key!r} too. Remove one of the two.")
    if key in choices or "day" in choices:
        return
    for condition in choices["condition"].unique():
        if not has_length(settings.task_of(variation, condition)):
            raise InputError(f"task.{key}: {source} has no such column. Add the key or the column.")


def fit_arrays(fits: Sequence[Fit]) -> Arrays:
    """One fit per variation, or none if the job had no people."""
    return {f"{at}/{name}": a for at, fit in enumerate(fits) for name, a in vars(fit).items()}


def read_fit(
    job: Job, models: Sequence[str], model: str, variation: int = 0, likelihoods: bool = True
) -> Fit:
    """A model's fit to everyone, from the input `fits`. The likelihoods are most of its size."""
    names = [f.name for f in fields(Fit) if likelihoods or f.name != "log_likelihood"]
    jobs, parts = len(job.inputs["fits"]) // len(models), []
    for part in range(jobs):
        if stored := job.arrays("fits", models.index(model) * jobs + part):
            arrays = {name: stored[f"{variation}/{name}"] for name in names}
            arrays.setdefault("log_likelihood", np.empty(0))
            parts.append(Fit(**arrays))
    return Fit.joined(parts)
