"""Counts of what a choices table held, so that the summary can account for every row."""

import pandas as pd

from biaslab.tasks.common.observed import Trials


def account_table(trials: Trials) -> pd.DataFrame:
    counts = {
        "participants": len(trials.people),
        "conditions": trials.table["condition"].nunique(),
        "episodes": trials.count[trials.opens].sum(),
        "actions": trials.count.sum(),
        "choices": trials.count[trials.menu.sum(axis=1) > 1].sum(),
        "filtered_rows": trials.table.attrs.get("filtered", 0),
    }
    for key in ("deadline", "horizon"):
        if key in trials.table:
            counts |= {
                f"least_{key}": trials.table[key].min(),
                f"most_{key}": trials.table[key].max(),
            }
    counts |= trials.tasks.usual._counts(trials.table[trials.opens], trials.tasks.of)
    counts |= {"missed": trials.missed} if trials.missed else {}
    return pd.DataFrame({"quantity": list(counts), "value": [int(n) for n in counts.values()]})
