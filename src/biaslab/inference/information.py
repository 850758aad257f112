"""How much data tell us, in bits."""

from typing import NamedTuple

import numpy as np

from biaslab.arrays import Floats


class Information(NamedTuple):
    bits: float
    standard_error: float


def information_gain(prior: Floats, posteriors: Floats) -> Floats:
    """The Kullback-Leibler divergence of each posterior from the prior; NaN for impossible data."""
    held = posteriors > 0
    log_ratio = np.log2(np.where(held, posteriors, 1.0)) - np.log2(np.where(held, prior, 1.0))
    bits = np.maximum((posteriors * log_ratio).sum(axis=-1), 0.0)
    return np.where(held.any(axis=-1), bits, np.nan)


def expected_information(prior: Floats, posteriors: Floats) -> Information:
    """The mutual information of data and unknown, from data sets simulated from the prior.

    Each posterior is exact, so the mean gain is unbiased and its only error is Monte Carlo error.
    """
    gains = information_gain(prior, posteriors)
    error = gains.std(ddof=1) / np.sqrt(len(gains)) if len(gains) > 1 else np.nan
    return Information(float(gains.mean()), float(error))
