"""The literature's measures of adjustment: skew and the anchoring index."""

import numpy as np
import pandas as pd

from biaslab.arrays import Floats


def skew(estimate: Floats, anchor: Floats, low: Floats, high: Floats) -> Floats:
    """How far across the plausible range an estimate lies, from the end nearest the anchor."""
    from_low = (estimate - low) / (high - low)
    return np.where(anchor <= (low + high) / 2, from_low, 1 - from_low)


def anchoring_index(predictions: pd.DataFrame) -> pd.DataFrame:
    """As `anchoring_index.csv`, between the lowest and highest anchor of each item that has two."""
    groups = predictions.sort_values("anchor").groupby(["condition", "item"])
    columns = ["anchor", "observed", "predicted"]
    low, high = groups[columns].first(), groups[columns].last()
    gap = (high - low)[high["anchor"] > low["anchor"]]
    table = gap[columns[1:]].div(gap["anchor"], axis=0)
    table.insert(0, "low_anchor", low["anchor"].loc[gap.index])
    table.insert(1, "high_anchor", high["anchor"].loc[gap.index])
    return table.reset_index()


def correlation(first: Floats, second: Floats) -> float:
    """Pearson's r; missing for fewer than three cells, or where one side does not vary."""
    if len(first) < 3 or min(np.ptp(first), np.ptp(second)) < 1e-9:
        return np.nan
    return float(np.corrcoef(first, second)[0, 1])
