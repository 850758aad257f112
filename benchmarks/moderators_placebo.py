"""How often a coin flip seems to change the slope, in Many Labs 1's single answers.

Arguments: their file, and the number of flips. The coin is tossed for each site, or each person.
Four items are too few for a coin of their own, so twelve are simulated. Last, the coin is a term
for a model's parameter, in samples of 600 people, whom no model fits well.
"""

import sys

import numpy as np
import pandas as pd

from biaslab.models.anchoring.built_in import BUILT_IN
from biaslab.studies.anchoring.effect.changes import slope_effects
from biaslab.studies.anchoring.process.beliefs import with_beliefs
from biaslab.studies.anchoring.process.fit import fit_model
from biaslab.studies.anchoring.process.results import effect_table
from biaslab.studies.anchoring.process.settings import AnswerPriors
from biaslab.studies.anchoring.settings import AnchoringSetup
from biaslab.studies.anchoring.survey import COVARIATE, load_survey

rng, flips = np.random.default_rng(0), int(sys.argv[2])
answers = pd.read_csv(sys.argv[1]).dropna(subset="estimate").rename(columns={"site": "condition"})
real = load_survey(answers, None, AnchoringSetup(scale="log")).rows


def simulated(people=60, items=12):
    person, item = np.divmod(np.arange(people * items), items)
    anchor = rng.choice([-2.0, 2.0], len(item))
    estimate = rng.normal(0.4, 0.15, items)[item] * anchor + rng.normal(size=len(item))
    table = {"participant": person, "item": item, "anchor": anchor, "estimate": estimate}
    return load_survey(pd.DataFrame(table), None, AnchoringSetup()).rows


for unit, draw in {"condition": lambda: real, "item": simulated, "person": lambda: real}.items():
    found = []
    for _ in range(flips):
        rows = draw()
        own, labels = pd.factorize(rows[unit])
        coin = rng.permutation(np.arange(len(labels)) % 2)[own]
        found.append(slope_effects(rows.assign(**{COVARIATE + "coin": coin}), "coin"))
    table = pd.concat(found)
    alarms = (table.p < 0.05).sum(), (table.bayes_factor >= 10).sum()
    print(f"by {unit}: of {flips}, {alarms[0]} have p < 0.05, and {alarms[1]} a Bayes factor of 10")

for name in ("linear_pull", "resource_rational"):
    found, setup = [], AnchoringSetup(scale="log")
    for _ in range(flips):
        people = rng.choice(answers["participant"].unique(), 600, replace=False)
        coins = pd.DataFrame({"participant": people, "coin": np.arange(600) % 2})
        sample = answers.drop(columns="condition").merge(coins)
        rows = with_beliefs(load_survey(sample, None, setup, ["coin"]))
        found.append(
            effect_table(fit_model(BUILT_IN[name], rows, setup, AnswerPriors(), rng, "coin"))
        )
    table = pd.concat(found)
    alarms = (table.low * table.high > 0).sum(), (table.bayes_factor >= 10).sum()
    print(f"{name}: of {flips}, {alarms[0]} exclude 0, and {alarms[1]} have a Bayes factor of 10")
