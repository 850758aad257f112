"""The sets of choices that every group table covers: all of them, then each condition's."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from biaslab.arrays import Floats
from biaslab.studies.choices.fit import Fit, Labels

POOLED = ""
"""The `condition` of the rows that pool all conditions. No real condition is blank."""


class Sample(NamedTuple):
    condition: str
    people: Labels
    log_likelihood: Floats


def samples(fit: Fit) -> Iterator[Sample]:
    yield Sample(POOLED, fit.people, fit.by_person(fit.log_likelihood))
    conditions = pd.unique(fit.condition)
    for condition in conditions if len(conditions) > 1 else ():
        rows = fit.condition == condition
        yield Sample(str(condition), fit.participant[rows], fit.log_likelihood[rows])


def labelled(table: pd.DataFrame, **labels: str) -> pd.DataFrame:
    """The table with these constant columns in front."""
    return table.assign(**labels)[[*labels, *table.columns]]
