"""The posterior after each observation, in one pass of running sums."""

from typing import NamedTuple

import numpy as np

from biaslab.arrays import Floats, Ints
from biaslab.inference.posterior import expectation, normalise

# Small enough to stay in the processor's cache.
_BLOCK_CELLS = 2**16


class Series(NamedTuple):
    """Row t holds the state after t observations, so row 0 is the prior."""

    log_evidence: Floats
    means: Floats


def running_series(
    log_prior: Floats, log_likelihoods: Floats, quantities: Floats, rows: Ints | None = None
) -> Series:
    """Evidence, and posterior means of `quantities` (H, Q), as the observations arrive.

    Observation t has the log likelihoods in row `rows[t]`, by default in row t.
    """
    if rows is None:
        rows = np.arange(len(log_likelihoods))
    log_evidence = np.empty(len(rows) + 1)
    means = np.empty((len(rows) + 1, *quantities.shape[1:]))
    prior, log_mass = normalise(log_prior)
    # A whole prior has evidence 1 exactly, whatever the rounding of its sum.
    log_evidence[0] = 0.0 if abs(log_mass) < 1e-12 else log_mass
    means[0] = expectation(prior, quantities)
    log_joint = log_prior
    length = max(16, _BLOCK_CELLS // len(log_prior))
    for start in range(0, len(rows), length):
        block = log_likelihoods[rows[start : start + length]].astype(float, copy=False)
        block[0] += log_joint
        np.cumsum(block, axis=0, out=block)
        log_joint = block[-1]
        steps = slice(start + 1, start + 1 + len(block))
        probabilities, log_evidence[steps] = normalise(block)
        means[steps] = expectation(probabilities, quantities)
    return Series(log_evidence, means)


def log_predictive(log_evidence: Floats) -> Floats:
    """Each observation's log probability given the earlier ones; NaN after an impossible one."""
    with np.errstate(invalid="ignore"):
        return np.diff(log_evidence)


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
