"""Which rewards count as wins."""

from typing import TYPE_CHECKING

import numpy as np

from biaslab.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd

_FEWEST_REWARDS = 20
"""Fewer may all be wins by chance."""


def win_threshold(rewards: Floats) -> float:
    """0 if that parts these rewards, or nothing can. Otherwise the gap nearest above the median."""
    values = np.unique(rewards)
    if len(values) < 2 or values[0] <= 0 < values[-1]:
        return 0.0
    above = min(int(np.searchsorted(values, np.median(rewards), "right")), len(values) - 1)
    return float(values[above - 1 : above + 1].mean())


def one_sided(rows: "pd.DataFrame") -> list[str]:
    """A note if a condition or a person has only wins or none, as a block of losses does."""
    if "reward" not in rows:
        return []
    paid = rows.dropna(subset="reward")
    threshold = win_threshold(paid["reward"].to_numpy(float))
    for key in ("condition", "participant"):
        own = paid.groupby(key, sort=False)["reward"].agg(["min", "max", "size"])
        is_odd = (own["min"] > threshold) | (own["max"] <= threshold)
        # A person who is always paid the same may just have found the best action.
        is_odd &= (own["min"] < own["max"]) | (key == "condition")
        for name, least in own["min"][is_odd & (own["size"] >= _FEWEST_REWARDS)].items():
            where = f" of {key} {name!r}" if len(own) > 1 else ""
            return [
                f"{rows['source'].iloc[0]}: {'every' if least > threshold else 'no'} reward{where} "
                f"is above {threshold:g}, so by default `win_stay_lose_shift` cannot tell wins "
                "from losses there, and may lose for that alone. Code the rewards alike "
                "throughout, or fit that part on its own."
            ]
    return []
