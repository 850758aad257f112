"""How well the fit to single answers recovers simulated people.

    python benchmarks/answers_recovery.py models [runs]
    python benchmarks/answers_recovery.py known [runs]
    python benchmarks/answers_recovery.py estimated [runs]

A study has 6 items and 50 people, half of whom see each item's high anchor. Answers come from
sampled chains with noise 0.25 and 3% lapses. True values are drawn anew each run, off the grid.
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd

from biaslab.models.anchoring.built_in import BUILT_IN
from biaslab.models.anchoring.numerics.design import Design
from biaslab.studies.anchoring.answers.results import evidence_table, people_table, posterior_table
from biaslab.studies.anchoring.answers.settings import AnswerPriors
from biaslab.studies.anchoring.answers.simulate import simulate_answers
from biaslab.studies.anchoring.answers.study import fit_conditions
from biaslab.studies.anchoring.experiment import load_experiment
from biaslab.studies.anchoring.settings import AnchoringSetup

MODELS = list(BUILT_IN)

ITEMS, PEOPLE, CONTROLS = 6, 50, 50
ANCHORS = {"near": (1.5, 3), "far": (3, 8)}
MEDIANS = {
    "resource_rational": (0.05, 0.3),
    "fixed_iterations": (2, 10),
    "until_plausible": (0.75, 2),
    "linear_pull": (0.15, 0.5),
    "no_anchoring": (1, 1),
}
MAIN = "resource_rational"


def simulated(model, anchors, log_sd, rng, controls=0):
    """An experiment, the median person's parameter, and each person's."""
    median = np.exp(rng.uniform(*np.log(MEDIANS[model])))
    own = median * np.exp(log_sd * rng.standard_normal(PEOPLE))
    own = {"fixed_iterations": own.round(), "linear_pull": own.clip(max=1)}.get(model, own)
    person, item = np.indices((PEOPLE, ITEMS)).reshape(2, -1)
    distances = rng.uniform(*ANCHORS[anchors], ITEMS)[item] * (-1) ** (person + item)
    answers = simulate_answers(BUILT_IN[model], own[person], Design.of(distances), 0.25, 0.03, rng)
    rows = pd.DataFrame(
        {"participant": person + 100, "item": item, "anchor": distances, "estimate": answers}
    )
    beliefs = pd.DataFrame({"item": range(ITEMS), "mean": 0.0, "sd": 1.0})
    if controls:
        person, item = np.indices((controls, ITEMS)).reshape(2, -1)
        unanchored = {"participant": person + 500, "item": item}
        rows = pd.concat(
            [rows, pd.DataFrame(unanchored).assign(estimate=rng.normal(size=len(item)))]
        )
    return load_experiment(rows, None if controls else beliefs, AnchoringSetup()), median, own


def models(runs):
    print("anchors, simulated model: picked | ruled out | picked instead")
    for a, anchors in enumerate(ANCHORS):
        for m, model in enumerate(MODELS):
            rng, picked, ruled_out = np.random.default_rng([a, m]), Counter(), 0
            for _ in range(runs):
                experiment = simulated(model, anchors, 0.4, rng)[0]
                table = evidence_table(fit_conditions(experiment, AnswerPriors(), 1.0, rng))
                picked[table["model"][0]] += 1
                ruled_out += not table.set_index("model")["ties_with_best"][model]
            print(f"{anchors}, {model}: {picked.pop(model, 0)} | {ruled_out} | {dict(picked)}")


def coverage(runs, controls, cases):
    print("anchors, SD of log cost, settings: covers the median | each person | high/low")
    for a, anchors in enumerate(ANCHORS):
        for log_sd, settings in cases:
            rng, scores = np.random.default_rng(a), []
            for run in range(runs):
                experiment, median, own = simulated(MAIN, anchors, log_sd, rng, controls)
                priors, own_rng = AnswerPriors(**settings), np.random.default_rng(run)
                fitted = fit_conditions(experiment, priors, 1.0, own_rng, [MAIN])
                low, high = posterior_table(fitted).loc[0, ["ci_low", "ci_high"]]
                people = people_table(fitted)
                inside = (people["ci_low"] <= own) & (own <= people["ci_high"])
                scores.append((low <= median <= high, inside.mean(), high / low))
            covered, personal, widths = np.array(scores).T
            print(
                f"{anchors}, {log_sd}, {settings}: {covered.mean():.1%} | {personal.mean():.1%} | "
                f"{np.median(widths):.2f}"
            )


if __name__ == "__main__":
    which, runs = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 100
    if which == "models":
        models(runs)
    elif which == "known":
        coverage(runs, 0, [(0, {}), (0.4, {}), (0.4, {"spread": 0})])
    else:
        coverage(runs, CONTROLS, [(0.4, {}), (0.4, {"belief_draws": 0})])
