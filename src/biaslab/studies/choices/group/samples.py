"""The sets of choices that every group table covers: all of them, then each condition's."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from biaslab.models.hypotheses import Hypotheses
from biaslab.models.posteriors import Posteriors
from biaslab.studies.choices.fit import Fit, Labels
from biaslab.studies.choices.layout import opens

POOLED = ""
"""The `condition` of the rows that pool all conditions. No real condition is blank."""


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


def labelled(table: pd.DataFrame, **labels: str) -> pd.DataFrame:
    """The table with these constant columns in front."""
    return table.assign(**labels)[[*labels, *table.columns]]
