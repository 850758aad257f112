"""Group statistics of Many Labs 1's anchoring questions, and beliefs borrowed for them.

python data/derive/many_labs.py ANSWERS.csv

ANSWERS.csv has a row per answer, with `item`, `anchor` and the authors' cleaned `estimate`.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parents[1] / "anchoring"
rng = np.random.default_rng(0)


def median_se(answers):
    return np.median(rng.choice(answers, size=(2000, len(answers))), axis=1).std(ddof=1)


answers = pd.read_csv(sys.argv[1]).dropna(subset="estimate")
groups = answers.groupby(["item", "anchor"])["estimate"].agg(
    n="size", mean="mean", sd="std", median="median", median_se=median_se
)
groups.round(2).to_csv(FOLDER / "many_labs_groups.csv", float_format="%.10g")

beliefs = pd.read_csv(FOLDER / "jacowitz_kahneman_beliefs.csv", index_col="item")
beliefs = beliefs.loc[groups.index.unique("item")]
# Jacowitz and Kahneman asked for Chicago's population in millions.
beliefs.loc["chicago_population", ["mean", "low", "high"]] *= 1e6
beliefs.to_csv(FOLDER / "many_labs_beliefs.csv", float_format="%.10g")
