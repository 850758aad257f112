"""Whether the design identifies each cost ratio."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

WIDE_RATIO = 10
"""An interval or a tie that spans more than this factor does not pin a cost ratio down."""

WILD_MISS = 3
"""A fit that misses its cells by this many belief SDs (root mean square) describes nothing."""

SPREAD_DOUBTS, STEP_DOUBTS = (0.8, 1.25), (2.0, 0.5)
"""An identified cost ratio must survive belief SDs, and steps, so many times as large."""


def under_doubt(costs: pd.DataFrame, refits: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """With the range of each identified cost ratio over the refits, which may undo its verdict."""
    is_fixed = costs["identified"]
    fits = pd.concat([costs, *(refits if is_fixed.any() else ())]).groupby(level=0)
    low, high = fits["tie_low"].min().where(is_fixed), fits["tie_high"].max().where(is_fixed)
    is_undone = high > WIDE_RATIO * low
    verdict = f"a little doubt about the beliefs or the step moves it over {WIDE_RATIO}-fold"
    return costs.assign(
        identified=is_fixed & ~is_undone,
        verdict=costs["verdict"].mask(is_undone, verdict),
        doubt_low=low,
        doubt_high=high,
    )


def verdicts(costs: pd.DataFrame, predictions: pd.DataFrame, proposal_fault: str) -> pd.DataFrame:
    """`identified` and `verdict` for each row of `costs`."""
    cells = predictions.groupby("condition")
    faults = [
        _fault(cost, cells.get_group(cost["condition"]), proposal_fault)
        for _, cost in costs.iterrows()
    ]
    passed = np.where(
        costs["ci_low"].isna(),
        "one best fit, of unknown precision",
        "identified, given the beliefs",
    )
    verdict = [fault or str(fine) for fault, fine in zip(faults, passed, strict=True)]
    return pd.DataFrame({"identified": [not fault for fault in faults], "verdict": verdict})


def _fault(cost: "pd.Series[float]", cells: pd.DataFrame, proposal_fault: str) -> str:
    miss = np.sqrt(cost["loss"] / len(cells))
    faults = {
        f"the fit misses by {miss:,.0f} belief SDs, so check the units and look for wild answers": (
            miss > WILD_MISS
        ),
        "every anchor is too near its belief to move at any cost": not cells["can_move"].any(),
        "every cost ratio fits equally well": cost["tie_low"] == 0 and cost["tie_high"] == np.inf,
        "only a lower bound: the best fit leaves the answers at the anchor": (
            cost["tie_high"] == np.inf
        ),
        "only an upper bound: free thinking fits best": cost["tie_low"] == 0,
        proposal_fault: bool(proposal_fault),
        "the interval has no upper end": cost["ci_high"] == np.inf,
        "the interval reaches zero": cost["ci_low"] == 0,
        f"the fit spans more than a factor of {WIDE_RATIO}": (
            cost["ci_high"] > WIDE_RATIO * cost["ci_low"]
            or cost["tie_high"] > WIDE_RATIO * cost["tie_low"]
        ),
    }
    return next((fault for fault, applies in faults.items() if applies), "")
