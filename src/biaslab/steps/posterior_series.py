"""Turns the models' fits into each person's series, parameters and model comparison."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from biaslab.choices.hypotheses import Hypotheses
from biaslab.choices.parameters import FEW_PEOPLE, joint_table, marginal_table, parameter_table
from biaslab.choices.results import comparison_table, held_out_table, series_table
from biaslab.choices.trends import trend_table
from biaslab.settings.choices import Reporting
from biaslab.steps.choice_files import read_fit, stacked
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    settings = job.settings(Reporting)
    models = {name: Hypotheses(model) for name, model in settings.whole_models().items()}
    parts = defaultdict(list)
    for at, variation in enumerate(settings.variations()):
        for name, table in _tables(job, models, at, settings):
            parts[name].append(table.assign(**variation))
    for name, tables in parts.items():
        job.write(name, stacked(tables))


def _tables(
    job: Job, models: dict[str, Hypotheses], variation: int, settings: Reporting
) -> Iterator[tuple[str, pd.DataFrame]]:
    names = list(models)
    fits = {name: read_fit(job, names, name, variation, likelihoods=False) for name in names}
    series = series_table(fits, models)
    yield "series", series
    yield "trends", trend_table(series, only_last=bool(settings.vary))
    yield "comparison", comparison_table(fits)
    yield "held_out", held_out_table(fits)
    for name, model in models.items():
        fit = read_fit(job, names, name, variation)
        people, log_likelihood = fit.people, fit.by_person(fit.log_likelihood)
        shown = slice(None if len(people) <= FEW_PEOPLE else 0)
        tables = {
            "parameters": parameter_table(model, people, log_likelihood, settings.credible_level),
            "marginals": marginal_table(model, people[shown], log_likelihood[shown]),
            "joint": joint_table(model, people[shown], log_likelihood[shown]),
        }
        for output, table in tables.items():
            table.insert(1, "model", name)
            yield output, table


if __name__ == "__main__":
    run_step(run)
