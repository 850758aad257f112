"""Where the fit of each belief starts, and how far it may move from there."""

import numpy as np
import pandas as pd

from biaslab.studies.anchoring.beliefs import (
    CONTROL_ANSWERS,
    FEWEST_CONTROLS,
    STATED_RANGES,
    from_table,
    stated_beliefs,
)
from biaslab.studies.anchoring.effect.contrasts import contrasted, own_controls
from biaslab.studies.anchoring.scales import MAD_TO_SD, floats, robust_sd
from biaslab.studies.anchoring.survey import Survey

TABLE, ANCHORED_ANSWERS = "a table", "anchored answers"
DOUBTS = {
    TABLE: (0.25, 0.25),
    STATED_RANGES: (0.25, 0.35),
    CONTROL_ANSWERS: (2.0, 0.7),
    ANCHORED_ANSWERS: (3.0, 0.7),
}
"""The prior SDs of a belief's centre, in its own SDs, and of the logarithm of its SD."""


def with_beliefs(survey: Survey) -> pd.DataFrame:
    """The answers that can be fitted, each with its `belief`, its `basis`, and a first `centre`
    and `spread`. An item is left out if it has one anchor, and nothing else tells the belief."""
    rows, table = survey.rows, None
    if survey.belief_table is not None:
        table = from_table(survey.belief_table, rows, survey.setup)
    ranges = stated_beliefs(rows, survey.setup.scale)
    parts: list[pd.DataFrame] = []
    for name, item in rows.groupby("item"):
        own = ranges.loc[item.index]
        if table is not None:
            centre, spread = floats(table[["centre", "spread"]].loc[[name]])[0]
            parts.append(item.assign(centre=centre, spread=spread, basis=TABLE))
        elif own["centre"].notna().any():
            parts.append(item.join(own.fillna(own.median())).assign(basis=STATED_RANGES))
        elif item["anchor"].isna().sum() >= FEWEST_CONTROLS:
            parts += _from_controls(item)
        else:
            parts += _from_anchored(item)
    numbered = [part.assign(belief=number) for number, part in enumerate(parts)]
    return pd.concat(numbered or [rows[:0]]).sort_index().reset_index(drop=True)


def _from_controls(item: pd.DataFrame) -> list[pd.DataFrame]:
    """Conditions share a belief where they share their control answers."""
    anchored, everyone = item[item["anchor"].notna()], item[item["anchor"].isna()]
    users: dict[tuple[int, ...], list[str]] = {}
    for condition in anchored["condition"].unique():
        own = own_controls(item, condition)
        users.setdefault(tuple(own.index), []).append(condition)
    if sum(map(len, users)) > len(everyone) or min(map(len, users)) < FEWEST_CONTROLS:
        users = {tuple(everyone.index): list(anchored["condition"].unique())}
    parts = []
    for index, conditions in users.items():
        controls = item.loc[list(index)]
        both = pd.concat([anchored[anchored["condition"].isin(conditions)], controls])
        centre = controls["value"].median()
        spread = MAD_TO_SD * (controls["value"] - centre).abs().median() or _spread(both)
        parts.append(both.assign(centre=centre, spread=spread, basis=CONTROL_ANSWERS))
    return parts


def _from_anchored(item: pd.DataFrame) -> list[pd.DataFrame]:
    """Each condition with anchors that differ has a belief of its own, if all conditions do."""
    used = contrasted(item, copy_controls=False)
    if used.empty:
        return []
    is_apart = len(used) == len(item) and (used["against"] == "anchors").all()
    first = item.assign(centre=item["value"].median(), spread=_spread(item), basis=ANCHORED_ANSWERS)
    return [part for _, part in first.groupby("condition")] if is_apart else [first]


def _spread(item: pd.DataFrame) -> float:
    """Of the answers around those to like anchors, and never next to nothing."""
    alike = (item["shown"].rank(pct=True) * 3.99).fillna(-1).astype(int)
    gaps = item["value"] - item["value"].groupby(alike).transform("median")
    reach = float(np.ptp(np.r_[item["shown"].dropna(), item["value"].median()]))
    return max(robust_sd(gaps), 0.05 * reach) or 1.0
