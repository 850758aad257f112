"""Finds the peaks of a posterior so sharp that tempered steps would crawl along its ridges."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from biaslab.arrays import Floats
from biaslab.inference.mixtures import Mixture
from biaslab.inference.posterior import normalise

_STEP = 1e-4
_MOST_ITERATIONS = 150
_DAMPINGS = np.array([0, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1])
_LENGTHS = np.array([2, 1, 0.4, 0.1])
_SETTLED = 0.01
_PATIENCE = 50
"""A climber stops if this many more steps like its last would leave it below the leader."""


def peaks(log_likelihood: Callable[[Floats], Floats], starts: Floats) -> Mixture:
    """A normal approximation at each peak that Newton's method reaches from the starts (S, K)."""

    def density(points: Floats) -> Floats:
        logs = log_likelihood(points.reshape(-1, points.shape[-1])).reshape(points.shape[:-1])
        return np.asarray(np.maximum(logs, -1e15) - (points**2).sum(axis=-1) / 2)

    at, active = starts.copy(), np.arange(len(starts))
    heights, covariances = density(at), np.empty((*at.shape, at.shape[1]))
    for _ in range(_MOST_ITERATIONS):
        slopes, sizes, directions = _shape(density, at[active])
        covariances[active] = directions / sizes[:, None] @ directions.swapaxes(1, 2)
        along = (slopes[:, None] @ directions) / (
            sizes[:, None] + _DAMPINGS[:, None] * sizes[:, None].max(axis=2, keepdims=True)
        )
        steps = along @ directions.swapaxes(1, 2)
        steps /= np.maximum(np.linalg.norm(steps, axis=2, keepdims=True), 1.0)
        tried = at[active, None] + np.hstack([length * steps for length in _LENGTHS])
        reached = density(tried)
        gain = reached.max(axis=1) - heights[active]
        better = np.flatnonzero(gain > 0)
        at[active[better]] = tried[better, reached.argmax(axis=1)[better]]
        heights[active[better]] += gain[better]
        active = active[(gain > _SETTLED) & (heights[active] + _PATIENCE * gain >= heights.max())]
        if not len(active):
            break
    shares = normalise(heights + np.linalg.slogdet(covariances)[1] / 2).probabilities
    return Mixture(shares[None], at[None], covariances[None])


def _shape(density: Callable[[Floats], Floats], at: Floats) -> tuple[Floats, Floats, Floats]:
    """Slopes, and the curvature's eigenvalues (no flatter than the prior) and directions."""
    count = at.shape[1]
    first, second = np.array([*combinations(range(count), 2)], dtype=int).reshape(-1, 2).T
    axes = np.eye(count)
    moves = _STEP * np.vstack([np.zeros(count), axes, axes[first] + axes[second]])
    ahead, behind = np.split(density(at[:, None] + np.vstack([moves, -moves])), 2, axis=1)
    bends = (2 * ahead[:, :1] - ahead - behind)[:, 1:] / _STEP**2
    curvature = bends[:, :count, None] * axes
    mixed = (bends[:, count:] - bends[:, first] - bends[:, second]) / 2
    curvature[:, first, second] = curvature[:, second, first] = mixed
    sizes, directions = np.linalg.eigh(curvature)
    slopes = (ahead - behind)[:, 1 : count + 1] / (2 * _STEP)
    return slopes, np.maximum(np.abs(sizes), 1.0), directions
