"""The randomisation test: do answers follow their anchors more than they follow shuffled ones?"""

import numpy as np
import pandas as pd

from biaslab.arrays import Floats
from biaslab.models.anchoring.numerics.design import members
from biaslab.studies.anchoring.effect.intervals import adder, codes
from biaslab.studies.anchoring.scales import floats, tamed

_VALUES_AT_ONCE = 2_000_000


def p_values(rows: pd.DataFrame, count: int, rng: np.random.Generator) -> Floats:
    """Two-sided, for the slope and for d (rows), by item in sorted order and last for all items.

    The slope's test pulls wild answers in, and that of d takes ranks. Each statistic is divided by
    its spread over people, so that it holds its level where a person's anchors were all high.
    """
    strata, item, person = codes(rows["stratum"]), codes(rows["item"]), codes(rows["person"])
    table = rows[["x", "value"]].assign(rank=rows["value"].groupby(strata).rank(pct=True))
    table["value"] = table["value"].groupby(strata).transform(tamed)
    table -= table.groupby(strata).transform("mean")
    anchors, *answers = floats((table / table.groupby(item).transform("std")).fillna(0)).T
    by_person, pair = adder(person), np.unique(item * len(rows) + person, return_inverse=True)
    by_pair, by_item = adder(pair[1]), adder(pair[0] // len(rows))

    def statistic(products: Floats) -> Floats:
        pairs, people = floats(by_pair @ products), floats(by_person @ products)
        totals = np.vstack([floats(by_item @ pairs), people.sum(axis=0)])
        squares = np.vstack([floats(by_item @ pairs**2), (people**2).sum(axis=0)])
        return np.asarray(np.abs(totals) / np.sqrt(squares + 1e-300))

    def statistics(shown: Floats) -> Floats:
        return np.stack([statistic(shown * own[:, None]) for own in answers])

    observed, reached = statistics(anchors[:, None]), np.ones((2, item.max() + 2))
    size = max(1, _VALUES_AT_ONCE // len(rows))
    for start in range(0, count, size):
        shuffled = np.repeat(anchors[:, None], min(size, count - start), axis=1)
        for own in members(strata):
            shuffled[own] = rng.permuted(shuffled[own], axis=0)
        reached += (statistics(shuffled) >= observed - 1e-9).sum(axis=2)
    return reached / (count + 1)
