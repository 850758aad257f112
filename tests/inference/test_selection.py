import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import betainc, digamma, softmax

from biaslab.inference.selection import (
    exceedance_probabilities,
    protected_exceedance,
    select_models,
)

INF = np.inf


def test_certain_people_give_the_beta_posterior_solved_on_paper():
    """Eight people of one model and two of the other: the share is Beta(9, 3)."""
    result = select_models(np.array([[-5, -INF]] * 8 + [[-INF, -70]] * 2))
    exceedance = 1 - (1 + 11 + 55) / 2**11
    risk = 2**-10 / (2**-10 + 1 / (11 * math.comb(10, 2)))
    assert_allclose(result.frequency, [0.75, 0.25])
    assert_allclose(result.exceedance[0], exceedance, atol=1e-9)
    assert_allclose(result.omnibus_risk, risk)
    assert_allclose(result.protected_exceedance[0], (1 - risk) * exceedance + risk / 2)
    assert_allclose(betainc(9, 3, [result.low[0], result.high[0]]), [0.025, 0.975], atol=0.01)


def test_uncertain_people_match_the_published_loop_and_the_exact_integral():
    logs = np.random.default_rng(0).normal([0.8, 0, 0], 1.5, (20, 3))
    result = select_models(logs)
    concentration = np.ones(3)
    for _ in range(500):
        concentration = 1 + softmax(logs + digamma(concentration), axis=1).sum(axis=0)
    assert_allclose(result.concentration, concentration)
    assert_allclose(protected_exceedance(logs), result.protected_exceedance)

    shares = np.random.default_rng(1).dirichlet(np.ones(3), 100_000)
    mass = softmax(np.log(shares @ np.exp(logs).T).sum(axis=1))
    assert_allclose(result.sampled_exceedance, np.bincount(shares.argmax(axis=1), mass), atol=0.03)
    assert_allclose(mass @ (shares < result.low), 0.025, atol=0.01)
    assert_allclose(mass @ (shares > result.high), 0.025, atol=0.01)


@pytest.mark.parametrize("shapes", [(1, 1), (1.3, 2.6), (1, 5000), (10_100, 10_000)])
def test_exceedance_of_two_models_is_a_beta_tail(shapes):
    chance = exceedance_probabilities(np.array(shapes, dtype=float))[1]
    assert chance == pytest.approx(betainc(*shapes, 0.5), abs=1e-6)


def test_models_that_mimic_each_other_get_wide_intervals():
    """The true share is uniform between the twins, however many people there are."""
    result = select_models(np.array([[0, 0, -50.0]]), np.array([2000.0]))
    assert_allclose(result.low[:2], 0.025, atol=0.015)
    assert_allclose(result.high[:2], 0.975, atol=0.015)


@pytest.mark.parametrize("mixture", [(0.6, 0.3, 0.1), (0, 0.2, 0.8), (1 / 3, 1 / 3, 1 / 3)])
def test_a_simulated_mixture_is_recovered(mixture):
    rng = np.random.default_rng(2)
    coins = np.array([0.25, 0.5, 0.75])
    heads = rng.binomial(20, rng.choice(coins, 400, p=mixture))[:, None]
    result = select_models(heads * np.log(coins) + (20 - heads) * np.log1p(-coins))
    assert_allclose(result.frequency, mixture, atol=0.1)
    assert (result.omnibus_risk > 0.5) == (len(set(mixture)) == 1)


def test_counts_equal_repeats_and_impossible_people_change_nothing():
    logs = np.array([[0, -1], [-2, 0], [-INF, -INF]])
    weighted = select_models(logs, np.array([3.0, 2.0, 9.0]))
    repeated = select_models(logs[[1, 0, 0, 1, 0]])
    for name in ("frequency", "protected_exceedance", "low", "high"):
        assert_allclose(getattr(weighted, name), getattr(repeated, name))
    assert not weighted.attribution[2].any()


def test_one_model_or_nobody():
    assert select_models(np.zeros((3, 1))).protected_exceedance == pytest.approx([1])
    assert_allclose(select_models(np.full((1, 2), -INF)).frequency, 0.5)
