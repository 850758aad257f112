import numpy as np
import pytest
from scipy import stats
from scipy.special import logit, ndtr

from biaslab.inference.marginals import bin_points, histogram, summarise_points
from biaslab.inference.posterior import normalise
from biaslab.inference.priors import Continuous

SCORES = np.linspace(-6, 6, 6001)


@pytest.mark.parametrize(
    ("prior", "known"),
    [
        (Continuous("normal", -1, 2), stats.norm(-1, 2)),
        (Continuous("log_normal", 0.02, 2), stats.lognorm(2, scale=0.02)),
        (Continuous("logit_normal", 0.2, 1.5), stats.johnsonsb(-logit(0.2) / 1.5, 1 / 1.5)),
        (Continuous("uniform", -1, 3), stats.uniform(-1, 4)),
        (Continuous("log_uniform", 0.1, 30), stats.loguniform(0.1, 30)),
    ],
)
def test_scores_are_the_normal_quantiles_of_each_family(prior, known):
    scores = np.linspace(-4, 4, 17)
    assert prior.value(scores) == pytest.approx(known.ppf(ndtr(scores)))
    assert prior.score(prior.value(scores)) == pytest.approx(scores, abs=1e-8)
    assert prior.mean == pytest.approx(known.mean())
    assert prior.support == pytest.approx(known.support())
    assert prior.score(prior.support).tolist() == [-np.inf, np.inf]


@pytest.mark.parametrize(
    "given",
    [
        ("normal", 0, 0),
        ("log_normal", 0, 1),
        ("logit_normal", 1, 1),
        ("uniform", 1, 1),
        ("uniform", 0, np.inf),
        ("log_uniform", 0, 1),
    ],
)
def test_impossible_priors_are_refused(given):
    with pytest.raises(ValueError, match=f"{given[0]} takes"):
        Continuous(*given)


def test_summaries_of_points_match_normal_posteriors():
    prior = Continuous("normal", 10, 2)
    means, sds = np.array([0, 1, -2.0]), np.array([1, 0.5, 0.02])
    mass = normalise(-0.5 * ((SCORES - means[:, None]) / sds[:, None]) ** 2).probabilities
    found = summarise_points(prior, np.tile(prior.value(SCORES), (3, 1)), mass)
    assert found.mean == pytest.approx(10 + 2 * means)
    assert found.sd == pytest.approx(2 * sds)
    assert found.low == pytest.approx(10 + 2 * (means - 1.96 * sds), abs=1e-3)
    bits = (-np.log(sds) + (sds**2 + means**2 - 1) / 2) / np.log(2)
    assert found.information == pytest.approx(bits, abs=0.06)
    assert found.barely_moved.tolist() == [True, False, False]


def test_only_a_pile_at_a_chosen_bound_is_an_edge():
    prior = Continuous("uniform", 0, 1)
    values = np.tile(prior.value(SCORES), (5, 1))
    peaks, widths = np.array([[0.5, 9], [1.1, 0.1], [0.97, 0.003], [0, 0.1], [0, 1]]).T[..., None]
    mass = normalise(-0.5 * (SCORES**2 + ((values - peaks) / widths) ** 2)).probabilities
    mass[4] = 0
    found = summarise_points(prior, values, mass, limits=(0, np.inf))
    assert found.at_edge.tolist() == [False, True, False, False, False]
    assert np.isnan([found.mean[4], found.low[4], found.information[4], found.sd[4]]).all()


@pytest.mark.parametrize("prior", [Continuous("log_normal", 2, 1), Continuous("uniform", 1, 3)])
@pytest.mark.parametrize("span", [None, (1.5, 2.5)])
def test_binned_points_from_the_prior_give_the_axis_its_own_weights(prior, span):
    axis, bins = bin_points(prior, prior.value(SCORES)[None], 20, span)
    marginal = histogram(bins, normalise(-0.5 * SCORES[None] ** 2).probabilities, len(axis))
    assert marginal[0] == pytest.approx(axis.weights, abs=1e-3)
    assert bin_points(prior, axis.values, 20, span)[1].tolist() == list(range(20))
