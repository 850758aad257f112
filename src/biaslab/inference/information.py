"""How much data tell us, in bits."""

import numpy as np

from biaslab.arrays import Floats


def information_gain(prior: Floats, posteriors: Floats) -> Floats:
    """The Kullback-Leibler divergence of each posterior from the prior; NaN for impossible data."""
    held = posteriors > 0
    log_ratio = np.log2(np.where(held, posteriors, 1.0)) - np.log2(np.where(held, prior, 1.0))
    bits = np.maximum((posteriors * log_ratio).sum(axis=-1), 0.0)
    return np.where(held.any(axis=-1), bits, np.nan)
