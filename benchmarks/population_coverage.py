"""Calibration of the hierarchical population, on simulated studies with plain NumPy likelihoods.

Arguments: the studies a case, then the cases to run (default: all).
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import ttest_rel

from biaslab.inference.formulas import coded_terms
from biaslab.inference.hierarchy import fit_hierarchy
from biaslab.inference.marginals import point_quantiles
from biaslab.inference.posterior import update
from biaslab.inference.sampler import sample

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.likelihoods import Learner, PuttingOff

PEOPLE = 30
# The simulated model, its parameters, and the episodes or trials a person.
CASES = {"weak": (PuttingOff, 3, 4), "strong": (PuttingOff, 3, 100), "learner": (Learner, 6, 100)}


def covered(values, weights, truth):
    low, high = np.moveaxis(point_quantiles(values, weights, [0.025, 0.975]), -1, 0)
    return np.mean((low <= truth) & (truth <= high))


def fitted(likelihood, person, effects, rng):
    seed = rng.integers(2**32)
    return fit_hierarchy(lambda *at: likelihood(*at)[..., None], person, effects, seed)


def between(model, count, length, rng):
    """One grouping truly moves the first parameter, and a placebo grouping moves nothing."""
    person = np.arange(PEOPLE)
    table = pd.DataFrame({"group": person % 2, "placebo": person // 2 % 2})
    terms = coded_terms("group + placebo", table, person)
    centres, spreads = rng.normal(0, 0.7, count), rng.uniform(0.05, 0.9, count)
    effect = rng.normal(0, 0.5)
    scores = centres + spreads * rng.normal(size=(PEOPLE, count))
    scores[:, 0] += effect * terms[0].columns[:, 0]
    fit = fitted(model(scores, length, rng), person, [terms] + [[]] * (count - 1), rng)
    return {
        "person": covered(fit.coordinates.swapaxes(1, 2), fit.probabilities[:, None], scores),
        "centre": covered(fit.centres.T, fit.weights, centres),
        "spread": covered(fit.spreads.T, fit.weights, spreads),
        "effect": covered(fit.effects[0].coefficients.T, fit.weights, effect),
        "placebo reaches 10": fit.effects[1].log_bayes_factor >= np.log(10),
        "converged": fit.converged,
    }


def within(rng, effect=0.3):
    """Everyone does two conditions, which differ in the first parameter."""
    person, units = np.repeat(np.arange(PEOPLE), 2), np.arange(2 * PEOPLE)
    terms = coded_terms("condition", pd.DataFrame({"condition": units % 2}), person)
    scores = (0.6 * rng.normal(size=(PEOPLE, 2)))[person]
    scores[:, 0] += rng.normal(effect, 0.3, PEOPLE)[person] * terms[0].columns[:, 0]
    rest = np.zeros((len(units), 3))
    simulated = Learner(np.hstack([scores, rest]), 60, rng)

    def likelihood(rows, free):
        return simulated(rows, np.dstack([free, np.zeros((*free.shape[:2], 3))]))

    own = sample(likelihood, rng.integers(2**32, size=len(units)), 2, draws=256)
    means = (update(own.log_prior, own.log_likelihood)[0] * own.scores[..., 0]).sum(axis=1)
    fit = fitted(likelihood, person, [terms, []], rng)
    draws = fit.effects[0].coefficients.T
    return {
        "effect": covered(draws, fit.weights, effect),
        "own spread": covered(fit.effects[0].own_spread, fit.weights, 0.3),
        "power": 1 - covered(draws, fit.weights, 0.0),
        "power of a paired t-test": ttest_rel(means[::2], means[1::2]).pvalue < 0.05,
        "converged": fit.converged,
    }


def main():
    studies = int(sys.argv[1])
    for case in sys.argv[2:] or [*CASES, "within"]:
        start, rngs = time.process_time(), map(np.random.default_rng, range(studies))
        rows = [within(rng) if case == "within" else between(*CASES[case], rng) for rng in rngs]
        seconds = (time.process_time() - start) / studies
        shares = ", ".join(
            f"{name} {share:.1%}" for name, share in pd.DataFrame(rows).mean().items()
        )
        print(f"{case}: {shares}; {seconds:.1f} s a study", flush=True)


if __name__ == "__main__":
    main()
