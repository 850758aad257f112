"""The group figures of a `choices` study."""

import pandas as pd

from biaslab.choices.variations import last_rows, named
from biaslab.plots import behaviour, group
from biaslab.plots.style import mark_simulated
from biaslab.settings.choices import GroupFigures
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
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


if __name__ == "__main__":
    run_step(run)
