"""The rules that leave answers out. Each gives a reason for every row that it removes."""

import numpy as np
import pandas as pd

from biaslab.arrays import Bools, Floats
from biaslab.errors import InputError, suggest
from biaslab.studies.anchoring.scales import MAD_TO_SD, floats, tamed_around, to_model
from biaslab.studies.anchoring.settings import Outliers, Scale

Faults = dict[str, Bools]
"""For each reason, the rows that it applies to."""

EXCLUDED_COLUMNS = ["source", "line", "item", "condition", "participant", "text", "reason"]
_MANY_ANCHORS = 8
_FULL_CELL = 10


def leave_out(rows: pd.DataFrame, faults: Faults) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that stay, and the others as in `excluded.csv`, each with its first reason."""
    reasons = np.select(list(faults.values()), list(faults), "")
    gone = rows[reasons != ""].assign(reason=reasons[reasons != ""])
    gone["text"] = [f"{estimate:.15g}" for estimate in gone["estimate"]]
    kept = rows[reasons == ""].reset_index(drop=True)
    return kept, gone.reindex(columns=EXCLUDED_COLUMNS, fill_value="")


def out_of_bounds(rows: pd.DataFrame, rules: Outliers) -> Faults:
    estimates = floats(rows["estimate"])
    anchors = rows.groupby("item")["anchor"]
    low, high = floats(anchors.transform("min")), floats(anchors.transform("max"))
    if rules.between_anchors and (low == high).any():
        raise InputError(
            f"{rows['source'].iloc[0]}: item {rows['item'][low == high].iloc[0]!r} has one anchor, "
            "so no answer lies between two. Remove `outliers.between_anchors`."
        )
    beyond = rows["anchor"].notna().to_numpy() & ((estimates <= low) | (estimates >= high))
    return {
        "not above keep_above": estimates <= _limits(rows, rules.keep_above, "keep_above"),
        "not below keep_below": estimates >= _limits(rows, rules.keep_below, "keep_below"),
        "not between the anchors": beyond & rules.between_anchors,
    }


def far_from_cell(rows: pd.DataFrame, max_z: float, scale: Scale) -> Faults:
    """A cell with no spread keeps all of its answers.

    An item's controls form one cell. So do many anchors with few answers each, around their line.
    """
    values = pd.Series(to_model(rows["estimate"], scale), index=rows.index)
    condition = rows["condition"].where(rows["anchor"].notna(), "")
    cell = rows.groupby([condition, "item", "anchor"], dropna=False).ngroup()
    for _, own in rows[rows["anchor"].notna()].groupby(["condition", "item"]):
        if (count := own["anchor"].nunique()) >= _MANY_ANCHORS and len(own) < _FULL_CELL * count:
            x, at = to_model(own["anchor"], scale), own.index
            values[at] -= x * np.polyfit(x, tamed_around(values[at], x), 1)[0]
            cell[at] = cell[at].min()
    gaps = (values - values.groupby(cell).transform("median")).abs()
    spread = MAD_TO_SD * floats(gaps.groupby(cell).transform("median"))
    return {"beyond max_z": (spread > 0) & (floats(gaps) > max_z * spread)}


def _limits(rows: pd.DataFrame, limit: float | dict[str, float] | None, key: str) -> Floats:
    if not isinstance(limit, dict):
        return np.full(len(rows), np.nan if limit is None else limit)
    items = list(rows["item"].unique())
    for item in limit:
        if item not in items:
            raise InputError(
                f"outliers.{key}: {rows['source'].iloc[0]} has no item {item!r}. "
                f"{suggest(item, items)}"
            )
    return floats(rows["item"].map(limit))
