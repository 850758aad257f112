"""Each person's evidence under one model with a bias absent, and with it present."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from biaslab.arrays import Bools, Floats
from biaslab.inference.posterior import log_sum_exp
from biaslab.inference.sampler import Progress
from biaslab.models.hypotheses import Hypotheses
from biaslab.models.likelihood import Likelihood
from biaslab.models.posteriors import Posteriors
from biaslab.studies.choices.fit import Fit
from biaslab.studies.choices.sampling import sample_owners, seeds_of, settled
from biaslab.studies.choices.scoring import log_likelihoods
from biaslab.studies.choices.settings import Limits
from biaslab.tasks.common.observed import Trials

Refit = Callable[[Hypotheses], tuple[Floats, Bools]]
"""The same people's log evidence under another model, and whether it converged."""


def with_biases(
    fit: Fit,
    hypotheses: Hypotheses,
    trials: Trials,
    limits: Limits,
    rows: slice,
    seed: int,
    progress: Progress,
) -> Fit:
    refit = partial(
        _refitted, trials=trials, limits=limits, rows=rows, seed=seed, progress=progress
    )
    evidence = bias_evidence(fit.posteriors(hypotheses), fit.diagnostics[:, 2], trials, refit)
    names = np.array(list(hypotheses.biases(trials)), dtype=str)
    return replace(fit, bias_names=names, bias_evidence=evidence)


def bias_evidence(own: Posteriors, own_converged: Floats, trials: Trials, refit: Refit) -> Floats:
    """As `Fit.bias_evidence`. Present is the biased part of the prior, NaN if it has none.

    All else stays as free.
    """
    hypotheses = own.hypotheses
    biases = hypotheses.biases(trials)
    evidence = np.full((len(own), len(biases), 3), np.nan)
    for at, (bias, has) in enumerate(biases.items()):
        none, converged = hypotheses.model.model.biases[bias], own_converged
        model = hypotheses.model
        rival = model.model._unbiased(model, bias, trials)
        is_absent = np.all(
            [hypotheses.column(name) == value for name, value in none.items()], axis=0
        )
        if not has.any():
            absent = own.log_evidence
        elif not has.all() and any(isinstance(value, dict) for value in none.values()):
            absent = _within(own, ~has)  # the absence is a whole prior, and the user gave one
        elif is_absent.any() and not hypotheses.continuous and rival == model.with_values(none):
            absent = _within(own, is_absent)
        else:
            absent, is_settled = refit(Hypotheses(rival))
            converged = converged * is_settled
        present = _within(own, has) if has.any() else np.full(len(own), np.nan)
        evidence[:, at] = np.column_stack([absent, present, converged])
    return evidence


def _within(own: Posteriors, cells: Bools) -> Floats:
    """The evidence if the prior were cut down to these cells of the grid."""
    kept = np.where(np.tile(cells, own.scores.shape[1]), 0.0, -np.inf)
    parts = [
        log_sum_exp(block.log_prior + block.log_likelihood + kept) for _, block in own.blocks()
    ]
    return np.concatenate(parts) - log_sum_exp(own.hypotheses.grid.log_prior[cells])


def _refitted(
    hypotheses: Hypotheses,
    trials: Trials,
    limits: Limits,
    rows: slice,
    seed: int,
    progress: Progress,
) -> tuple[Floats, Bools]:
    people = np.unique(trials.person[rows])
    if not hypotheses.continuous:
        logs = log_likelihoods(hypotheses, trials, limits, rows)
        return Posteriors.on_grid(hypotheses, logs).log_evidence, np.ones(len(people), dtype=bool)
    seeds = seeds_of([trials.people[person] for person in people], seed)
    likelihood = Likelihood(hypotheses, trials, limits.size_limit)
    draws = sample_owners(hypotheses, likelihood, people, seeds, progress)
    return log_sum_exp(draws.log_prior + draws.log_likelihood), settled(draws)
