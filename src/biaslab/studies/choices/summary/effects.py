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
    """`Shown.effects`, with each row's `finding`, and a factor's levels."""
    said: pd.DataFrame
    """The best model's terms with the most evidence, each by its largest contrast."""
    others: pd.DataFrame
    """Its other terms."""
    unexplained: list[str]
    """Its parameters that differ between conditions too, and have no term for that."""
    held: list[str]
    """Its other parameters that cannot change with the leading term, if that has an effect."""


def effects_of(shown: Shown) -> Effects | None:
    if (rows := shown.effects).empty:
        return None
    table = rows.assign(
        finding=rows["bayes_factor"].map(_finding),
        parts=rows["term"].map(_parts),
        # A factor's contrasts share one Bayes factor.
        whole_term=rows["term"].str.replace(r": [^×]*", "", regex=True),
    )
    best = shown.of_best_model(table, as_population=True)
    terms = best.sort_values(["bayes_factor", "strength"], ascending=False)
    terms = terms.drop_duplicates(["parameter", "whole_term"])
    count = int(np.clip((terms["finding"] == "changes").sum(), 1, _MOST_SAID))
    lead = terms.iloc[0]
    moving = {"lapse", *best["parameter"][best["whole_term"] == lead["whole_term"]]}
    free = shown.models[lead["model"]].continuous if lead["finding"] == "changes" else []
    held = [name for name in free if name not in moving]
    return Effects(table, terms[:count], terms[count:], _unexplained(shown, best), held)


def _unexplained(shown: Shown, rows: pd.DataFrame) -> list[str]:
    has_term = rows["whole_term"] == "condition"
    if not has_term.any() or (gaps := shown.last("condition_differences")).empty:
        return []
    model = rows["model"].iloc[0]
    gaps = gaps[(gaps["model"] == model) & (gaps["low"] * gaps["high"] > 0)]
    free = set(shown.models[model].continuous) - set(rows["parameter"][has_term])
    return [name for name in gaps["parameter"].unique() if name in free]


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
