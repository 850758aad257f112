"""Fits in process, from settings and frames as a user would write them."""

import io

import pandas as pd

from biaslab.models.hypotheses import Hypotheses
from biaslab.models.settings import ModelSettings
from biaslab.studies.choices.fit import fit_model
from biaslab.studies.choices.settings import Fitting
from biaslab.tables.choices import read_choices
from biaslab.tasks.common.observed import Tasks, follow


def frame(text):
    return pd.read_csv(io.StringIO("\n".join(text.split())))


def hypotheses(**priors):
    return Hypotheses(ModelSettings.model_validate(priors))


def trials(task, choices, actions=None):
    tasks = task if isinstance(task, Tasks) else Tasks(task)
    return follow(read_choices(choices), tasks, actions)


def fit(task, choices, settings=None, **priors):
    return fit_model(hypotheses(**priors), trials(task, choices), Fitting(**settings or {}))


def quantity(fitted, name):
    return fitted.series[:, list(fitted.quantities).index(name)]
