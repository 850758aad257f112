"""Simulation-based calibration: the truth should rank uniformly within its own posterior."""

from typing import NamedTuple

import numpy as np
from scipy.special import smirnov

from biaslab.arrays import Floats, Ints


class Uniformity(NamedTuple):
    distance: float
    p_value: float


def randomised_ranks(marginals: Floats, truth: Ints, rng: np.random.Generator) -> Floats:
    """The mass before the true index, plus a uniform share of the mass on it."""
    positions = np.broadcast_to(np.arange(marginals.shape[-1], dtype=float), marginals.shape)
    return _ranks(marginals, positions, truth, rng)


def likelihood_ranks(
    probabilities: Floats, log_likelihood: Floats, truth: Ints, rng: np.random.Generator
) -> Floats:
    """Ranks of the true hypothesis's likelihood.

    A posterior that ignores the data passes the check on every parameter, but fails this one.
    """
    return _ranks(probabilities, log_likelihood, truth, rng)


def _ranks(mass: Floats, statistic: Floats, truth: Ints, rng: np.random.Generator) -> Floats:
    true = np.take_along_axis(statistic, truth[:, None], axis=1)
    below = mass.sum(axis=1, where=statistic < true)
    tied = mass.sum(axis=1, where=statistic == true)
    ranks: Floats = np.clip(below + rng.random(len(truth)) * tied, 0.0, 1.0)
    return ranks


def uniformity(ranks: Floats) -> Uniformity:
    """The Kolmogorov-Smirnov test against the uniform distribution on [0, 1].

    The p-value is twice the exact one-sided one: never too small, and tight where it is small.
    """
    count = len(ranks)
    ahead = np.arange(1, count + 1) / count - np.sort(ranks)
    distance = float(max(ahead.max(), 1 / count - ahead.min()))
    return Uniformity(distance, min(1.0, 2 * float(smirnov(count, distance))))
