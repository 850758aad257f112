"""The posterior over how common each model is, under a flat prior."""

import numpy as np
from scipy.special import expit

from biaslab.arrays import Floats
from biaslab.inference.marginals import point_quantiles
from biaslab.inference.posterior import normalise

_WALKERS = 128
_STEPS_PER_MODEL = 120
_WARM_UP = 0.3
_NODES = 4000


def share_of_people(
    log_bayes_factors: Floats, level: float = 0.95
) -> tuple[float, float, float, float]:
    """The share who follow the first of two models, by quadrature.

    Gives its mean, its low and high end, and the chance that it is above a half. A Bayes
    factor may be infinite. An undefined one says nothing.
    """
    # Nodes crowd towards 0 and 1, where a large group that agrees has its narrow posterior.
    angles = (np.arange(_NODES) + 0.5) * np.pi / _NODES
    shares, logs = (1 - np.cos(angles)) / 2, np.log(np.sin(angles))
    for factor in log_bayes_factors[~np.isnan(log_bayes_factors)]:
        logs += np.log(shares * expit(factor) + (1 - shares) * expit(-factor))
    mass = normalise(logs).probabilities
    low, high = point_quantiles(shares, mass, [(1 - level) / 2, (1 + level) / 2])
    return float(mass @ shares), float(low), float(high), min(float(mass[shares > 0.5].sum()), 1.0)


def sample_frequencies(
    relative: Floats, counts: Floats, concentration: Floats, rng: np.random.Generator
) -> Floats:
    """Frequencies (draws, models), given each person's evidence up to a factor.

    Walkers start from a Dirichlet guess and step along the differences between other walkers.
    The posterior is log-concave, so this follows the long ridges that tied models leave, where
    a Gibbs sampler would crawl.
    """
    models = relative.shape[1]
    if models == 1:
        return np.ones((1, 1))

    def log_density(shares: Floats) -> Floats:
        inside = (shares > 0).all(axis=1)
        logs = np.full(len(shares), -np.inf)
        logs[inside] = np.log(shares[inside] @ relative.T) @ counts
        return logs

    size = max(_WALKERS, 4 * models) // 2
    halves = rng.dirichlet(concentration, (2, size))
    densities = np.array([log_density(half) for half in halves])
    draws = np.empty((_STEPS_PER_MODEL * models, 2, size, models))
    for step in range(len(draws)):
        for moving in (0, 1):
            others = halves[1 - moving]
            stride = rng.normal(0, 1.7 / np.sqrt(models - 1), (size, 1))
            proposal = halves[moving] + stride * (others - rng.permutation(others))
            # Differences of walkers would amplify any rounding away from a sum of one.
            proposal /= proposal.sum(axis=1, keepdims=True)
            proposed = log_density(proposal)
            accept = proposed - densities[moving] > -rng.exponential(size=size)
            halves[moving, accept], densities[moving, accept] = proposal[accept], proposed[accept]
        draws[step] = halves
    return draws[int(_WARM_UP * len(draws)) :].reshape(-1, models)
