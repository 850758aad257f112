"""The sets of choices that every group table covers: all of them, then each condition's."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from biaslab.arrays import Ints
from biaslab.inference.hierarchy import Hierarchy
from biaslab.inference.posterior import draw
from biaslab.models.hypotheses import Hypotheses
from biaslab.models.posteriors import Posteriors
from biaslab.studies.choices.fit import Fit, Labels
from biaslab.studies.choices.layout import opens

POOLED = ""
"""The `condition` of the rows that pool all conditions. No real condition is blank."""
_UNIT_DRAWS = 40


class Sample(NamedTuple):
    condition: str
    people: Labels
    posteriors: Posteriors


def samples(fit: Fit, hypotheses: Hypotheses) -> Iterator[Sample]:
    yield Sample(POOLED, fit.people, fit.posteriors(hypotheses))
    conditions, person = pd.unique(fit.condition), np.cumsum(opens(fit.participant)) - 1
    for condition in conditions if len(conditions) > 1 else ():
        rows = fit.condition == condition
        own = fit.log_likelihood[rows], fit.scores[person[rows]], fit.log_draws[person[rows]]
        yield Sample(str(condition), fit.participant[rows], Posteriors(hypotheses, *own))


def within_group(own: Posteriors, shrunk: pd.DataFrame, level: float) -> Posteriors:
    """People's draws, weighted as if the prior were the normal that their shrunk fits make up.

    Under a wide prior, people with few choices each would act like that prior, not like the group.
    """
    log_draws = own.log_draws.copy()
    for at, (name, prior) in enumerate(own.hypotheses.continuous.items()):
        fits = shrunk.loc[shrunk["parameter"] == name, ["low", "median", "high"]].dropna()
        low, median, high = np.clip(prior.score(fits.to_numpy(float)), -8, 8).T
        variance = median.var() + np.mean(((high - low) / (2 * ndtri((1 + level) / 2))) ** 2)
        scores = own.scores[..., at]
        log_draws += (scores**2 - (scores - median.mean()) ** 2 / max(variance, 1e-4)) / 2
    return replace(own, log_draws=log_draws)


def unit_draws(found: Hierarchy, person: Ints, rng: np.random.Generator) -> pd.DataFrame:
    """Draws of each unit's cell and scores, with its person's own effects. None if ruled out."""
    parts = []
    for unit, who in enumerate(person):
        if found.probabilities[who].any():
            points = draw(found.probabilities[who], rng, _UNIT_DRAWS)
            scores = found.coordinates[who, points] @ found.loadings[unit]
            cells = rng.permutation(draw(found.cells[who], rng, _UNIT_DRAWS))
            parts.append(pd.DataFrame(scores).add_prefix("score ").assign(unit=unit, cell=cells))
    return pd.concat(parts)


def of_units(hypotheses: Hypotheses, draws: pd.DataFrame, count: int) -> Posteriors:
    """`unit_draws`, as posteriors."""
    unit, cell = draws[["unit", "cell"]].to_numpy(np.int64).T
    point = np.arange(len(draws)) % _UNIT_DRAWS
    scores = np.zeros((count, _UNIT_DRAWS, len(hypotheses.continuous)))
    scores[unit, point] = draws[[f"score {at}" for at in range(scores.shape[2])]]
    logs = np.full((count, _UNIT_DRAWS, hypotheses.size), -np.inf)
    logs[unit, point, cell] = -hypotheses.grid.log_prior[cell]
    return Posteriors(hypotheses, logs.reshape(count, -1), scores, np.zeros(scores.shape[:2]))


def labelled(table: pd.DataFrame, **labels: str) -> pd.DataFrame:
    """The table with these constant columns in front."""
    return table.assign(**labels)[[*labels, *table.columns]]
