"""Which covariates change a parameter, and by how much."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from biaslab.studies.choices.shown import Shown
from biaslab.studies.choices.thresholds import TELLING_FACTOR, VERDICT_FACTOR

_MOST_SAID = 2
_FINDINGS = ("changes", "leans_for", "open", "leans_against", "absent")


class Effects(NamedTuple):
    table: pd.DataFrame
    """Ratios where the scale is `log`, with each row's `finding`, and a factor's levels."""
    said: pd.DataFrame
    """The best model's terms with the most evidence, each by its largest contrast."""
    others: pd.DataFrame
    """Its other terms."""


def effects_of(shown: Shown) -> Effects | None:
    if (rows := shown.last("effects")).empty:
        return None
    numbers = rows[["estimate", "low", "high"]].astype(float)
    is_ratio = rows["scale"] == "log"
    numbers.loc[is_ratio] = np.exp(numbers[is_ratio])
    table = rows.assign(
        **numbers,
        strength=rows["estimate"].abs(),
        finding=rows["bayes_factor"].map(_finding),
        parts=rows["term"].map(_parts),
        # A factor's contrasts share one Bayes factor.
        whole_term=rows["term"].str.replace(r": [^×]*", "", regex=True),
    )
    terms = shown.of_best_model(table).sort_values(["bayes_factor", "strength"], ascending=False)
    terms = terms.drop_duplicates(["parameter", "whole_term"])
    count = int(np.clip((terms["finding"] == "changes").sum(), 1, _MOST_SAID))
    return Effects(table, terms[:count], terms[count:])


def _finding(factor: float) -> str:
    if np.isnan(factor):
        return "open"
    passed = (factor >= VERDICT_FACTOR, factor >= TELLING_FACTOR, factor > 1 / TELLING_FACTOR)
    return _FINDINGS[[*passed, factor > 1 / VERDICT_FACTOR, True].index(True)]


def _parts(term: str) -> tuple[str, ...]:
    """A factor and its two levels, a covariate alone, or nothing for any other term."""
    if " × " in term or term.count(" - ") > 1:
        return ()
    contrast = re.fullmatch("(.+?): (.+) - (.+)", term)
    return contrast.groups() if contrast else (term,)
