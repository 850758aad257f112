"""How often a pattern of behaviour shows, with an interval that respects people."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from biaslab.inference.proportions import wilson_interval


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
