"""The step that fits the populations of one model with continuous priors."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from biaslab.arrays import Floats, Ints
from biaslab.errors import InputError
from biaslab.inference.hierarchy import Hierarchy, fit_hierarchy
from biaslab.inference.posterior import draw, log_sum_exp
from biaslab.inference.sampler import Draws
from biaslab.inference.terms import Term
from biaslab.models.hypotheses import Hypotheses
from biaslab.models.likelihood import Likelihood
from biaslab.models.posteriors import Posteriors
from biaslab.studies.choices.files import fitted_model, load_trials, read_fit
from biaslab.studies.choices.fit import Fit
from biaslab.studies.choices.group.covariates import units_of
from biaslab.studies.choices.group.described import Described
from biaslab.studies.choices.group.samples import POOLED, labelled, unit_draws
from biaslab.studies.choices.group.settings import SAMPLED_TABLES
from biaslab.studies.choices.group.splits import split_evidence
from biaslab.studies.choices.sampling import sampled_posteriors, seeds_of
from biaslab.studies.choices.settings import PopulationFit
from biaslab.studies.job import Job, stacked
from biaslab.tasks.common.observed import Trials

_DRAWS_KEPT = 2000
Tables = Iterator[tuple[str, pd.DataFrame]]


def fit_populations(job: Job) -> None:
    """Everyone's population with the `effects`, and then each condition's without them."""
    settings = job.settings(PopulationFit)
    hypotheses, parts = fitted_model(job, settings.model), defaultdict(list)
    for at, trials in enumerate(load_trials(job, settings)):
        fit = read_fit(job, [settings.name], settings.name, at)
        try:
            for name, table in _Populations(job, settings, hypotheses, trials).tables(fit):
                parts[name].append(table.assign(model=settings.name, **settings.variations()[at]))
        except InputError as error:
            raise InputError(f"model {settings.name!r}: {error}") from None
    for name in SAMPLED_TABLES:
        empty = pd.DataFrame(columns=["model", *settings.vary])
        job.write(f"sampled_{name}", stacked([empty, *parts[name]]))


class _Populations:
    def __init__(
        self, job: Job, settings: PopulationFit, hypotheses: Hypotheses, trials: Trials
    ) -> None:
        self._job, self._settings, self._hypotheses, self._trials = (
            job,
            settings,
            hypotheses,
            trials,
        )

    def tables(self, fit: Fit) -> Tables:
        settings, trials = self._settings, self._trials
        units = units_of(settings.effects, settings.people, trials)
        if np.isfinite(fit.log_evidence).sum() > 1:
            own = fit.posteriors(self._hypotheses)
            terms = [units.terms.get(name, []) for name in self._hypotheses.continuous]
            found = self._fitted(
                self._likelihood(units.of_row),
                np.arange(len(units.person)),
                units.person,
                terms,
                _as_draws(own, fit.diagnostics),
            )
            whole = self._described(found, fit.people, own)
            yield from _of_condition(whole, POOLED)
            yield "effects", whole.effects()
            if len(units.person) > len(own):
                yield "unit_draws", unit_draws(found, units.person, self._job.rng(1))
            yield (
                "population_evidence",
                pd.DataFrame({"log_evidence": [found.log_evidence], "error": found.evidence_error}),
            )
            checks = {
                "effective_draws": found.effective_draws,
                "evidence_error": found.evidence_error,
            }
            yield (
                "diagnostics",
                pd.DataFrame({"participant": [""], **checks, "converged": found.converged}),
            )
            kept = draw(found.weights, self._job.rng(), _DRAWS_KEPT)
            yield (
                "draws",
                pd.DataFrame({name: values[kept] for name, values in whole.draws().items()}),
            )
        if len(pd.unique(fit.condition)) > 1:
            yield from self._conditions(fit)
        progress = partial(self._job.progress, "people by covariate")
        for table in split_evidence(self._hypotheses, trials, settings, self._job.seed, progress):
            yield "split_evidence", table

    def _conditions(self, fit: Fit) -> Tables:
        """Each is sampled afresh: a person's draws for all their choices may miss it."""
        hypotheses, likelihood, each = self._hypotheses, self._likelihood(self._trials.unit), {}
        for condition in map(str, pd.unique(fit.condition)):
            units = np.flatnonzero(fit.condition == condition)
            people = fit.participant[units]
            progress = partial(self._job.progress, f"people in {condition!r}")
            seeds = seeds_of(list(people), self._job.seed)
            own, draws = sampled_posteriors(likelihood, units, seeds, progress)
            yield (
                "evidence",
                pd.DataFrame({"condition": condition, "log_evidence": own.log_evidence}),
            )
            if np.isfinite(own.log_evidence).sum() > 1:
                none: list[list[Term]] = [[] for _ in hypotheses.continuous]
                found = self._fitted(likelihood, units, np.arange(len(units)), none, draws)
                each[condition] = self._described(found, people, own)
                yield from _of_condition(each[condition], condition)
        for (first, one), (second, other) in combinations(each.items(), 2):
            yield (
                "condition_differences",
                one.minus(other, self._job.rng()).assign(first=first, second=second),
            )

    def _likelihood(self, owner: Ints) -> Likelihood:
        return Likelihood(self._hypotheses, self._trials, self._settings.size_limit, owner)

    def _fitted(
        self,
        likelihood: Likelihood,
        owners: Ints,
        person: Ints,
        terms: list[list[Term]],
        own: Draws,
    ) -> Hierarchy:
        name, priors = self._settings.name, self._settings.population
        return fit_hierarchy(
            lambda units, scores: likelihood(owners[units], scores),
            person,
            terms,
            self._job.seed,
            grid=self._hypotheses.grid,
            spread_sd=priors.spread_sd,
            effect_sd=priors.effect_sd,
            own=own,
            progress=lambda what, *done: self._job.progress(
                f"population of {name!r}, {what}", *done
            ),
        )

    def _described(self, found: Hierarchy, people: np.ndarray, own: Posteriors) -> Described:
        return Described(
            found,
            own,
            people,
            self._hypotheses.is_biased(self._trials),
            self._settings.credible_level,
        )


def _as_draws(own: Posteriors, diagnostics: Floats) -> Draws:
    cube = own.log_likelihood.reshape(*own.log_draws.shape, -1)
    summed = (
        cube[..., 0] if cube.shape[2] == 1 else log_sum_exp(cube + own.hypotheses.grid.log_prior)
    )
    effective, error, converged = diagnostics.T
    return Draws(own.scores, own.log_draws, summed, effective, error, converged > 0)


def _of_condition(described: Described, condition: str) -> Tables:
    yield "population", labelled(described.population(), condition=condition)
    yield "population_weights", labelled(described.weights(), condition=condition)
    yield "shrunk", labelled(described.shrunk(), condition=condition)
