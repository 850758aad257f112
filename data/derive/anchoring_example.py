"""Simulate the survey that `biaslab init --kind anchoring` starts a user with.

python data/derive/anchoring_example.py
"""

from pathlib import Path

import numpy as np
import pandas as pd

from biaslab.models.anchoring.built_in import BUILT_IN

PEOPLE = 40
COST_RATIOS = {"relaxed": 0.08, "hurried": 0.25, "control": None}
# The made-up belief (mean, SD) about each item, and its anchor.
ITEMS = {
    "tower_height": (320, 40, 120),
    "bridge_length": (1900, 250, 3400),
    "town_founded": (1640, 30, 1750),
    "lake_depth": (85, 12, 40),
    "train_speed": (210, 20, 350),
    "museum_rooms": (64, 8, 10),
}

rng = np.random.default_rng(0)
mean, sd, anchor = np.tile(np.array(list(ITEMS.values())).T, PEOPLE)
groups = []
for k, (group, cost) in enumerate(COST_RATIOS.items()):
    model = "resource_rational" if cost else "no_anchoring"
    answers = mean + sd * BUILT_IN[model].draw(cost or 0, (anchor - mean) / sd, 1, rng)
    columns = {
        "participant": np.repeat(np.arange(PEOPLE) + 1 + k * PEOPLE, len(ITEMS)),
        "Group": group,
        "item": list(ITEMS) * PEOPLE,
        "anchor": anchor.astype(str) if cost else "",
        "Answer": [f"{answer:.0f}" for answer in answers],
    }
    groups.append(pd.DataFrame(columns))
survey = pd.concat(groups, ignore_index=True)
survey.loc[[7, 13, 302], "Answer"] = ["2,100", "2 thousand", "no idea"]
survey.to_csv(Path(__file__).parents[2] / "examples/anchoring/survey.csv", index=False)
