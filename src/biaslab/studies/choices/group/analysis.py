"""The step that makes the group's tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from zlib import crc32

import numpy as np
import pandas as pd

from biaslab.arrays import Floats
from biaslab.errors import InputError
from biaslab.studies.choices.files import fitted_models, load_trials, read_fit
from biaslab.studies.choices.group import behaviour, checks, populations
from biaslab.studies.choices.group.covariates import units_of
from biaslab.studies.choices.group.models import pair_table, selection_table
from biaslab.studies.choices.group.samples import POOLED, labelled, of_units, samples, within_group
from biaslab.studies.choices.settings import GroupLevel
from biaslab.studies.job import Job, stacked
from biaslab.tasks.common.observed import Trials

_MAY_BE_EMPTY = populations.COLUMNS | {
    "behaviour": behaviour.COLUMNS,
    "behaviour_checks": checks.COLUMNS,
    "not_simulated": ("model", "reason"),
}


def group_level(job: Job) -> None:
    """The group tables of a `choices` study."""
    settings = job.settings(GroupLevel)
    parts = defaultdict(list)
    for name, columns in _MAY_BE_EMPTY.items():
        parts[name].append(pd.DataFrame(columns=[*columns, *settings.vary]))
    for at, trials in enumerate(load_trials(job, settings)):
        for name, table in _tables(job, settings, trials, at):
            parts[name].append(table.assign(**settings.variations()[at]))
    for name, tables in parts.items():
        if job.has(f"sampled_{name}"):
            tables.append(job.read(f"sampled_{name}", ["first", "second", "term", "scale"]))
        order = [*_MAY_BE_EMPTY[name], *settings.vary] if name in _MAY_BE_EMPTY else None
        job.write(name, stacked(tables).reindex(columns=order))


def _tables(
    job: Job, settings: GroupLevel, trials: Trials, variation: int
) -> Iterator[tuple[str, pd.DataFrame]]:
    names, level = list(settings.models), settings.credible_level
    real = behaviour.Behaviour(trials, level)
    evidence: dict[str, dict[str, Floats]] = defaultdict(dict)
    for done, (name, hypotheses) in enumerate(fitted_models(job, settings).items()):
        job.progress("populations of models", done, len(names))
        fit = read_fit(job, names, name, variation)
        for condition, _, posteriors in samples(fit, hypotheses):
            evidence[condition][name] = posteriors.log_evidence
            if condition != POOLED and hypotheses.continuous:
                keys = {"model": name, "condition": condition, **settings.variations()[variation]}
                own = _rows(job, "sampled_evidence", keys)
                evidence[condition][name] = own["log_evidence"].to_numpy()
        yield from populations.population_tables(name, hypotheses, fit, trials, level)
        # Seeded by its name, a model's simulation does not change with the other models.
        rng, episodes = job.rng(crc32(name.encode())), settings.simulated_episodes
        posteriors, owner = fit.posteriors(hypotheses), trials.person
        if hypotheses.continuous and np.isfinite(fit.log_evidence).sum() > 1:
            keys = {"model": name, **settings.variations()[variation]}
            if len(draws := _rows(job, "sampled_unit_draws", keys)):
                units = units_of(
                    settings.effects_in(hypotheses.continuous), settings.people, trials
                )
                posteriors, owner = of_units(hypotheses, draws, len(units.person)), units.of_row
            else:
                shrunk = _rows(job, "sampled_shrunk", keys | {"condition": POOLED})
                posteriors = within_group(posteriors, shrunk, level)
        try:
            yield from real.beside(
                name, posteriors, episodes, rng, settings.size_limit, owner
            ).items()
        except InputError as error:
            yield "not_simulated", pd.DataFrame({"model": [name], "reason": [str(error)]})
    for condition, logs in evidence.items():
        yield "group_models", labelled(selection_table(logs, level, job.seed), condition=condition)
        yield "model_pairs", labelled(pair_table(logs), condition=condition)


def _rows(job: Job, name: str, keys: Mapping[str, object]) -> pd.DataFrame:
    table = job.read(name)
    return table[(table[list(keys)] == pd.Series(keys)).all(axis=1)]
