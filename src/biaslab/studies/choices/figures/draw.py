"""The steps that draw a `choices` study."""

import pandas as pd

from biaslab.report.style import mark_simulated
from biaslab.studies.choices.figures import behaviour, group
from biaslab.studies.choices.figures import people as choice_people
from biaslab.studies.choices.figures import series as choice_series
from biaslab.studies.choices.settings import GroupFigures, Presentation
from biaslab.studies.choices.variations import last_rows, named
from biaslab.studies.job import Job


def choice_figures(job: Job) -> None:
    """The figures about each person in a `choices` study."""
    settings = job.settings(Presentation)
    trends, comparison = job.read("trends"), job.read("comparison")
    if 1 < comparison["participant"].nunique() <= choice_series.MOST_DRAWN_APART:
        trends = choice_series.each_person(job.read("series"))
    figures = {
        "posterior_series": choice_series.posterior_series(trends),
        "model_probabilities": choice_series.model_probabilities(trends),
        "parameters": choice_people.parameters(
            job.read("parameters"), job.read("marginals"), comparison, settings.credible_level
        ),
        "model_evidence": choice_people.model_evidence(comparison, job.read("held_out")),
    }
    for name, figure in figures.items():
        job.save(name, mark_simulated(figure, settings.simulated))


def group_figures(job: Job) -> None:
    """The group figures of a `choices` study."""
    settings = job.settings(GroupFigures)
    variation, level = settings.variations()[-1], settings.credible_level

    def read(name: str) -> pd.DataFrame:
        return last_rows(settings, job.read(name, ["first", "second", "measure"]))

    models = read("group_models")
    figures = {
        "group_models": group.group_models(models, level),
        "population": group.population(read("population"), read("shrunk"), models, level),
        "behaviour": behaviour.behaviour(read("behaviour"), list(models["model"].unique()), level),
    }
    for name, figure in figures.items():
        if variation:
            figure.suptitle(f"{figure.get_suptitle()} ({named(variation)})".strip(), size="medium")
        job.save(name, mark_simulated(figure, settings.simulated))
