"""The figures about each person in a `choices` study."""

from biaslab.plots import choice_people, choice_series
from biaslab.plots.style import mark_simulated
from biaslab.settings.choices import Presentation
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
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


if __name__ == "__main__":
    run_step(run)
