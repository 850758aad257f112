"""The steps that draw a `choices` study."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from biaslab.report.style import mark_simulated
from biaslab.studies.choices.figures import behaviour, estimates, group, models, series, verdicts
from biaslab.studies.choices.settings import Display
from biaslab.studies.choices.shown import Shown
from biaslab.studies.job import Job


def choice_figures(job: Job) -> None:
    """The figures about each person in a `choices` study."""
    shown = Shown(job, job.settings(Display))
    figures = {
        "verdicts": verdicts.verdicts(shown),
        "posterior_series": series.posterior_series(shown),
        "model_probabilities": series.model_probabilities(shown),
        "parameters": estimates.parameters(shown),
        "model_evidence": models.model_evidence(shown),
    }
    _save(job, shown, figures)


def group_figures(job: Job) -> None:
    """The group figures of a `choices` study."""
    shown = Shown(job, job.settings(Display))
    figures = {
        "group_models": models.group_models(shown),
        "population": group.population(shown),
        "effects": group.effects(shown),
        "behaviour": behaviour.behaviour(shown),
    }
    _save(job, shown, figures)


def _save(job: Job, shown: Shown, figures: Mapping[str, Figure]) -> None:
    for name, figure in figures.items():
        job.save(name, mark_simulated(figure, shown.settings.simulated))
