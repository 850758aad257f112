"""The literature's measures of adjustment: skew and the anchoring index."""

import numpy as np
import pandas as pd

from biaslab.arrays import Floats
from biaslab.studies.anchoring.effect.contrasts import contrasted
from biaslab.studies.anchoring.scales import floats, to_item
from biaslab.studies.anchoring.survey import CELL, Survey


def skew(estimate: Floats, anchor: Floats, low: Floats, high: Floats) -> Floats:
    """How far across the plausible range an estimate lies, from the end nearest the anchor."""
    from_low = (estimate - low) / (high - low)
    return np.where(anchor <= (low + high) / 2, from_low, 1 - from_low)


def anchoring_index(survey: Survey, predictions: pd.DataFrame) -> pd.DataFrame:
    """As `anchoring_index.csv`: the slope over an item's cells, in its own units.

    With two anchors, that is the difference of the estimates over the difference of the anchors.
    It is blank where the anchors barely differ.
    """
    rows, cells = survey.rows[survey.rows["cell"] >= 0], predictions
    if cells.empty:
        groups = rows.groupby(CELL)
        middle = groups["value"].agg(survey.setup.summary)
        columns = {"observed": to_item(middle, survey.setup.scale), "predicted": np.nan}
        cells = pd.DataFrame(columns | {"n": groups.size()}).reset_index()
    usable = contrasted(rows).query("against == 'anchors'").groupby(["condition", "item"]).groups
    found = []
    for key, own in cells.groupby(["condition", "item"]):
        anchors, weights = floats(own["anchor"]), floats(own["n"].fillna(1))
        if np.ptp(anchors):
            gaps = anchors - np.average(anchors, weights=weights)
            slopes = (weights * gaps) @ floats(own[["observed", "predicted"]]) / (weights @ gaps**2)
            found.append(
                (*key, anchors.min(), anchors.max(), *np.where(key in usable, slopes, np.nan))
            )
    return pd.DataFrame(
        found, columns=[*CELL[:2], "low_anchor", "high_anchor", "observed", "predicted"]
    )


def correlation(first: Floats, second: Floats) -> float:
    """Pearson's r; missing for fewer than three cells, or where one side does not vary."""
    if len(first) < 3 or min(np.ptp(first), np.ptp(second)) < 1e-9:
        return np.nan
    return float(np.corrcoef(first, second)[0, 1])
