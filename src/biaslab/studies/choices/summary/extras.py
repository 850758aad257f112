"""The findings that only some tasks have."""

from typing import NamedTuple

import pandas as pd

from biaslab.studies.choices.shown import Shown


class Walks(NamedTuple):
    strayed: list[str]
    """Who never completed the path that they planned at the start."""
    table: pd.DataFrame
    """By participant and model: the likeliest `favourite`."""


def walks_of(shown: Shown) -> Walks | None:
    if "path" not in (paths := shown.last("paths")):
        return None
    joint, keys = shown.last("explanations"), ["participant", "model"]
    if joint.empty:
        return Walks(strayed(paths), joint)
    tastes = joint.groupby([*keys, "favourite"], sort=False)["probability"].sum().reset_index()
    return Walks(strayed(paths), _likeliest(tastes).query("probability > 0"))


def strayed(paths: pd.DataFrame) -> list[str]:
    planned, taken = (
        paths[paths["path"] == kind].drop(columns=["path", "share"])
        for kind in ("planned", "taken")
    )
    plans = planned.merge(taken, how="left", indicator=True)
    return list(plans.loc[plans["_merge"] == "left_only", "participant"].unique())


def bounds_of(shown: Shown) -> pd.DataFrame:
    """By participant and model: the likeliest bounds, which one binds, and their exploration."""
    if (pairs := shown.last("bounds")).empty:
        return pairs
    keys, binds = ["participant", "model"], pairs["update_bound"] < pairs["reward_bound"]
    masses = pairs[["prior", "probability"]].mul(binds, axis=0).add_prefix("binds_")
    binding = masses.groupby([pairs[key] for key in keys]).sum()
    curves = shown.last("exploration").groupby(keys)
    ends = curves.agg(
        explores_last=("probability", "first"),
        explores_early=("probability", "last"),
        pulls_left=("pulls_left", "last"),
    )
    return _likeliest(pairs).join(binding, on=keys).join(ends, on=keys)


def _likeliest(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.loc[rows.groupby(["participant", "model"])["probability"].idxmax()]
