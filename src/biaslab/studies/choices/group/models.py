"""Which models the group follows, and which of them its choices can tell apart."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from biaslab.arrays import Floats
from biaslab.inference.selection import select_models
from biaslab.studies.choices.thresholds import TELLING_FACTOR

_PER_MODEL = (
    "frequency",
    "low",
    "high",
    "exceedance",
    "protected_exceedance",
    "sampled_exceedance",
)
PAIR_COLUMNS = ("first", "second", "favour_first", "favour_second", "undecided", "log_bayes_factor")


def selection_table(log_evidence: Mapping[str, Floats], level: float, seed: int) -> pd.DataFrame:
    """Random-effects selection, among the people whom at least one model allows."""
    logs = np.column_stack(list(log_evidence.values()))
    selection = select_models(logs, level=level, seed=seed)
    return pd.DataFrame(
        {"model": list(log_evidence), "people": np.isfinite(logs).any(axis=1).sum()}
        | {name: getattr(selection, name) for name in (*_PER_MODEL, "omnibus_risk")}
    )


def pair_table(log_evidence: Mapping[str, Floats]) -> pd.DataFrame:
    """For each two models, how many people's choices favour either, and the summed evidence.

    People whom both models rule out say nothing about the pair, and are not counted.
    """
    rows = []
    for first, second in combinations(log_evidence, 2):
        counted = np.isfinite(log_evidence[first]) | np.isfinite(log_evidence[second])
        gap = log_evidence[first][counted] - log_evidence[second][counted]
        ahead, behind = (int((side >= np.log(TELLING_FACTOR)).sum()) for side in (gap, -gap))
        with np.errstate(invalid="ignore"):
            rows.append((first, second, ahead, behind, len(gap) - ahead - behind, gap.sum()))
    return pd.DataFrame(rows, columns=PAIR_COLUMNS)
