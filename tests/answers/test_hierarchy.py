from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from biaslab.errors import InputError
from biaslab.models.anchoring.built_in import BUILT_IN
from biaslab.models.anchoring.numerics.design import Design
from biaslab.studies.anchoring.answers.hierarchy import fit_each, fit_model, hypotheses, populations
from biaslab.studies.anchoring.answers.likelihood import log_likelihood
from biaslab.studies.anchoring.answers.people import Sample
from biaslab.studies.anchoring.answers.priors import grid_of
from biaslab.studies.anchoring.answers.settings import AnswerPriors
from biaslab.studies.anchoring.answers.simulate import simulate_answers

VALUES, NOISES, LAPSES = np.array([0.0, 2.0, 6.0]), np.array([0.1, 0.6]), np.array([0.01, 0.2])
GRID = hypotheses(VALUES, np.array([0.0, 0.4]), NOISES, LAPSES)
DESIGN = Design.of(np.array([3.0, -2.0, 3.0, -2.0, 3.0]))
ANSWERS = np.array([3.0, -1.0, 0.4, 0.3, 3.0])


@pytest.mark.parametrize("people", [[0, 0, 1, 1, 2], [4, 3, 2, 1, 0]])
def test_the_fit_equals_a_sum_over_every_persons_value(people):
    people = np.array(people)
    logs = log_likelihood(BUILT_IN["fixed_iterations"], VALUES, DESIGN, ANSWERS, NOISES, LAPSES)
    choices = np.array(list(product(range(3), repeat=people.max() + 1)))
    likelihood = np.exp(logs[np.arange(5), choices[:, people]].sum(axis=1))
    joint = np.einsum("csl,hc->slhc", likelihood, populations(GRID)[:, choices].prod(axis=2))
    fit = fit_model(BUILT_IN["fixed_iterations"], GRID, Sample(DESIGN, ANSWERS, people))
    assert fit.log_evidence == pytest.approx(np.log(joint.sum() / GRID.size))
    assert fit.posterior == pytest.approx(joint.sum(axis=3).ravel() / joint.sum())
    first = np.bincount(choices[:, 0], joint.sum(axis=(0, 1, 2))) / joint.sum()
    assert fit.personal[0] == pytest.approx(first, abs=1e-5)
    nuisance = joint.sum(axis=(2, 3)) / joint.sum()
    alone = logsumexp(logs[people == 0].sum(axis=0), b=nuisance / 3)
    assert fit.personal_evidence[0] == pytest.approx(alone, abs=1e-4)


def test_a_population_has_its_median_and_no_spread_means_all_alike():
    shares = populations(hypotheses(np.arange(9.0), np.array([0, 0.3]), NOISES, LAPSES))
    assert shares[:9] == pytest.approx(np.eye(9))
    assert shares.sum(axis=1) == pytest.approx(1)
    assert (shares[9:].cumsum(axis=1) >= 0.5).argmax(axis=1).tolist() == list(range(9))


def test_the_search_for_noise_and_lapse_misses_no_evidence():
    rng, design = np.random.default_rng(0), Design.of(np.tile([3.0, -5.0, 2.0], 60))
    answers = simulate_answers(BUILT_IN["linear_pull"], 0.5, design, 0.3, 0.15, rng)
    answers[:30] = design.distances[:30]
    sample = Sample(design, answers, np.arange(180) // 3)
    grid = grid_of(BUILT_IN["linear_pull"], AnswerPriors(), design)
    searched = fit_model(BUILT_IN["linear_pull"], grid, sample)
    whole = next(fit_each(BUILT_IN["linear_pull"], grid, [sample], depth=np.inf))
    assert (searched.posterior == 0).sum() > (whole.posterior == 0).sum()
    assert searched.log_evidence == pytest.approx(whole.log_evidence, abs=1e-3)


def test_samples_fitted_together_give_what_they_give_alone():
    people = np.array([0, 0, 1, 1, 2])
    samples = [Sample(Design.of(k * DESIGN.distances), ANSWERS, people) for k in (1.0, 0.7)]
    together = [fit.log_evidence for fit in fit_each(BUILT_IN["fixed_iterations"], GRID, samples)]
    alone = [
        fit_model(BUILT_IN["fixed_iterations"], GRID, sample).log_evidence for sample in samples
    ]
    assert together == pytest.approx(alone, abs=1e-6)


@pytest.mark.filterwarnings("error")
def test_an_absurd_answer_leaves_a_finite_evidence():
    sample = Sample(DESIGN, np.r_[ANSWERS[:4], 1e300], np.arange(5))
    assert np.isfinite(fit_model(BUILT_IN["fixed_iterations"], GRID, sample).log_evidence)


def test_a_fit_that_would_take_gigabytes_is_refused():
    many = np.linspace(0.01, 1, 200)
    sample = Sample(Design.of(np.ones(7000)), np.linspace(0, 1, 7000), np.arange(7000))
    with pytest.raises(InputError, match=r"7,000 different answers .* 2.2 GB. Round"):
        fit_model(BUILT_IN["linear_pull"], hypotheses(many, np.zeros(1), many, LAPSES), sample)
