"""Calibration of continuous inference, on simulated studies with biaslab's own likelihoods.

Arguments: the studies a case, a file, then the cases to run (default: all). Each study's result is
added to the file as it ends, and a later run goes on from there.
"""

import json
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import ttest_rel
from simulated_people import PLANNER, SIX, hypotheses_of, likelihood_of, played

import biaslab
from biaslab.inference.formulas import coded_terms
from biaslab.inference.hierarchy import fit_hierarchy
from biaslab.inference.marginals import point_quantiles
from biaslab.inference.posterior import update
from biaslab.studies.choices.sampling import sample_owners


def covered(values, weights, truth):
    low, high = np.moveaxis(point_quantiles(values, weights, [0.025, 0.975]), -1, 0)
    return np.mean((low <= truth) & (truth <= high))


def alone(hypotheses, likelihood, count, rng, draws=None):
    seeds = rng.integers(2**32, size=count)
    own = sample_owners(hypotheses, likelihood, np.arange(count), seeds, draws=draws)
    return own, update(own.log_prior, own.log_likelihood).probabilities


def between(priors, task, episodes, people, rng, from_prior=False):
    """One grouping truly moves the first parameter, and a placebo grouping moves nothing."""
    hypotheses, person = hypotheses_of(priors), np.arange(people)
    count = len(hypotheses.continuous)
    table = pd.DataFrame({"group": person % 2, "placebo": person // 2 % 2})
    terms = coded_terms("group + placebo", table, person)
    centres, spreads = rng.normal(0, 0.7, count), rng.uniform(0.05, 0.9, count)
    if from_prior:
        centres, spreads = rng.normal(size=count), np.abs(rng.normal(size=count))
    effect = rng.normal(0, 0.5)
    scores = centres + spreads * rng.normal(size=(people, count))
    scores[:, 0] += effect * terms[0].columns[:, 0]
    likelihood = likelihood_of(hypotheses, task, played(hypotheses, task, scores, episodes, rng))
    own, weights = alone(hypotheses, likelihood, people, rng)
    effects = [terms] + [[]] * (count - 1)
    fit = fit_hierarchy(likelihood, person, effects, rng.integers(2**32), own=own)
    return {
        "person": covered(own.scores.swapaxes(1, 2), weights[:, None], scores),
        "shrunk": covered(fit.coordinates.swapaxes(1, 2), fit.probabilities[:, None], scores),
        "centre": covered(fit.centres.T, fit.weights, centres),
        "spread": covered(fit.spreads.T, fit.weights, spreads),
        "effect": covered(fit.effects[0].coefficients.T, fit.weights, effect),
        "placebo reaches 10": fit.effects[1].log_bayes_factor >= np.log(10),
        "people converged": own.converged.mean(),
        "converged": fit.converged,
    }


def within(rng, people=16, effect=0.5, own_spread=0.3):
    """Everyone does two conditions, which differ in the delta rule's precision."""
    hypotheses, task = hypotheses_of({"rule": "delta_rule"}), biaslab.bernoulli_bandit(8)
    person, units = np.repeat(np.arange(people), 2), np.arange(2 * people)
    terms = coded_terms("condition", pd.DataFrame({"condition": units % 2}), person)
    scores = (0.5 * rng.normal(size=(people, 2)))[person]
    scores[:, 0] += rng.normal(effect, own_spread, people)[person] * terms[0].columns[:, 0]
    likelihood = likelihood_of(hypotheses, task, played(hypotheses, task, scores, 5, rng))
    own, weights = alone(hypotheses, likelihood, len(units), rng, draws=256)
    means = (weights * own.scores[..., 0]).sum(axis=1)
    fit = fit_hierarchy(likelihood, person, [terms, []], rng.integers(2**32), bayes_factors=False)
    draws = fit.effects[0].coefficients.T
    return {
        "effect": covered(draws, fit.weights, effect),
        "spread": covered(fit.effects[0].own_spread, fit.weights, own_spread),
        "power": 1 - covered(draws, fit.weights, 0.0),
        "power of a paired t-test": ttest_rel(means[::2], means[1::2]).pvalue < 0.05,
        "converged": fit.converged,
    }


CASES = {
    "weak": partial(between, PLANNER, biaslab.procrastination(5), 4, 12),
    "strong": partial(between, PLANNER, biaslab.procrastination(5), 100, 12),
    "learner": partial(between, SIX, biaslab.bernoulli_bandit(12), 5, 8),
    "within": within,
}
CASES |= {
    f"{name}_prior": partial(CASES[name], from_prior=True) for name in ("weak", "strong", "learner")
}


def main():
    studies, path, cases = int(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or CASES
    path.touch()
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    done = {(row["case"], row["seed"]) for row in rows}
    for seed in range(studies):
        for case in (case for case in cases if (case, seed) not in done):
            start = time.process_time()
            found = CASES[case](np.random.default_rng(seed))
            rows.append({"case": case, "seed": seed} | {k: float(v) for k, v in found.items()})
            rows[-1]["seconds"] = time.process_time() - start
            with path.open("a") as file:
                print(json.dumps(rows[-1]), file=file)
    by_case = pd.DataFrame(rows).drop(columns="seed").groupby("case")
    means = by_case.mean().assign(studies=by_case.size(), slowest=by_case["seconds"].max())
    print(means.T.round(3).to_string(na_rep=""))


if __name__ == "__main__":
    main()
