"""Power must be that of the verdicts which real studies give."""

import numpy as np
import pandas as pd

from biaslab.inference.selection import protected_exceedance, select_models
from biaslab.studies.anchoring.process.evidence import evidence_table
from biaslab.studies.simulated.decisions import NONE, best_model, most_common_model


def test_a_model_that_another_mimics_is_not_found():
    logs = np.tile([0.02, 0, -9], (200, 1))
    assert protected_exceedance(logs)[0] > 0.95 > select_models(logs).sampled_exceedance[0]
    assert most_common_model(logs) == NONE
    assert most_common_model(np.tile([-9.0, 0, -9], (20, 1))) == 1


def test_of_two_models_sampling_would_confirm_any_that_is_found():
    rng, shares = np.random.default_rng(0), np.linspace(0.0005, 0.9995, 1000)
    exact = []
    for _ in range(300):
        people = rng.integers(5, 100)
        gaps = rng.normal(0.4, 1, people) * rng.choice([0.3, 1, 10])
        if most_common_model(np.column_stack([gaps, np.zeros(people)])) == 0:
            logs = np.log(np.outer(shares, np.exp(gaps)) + 1 - shares[:, None]).sum(axis=1)
            density = np.exp(logs - logs.max())
            exact.append(density[shares > 0.5].sum() / density.sum())
    assert len(exact) > 50
    assert min(exact) > 0.97


def test_the_best_anchoring_model_is_that_of_a_real_comparison():
    rng, models, outcomes = np.random.default_rng(0), ["a", "b"], set()
    for _ in range(25):
        fits = rng.normal([[0.4], [0]], 1, (2, 12))
        scores = {
            "model": np.repeat(models, 12),
            "person": np.tile(range(12), 2),
            "gain": fits.ravel(),
        }
        best, second = evidence_table(pd.DataFrame(scores), "gain").itertuples()
        found = best_model(fits.sum(axis=1), fits)
        assert found == (NONE if second.ties_with_best else models.index(best.model))
        outcomes.add((second.difference >= np.log(20), second.ties_with_best))
    assert outcomes == {(False, True), (True, True), (True, False)}
