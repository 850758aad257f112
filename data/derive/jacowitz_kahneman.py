"""Reshape Jacowitz and Kahneman's Table 1 into an estimates table and a beliefs table.

python data/derive/jacowitz_kahneman.py data/anchoring/jacowitz_kahneman_1995.csv
"""

import sys
from pathlib import Path

import pandas as pd

FOLDER = Path(__file__).parents[1] / "anchoring"

table = pd.read_csv(sys.argv[1], dtype=str)
sides = [
    table[["item", f"{side}_anchor", f"{side}_median"]].set_axis(
        ["item", "anchor", "estimate"], axis=1
    )
    for side in ("low", "high")
]
estimates = pd.concat(sides).sort_index(kind="stable")
estimates.to_csv(FOLDER / "jacowitz_kahneman_estimates.csv", index=False)

# The anchors are the calibration group's 15th and 85th percentiles, so they bound a 70% range.
names = {"calibration_median": "mean", "low_anchor": "low", "high_anchor": "high"}
beliefs = table[["item", *names]].rename(columns=names).assign(coverage=0.7)
beliefs.to_csv(FOLDER / "jacowitz_kahneman_beliefs.csv", index=False)
