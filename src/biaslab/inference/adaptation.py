"""How a proposal moves from the prior to a posterior, as the likelihood's power rises to 1."""

import numpy as np

from biaslab.arrays import Floats
from biaslab.inference import mixtures
from biaslab.inference.mixtures import Mixture, blend
from biaslab.inference.posterior import normalise

_RUNGS = np.linspace(0, 1, 12) ** 1.7


def next_power(log_prior: Floats, log_likelihood: Floats, power: Floats, least: float) -> Floats:
    """The highest power from `power` to 1 that leaves `least` effective, or else the most."""
    peak = log_likelihood.max(axis=1, keepdims=True)
    gaps = np.minimum(np.where(np.isfinite(peak), peak, 0.0) - log_likelihood, 1e30)
    # The first step need not be smaller than what the better half of the possible points can bear.
    middle = (gaps < 1e30).sum(axis=1, keepdims=True) // 2
    typical = np.take_along_axis(np.sort(gaps, axis=1), middle, axis=1)[:, 0]
    lowest = np.where(power > 0, power, 0.3 / np.clip(typical, 0.3, 1e20))
    powers = lowest[:, None] ** (1 - _RUNGS)
    counts = _counts(log_prior[:, None] - powers[..., None] * gaps[:, None])
    passes = counts >= np.minimum(least, counts.max(axis=1, keepdims=True))
    return np.asarray((powers * passes).max(axis=1))


def flattened(log_weights: Floats, least: float) -> Floats:
    """Weights raised to the highest power up to 1 that leaves `least` effective.

    Where no point is possible all count alike, so that the search goes on where it was.
    """
    logs = np.where(np.isfinite(log_weights).any(axis=1, keepdims=True), log_weights, 0.0)
    logs -= logs.max(axis=1, keepdims=True)
    wanted = np.minimum(least, 0.7 * np.isfinite(logs).sum(axis=1))
    high = np.zeros(len(logs))
    low = np.where(_counts(logs) >= wanted, 0.0, -24.0)
    for _ in range(8 * bool(low.any())):
        middle = (low + high) / 2
        fine = _counts(logs * np.exp(middle)[:, None]) >= wanted
        low, high = np.where(fine, middle, low), np.where(fine, high, middle)
    return normalise(logs * np.exp(low)[:, None]).probabilities


def _counts(log_weights: Floats) -> Floats:
    logs = np.maximum(log_weights - log_weights.max(axis=-1, keepdims=True), -40)
    mass = np.exp(logs, dtype=np.float32)
    return np.asarray(mass.sum(axis=-1) ** 2 / (mass**2).sum(axis=-1), dtype=float)


def exploring(whole: Mixture, parts: Mixture) -> Mixture:
    return blend((0.875, _tailed(parts)), (0.125, whole.widened(2.0)))


def final(whole: Mixture, parts: Mixture) -> Mixture:
    """A quarter is the prior or lies towards it, which bounds every weight."""
    rows, _, dimensions = whole.means.shape
    return blend(
        (0.6875, _tailed(parts)),
        (0.0625, whole.widened(1 + 3 / dimensions)),
        (0.125, mixtures.standard(rows, dimensions)),
        (0.125, _bridges(whole)),
    )


def _tailed(parts: Mixture) -> Mixture:
    """Each component with a copy that is stretched lengthwise, to find where a ridge goes on."""
    variances, axes = np.linalg.eigh(parts.covariances)
    dimensions = variances.shape[-1]
    variances *= 1 + 4 / dimensions
    variances[..., -1] *= 3
    long = parts._replace(covariances=(axes * variances[..., None, :]) @ axes.swapaxes(2, 3))
    return blend((0.75, parts.widened(1 + 0.3 / dimensions)), (0.25, long))


def _bridges(whole: Mixture) -> Mixture:
    """Normal approximations to the posteriors after two shares of the data."""
    precision = np.linalg.inv(whole.covariances)
    dimensions = precision.shape[-1]
    sharpest = np.maximum(np.linalg.eigvalsh(precision)[..., -1:, None], 8.0)
    share = sharpest ** -np.array([1 / 3, 2 / 3])[:, None, None]
    covariances = np.linalg.inv(share * precision + (1 - share) * np.eye(dimensions))
    means = covariances @ (share * precision) @ whole.means[..., None]
    return Mixture(np.full(means.shape[:2], 0.5), means[..., 0], 1.3 * covariances)
