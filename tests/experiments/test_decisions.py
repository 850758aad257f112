"""Power must be that of the verdicts which real studies give."""

import numpy as np
import pandas as pd
from support.experiments import CHAINS, recovery

from biaslab.inference.selection import protected_exceedance, select_models
from biaslab.models.anchoring.built_in import BUILT_IN
from biaslab.studies.anchoring.answers.results import evidence_table
from biaslab.studies.anchoring.answers.study import fit_conditions
from biaslab.studies.anchoring.experiment import load_experiment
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
    rng, subject = np.random.default_rng(0), recovery(CHAINS, distances=3).study
    beliefs, anchors = pd.DataFrame({"item": ["x"], "mean": 0, "sd": 1}), np.tile([-3, 3], 6)
    models, outcomes = ["linear_pull", "no_anchoring"], set()
    for _ in range(25):
        answers = pd.DataFrame(
            {"item": "x", "anchor": anchors, "estimate": rng.normal(anchors / 4)}
        )
        experiment = load_experiment(answers, beliefs, subject)
        (fitted,) = fit_conditions(
            experiment, subject.single_answers, 1.0, rng, [BUILT_IN[m] for m in models]
        )
        best, second = evidence_table([fitted]).itertuples()
        fits = [fitted.results[model].fit for model in models]
        found = best_model(
            np.array([fit.log_evidence for fit in fits]), np.array([f.personal_fit for f in fits])
        )
        assert found == (NONE if second.ties_with_best else models.index(best.model))
        outcomes.add((second.difference >= np.log(20), second.ties_with_best))
    assert outcomes == {(False, True), (True, True), (True, False)}
