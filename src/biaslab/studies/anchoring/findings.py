"""What an anchoring study's tables allow us to say. The summary and the figures both ask here."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from biaslab.studies.anchoring.effect.size import ALPHA

LEVEL_ODDS = 3
LEVEL_LOSS = 0.01
"""Models within these odds, or this share of the best loss, cannot be told apart."""
WILD_SHIFT = 0.25
"""Wild answers matter if pulling them in moves the slope by this share of its tamed size."""
SIZEABLE = 0.2
"""Data that leave room for a slope this large do not show that there is no anchoring."""
RELIABLE = 0.7
MUCH_NOISE = 1.0
"""A fit that needs more response noise than this, in belief SDs, explains little of an answer."""


class Ranking(NamedTuple):
    best: str
    level: list[str]
    behind: list[str]
    """Worse, but by no more than chance could make it."""
    beaten: list[str]


def ranking(table: pd.DataFrame) -> Ranking | None:
    """From `answer_evidence.csv` or `comparison.csv`. None if the models were not compared."""
    if table.empty or table["difference"].isna().any() or table["ties_with_best"].isna().any():
        return None
    best, others = table.iloc[0], table.iloc[1:]
    near = LEVEL_LOSS * best["held_out_loss"] + 1e-6 if "loss" in table else np.log(LEVEL_ODDS)
    is_beaten = ~others["ties_with_best"].astype(bool)
    is_level = ~is_beaten & (others["difference"] <= near)
    kinds = (is_level, ~is_beaten & ~is_level, is_beaten)
    return Ranking(best["model"], *(list(others["model"][kind]) for kind in kinds))


def slopes_with_d(effect: pd.DataFrame) -> pd.DataFrame:
    """From `anchoring_effect.csv`. The first row pools everything."""
    keys = ["condition", "item"]
    ds = effect[effect["measure"] == "d"].set_index(keys)[["estimate", "low", "high", "p"]]
    return effect[effect["measure"] == "slope"].join(ds.add_prefix("d_"), on=keys)


def direction(slope: "pd.Series[float]") -> str:
    """Of the pooled slope: `unknown`, `untested`, `none`, `unclear`, `towards` or `away`."""
    if np.isnan(slope["estimate"]):
        return "unknown"
    if np.isnan(slope["p"]):
        return "untested"
    if np.isnan(slope["tamed"]):
        # A shuffle of a few groups cannot give a small p, but their slopes may still agree.
        if slope["p"] >= ALPHA and not slope["low"] * slope["high"] > 0:
            return "untested" if np.isnan(slope["low"]) else "none"
        return "towards" if slope["estimate"] > 0 else "away"
    if slope["p"] >= ALPHA:
        return "none"
    # A pull that the ranks do not show rests on a few answers.
    if slope["d_p"] >= ALPHA or slope["d_estimate"] * slope["tamed"] < 0:
        return "unclear"
    return "towards" if slope["tamed"] > 0 else "away"


def is_wild(slope: "pd.Series[float]") -> bool:
    return bool(
        abs(slope["estimate"] - slope["tamed"]) > WILD_SHIFT * max(abs(slope["tamed"]), 0.1)
    )


def is_sound(model: str, found: Ranking | None, posteriors: pd.DataFrame) -> bool:
    """Whether a model's parameter is worth comparing: no model beats it, and the data fix it."""
    fixed = posteriors["identified"][posteriors["model"] == model].dropna()
    return found is not None and model not in found.beaten and bool(fixed.astype(bool).all())
