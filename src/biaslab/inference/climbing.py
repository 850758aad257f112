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
_WANDERERS, _PULL = 24, 1.3
_STRAIGHT = 0.1
"""How far, in scores, a ridge is taken to run straight."""
_SETTLED = 0.01
_PATIENCE = 50
"""A climber stops if this many more steps like its last would leave it below the leader."""


def along_the_top(
    log_likelihood: Callable[[Floats], Floats], starts: Floats, rng: np.random.Generator
) -> Mixture:
    """Normal approximations at the peaks above the starts (S, K), and along their ridges.

    One at a peak would miss the ends of a curved ridge. So climbers go on from there, each with
    the prior's centre moved at random, which draws it along whatever the data leave open.
    """
    at, heights, sizes, _ = _climb(log_likelihood, starts, np.zeros_like(starts), _PATIENCE)
    shares = normalise(heights - np.log(sizes).sum(axis=1) / 2).probabilities
    origins = at[rng.choice(len(at), _WANDERERS, p=shares)]
    pulls = _PULL * rng.standard_normal((_WANDERERS // 2, at.shape[1]))
    at, _, sizes, directions = _climb(log_likelihood, origins, np.vstack([pulls, -pulls]), np.inf)
    covariances = directions / np.maximum(sizes, _STRAIGHT**-2)[:, None] @ directions.swapaxes(1, 2)
    return Mixture(np.full((1, _WANDERERS), 1 / _WANDERERS), at[None], covariances[None])


def _climb(
    log_likelihood: Callable[[Floats], Floats], starts: Floats, centres: Floats, patience: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """Damped Newton steps under priors with these centres: the ends, their heights and shapes."""
    at, active = starts.copy(), np.arange(len(starts))

    def density(points: Floats) -> Floats:
        logs = log_likelihood(points.reshape(-1, points.shape[-1])).reshape(points.shape[:-1])
        return np.asarray(
            np.maximum(logs, -1e15) - ((points - centres[active, None]) ** 2).sum(axis=-1) / 2
        )

    heights, sizes, directions = (
        density(at[:, None])[:, 0],
        np.empty(at.shape),
        np.empty((*at.shape, at.shape[1])),
    )
    for _ in range(_MOST_ITERATIONS):
        slopes, sizes[active], directions[active] = _shape(density, at[active])
        own, turn = sizes[active, None], directions[active]
        steps = (
            slopes[:, None]
            @ turn
            / (own + _DAMPINGS[:, None] * own.max(axis=2, keepdims=True))
            @ turn.swapaxes(1, 2)
        )
        steps /= np.maximum(np.linalg.norm(steps, axis=2, keepdims=True), 1.0)
        tried = at[active, None] + np.hstack([length * steps for length in _LENGTHS])
        reached = density(tried)
        gain = reached.max(axis=1) - heights[active]
        better = np.flatnonzero(gain > 0)
        at[active[better]] = tried[better, reached.argmax(axis=1)[better]]
        heights[active[better]] += gain[better]
        active = active[gain > np.maximum(_SETTLED, (heights.max() - heights[active]) / patience)]
        if not len(active):
            break
    return at, heights, sizes, directions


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
