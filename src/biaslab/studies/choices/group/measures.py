"""How often a pattern of behaviour shows, with an interval that respects people."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from biaslab.arrays import Floats
from biaslab.inference.proportions import wilson_interval

_MOST_LEVELS, _GROUPS = 12, 8


def shares(tallies: pd.DataFrame, level: float) -> pd.DataFrame:
    """Each measure's share at each step, from `hits` and `occasions` per person.

    The interval is Wilson's, with fewer effective occasions where people differ. With one person
    it takes the occasions as independent.
    """
    by_person = tallies.groupby(["measure", "step", "person"])[["hits", "occasions"]].sum()
    groups = by_person.groupby(level=["measure", "step"])
    totals, people, whole = groups.sum(), groups.size(), groups.transform("sum")
    surprise = by_person["hits"] - by_person["occasions"] * whole["hits"] / whole["occasions"]
    share, occasions = totals["hits"] / totals["occasions"], totals["occasions"]
    spread = (surprise**2).groupby(level=["measure", "step"]).sum() * people / (people - 1)
    clustering = (spread / (occasions * share * (1 - share))).clip(lower=1).fillna(1)
    clustering = clustering.where(people > 1, 1)
    quantile = stdtrit(np.where(people > 1, people - 1, np.inf), (1 + level) / 2)
    effective = (occasions / clustering).to_numpy()
    low, high = wilson_interval(share.to_numpy(), effective, np.asarray(quantile))
    return pd.DataFrame(
        {"occasions": occasions.astype(int), "observed": share, "low": low, "high": high}
    )


def grouped(values: np.ndarray) -> tuple[Floats, Floats] | None:
    """The cuts between groups of real values, and each group's middle one. Integers have none."""
    if values.dtype.kind != "f" or not len(values):
        return None
    distinct = np.unique(values)
    if len(distinct) <= _MOST_LEVELS:
        return (distinct[1:] + distinct[:-1]) / 2, distinct
    tops = np.unique(np.quantile(values, np.arange(1, _GROUPS) / _GROUPS, method="lower"))
    tops = tops[tops < distinct[-1]]
    cuts = (tops + distinct[np.searchsorted(distinct, tops) + 1]) / 2
    group = np.searchsorted(cuts, values)
    return cuts, np.array([np.median(values[group == at]) for at in range(len(cuts) + 1)])
