"""Evidence and posterior means after each observation, summed over hypotheses a part at a time."""

from typing import NamedTuple

import numpy as np

from biaslab.arrays import Floats
from biaslab.inference.posterior import normalise


class Series(NamedTuple):
    log_evidence: Floats
    means: Floats


def merge(first: Series, second: Series) -> Series:
    """Join the results (rows,) and (rows, Q) of two disjoint sets of hypotheses.

    Each `log_evidence` must include its set's share of the prior.
    """
    shares, log_evidence = normalise(np.stack([first.log_evidence, second.log_evidence], axis=-1))
    means = np.zeros_like(first.means)
    for share, part in zip(shares.T[:, :, None], (first, second), strict=True):
        means += share * np.where(share > 0, part.means, 0.0)
    means[np.isneginf(log_evidence)] = np.nan
    return Series(log_evidence, means)
