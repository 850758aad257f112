"""What to report about one parameter: its centre, its interval, and whether to trust them."""

from typing import NamedTuple

import numpy as np

from biaslab.arrays import Bools, Floats
from biaslab.inference.grid import Axis
from biaslab.inference.information import information_gain
from biaslab.inference.posterior import expectation

BARELY_MOVED_BITS = 0.1
EDGE_MASS = 0.25
EDGE_ODDS = 2.0
COARSE_MASS = 0.9
_ROUNDING = 1e-12


class Summary(NamedTuple):
    mean: Floats
    median: Floats
    low: Floats
    high: Floats
    information: Floats
    barely_moved: Bools
    at_edge: Bools
    too_coarse: Bools
    sd: Floats


def quantile(axis: Axis, marginal: Floats, probability: float) -> Floats:
    """The least value with at least this much mass at or below it."""
    order = np.argsort(axis.values)
    reached = np.cumsum(marginal[..., order], axis=-1) >= probability - _ROUNDING
    return np.where(marginal.any(axis=-1), axis.values[order][reached.argmax(axis=-1)], np.nan)


def credible_interval(axis: Axis, marginal: Floats, level: float = 0.95) -> tuple[Floats, Floats]:
    """Grid values that leave at most `(1 - level) / 2` outside on each side."""
    tail = (1 - level) / 2
    return quantile(axis, marginal, tail), quantile(axis, marginal, 1 - tail)


def summarise(
    axis: Axis,
    marginal: Floats,
    level: float = 0.95,
    limits: tuple[float, float] = (-np.inf, np.inf),
) -> Summary:
    """Summaries and flags of marginals (..., K). `limits` bound what the parameter can be."""
    information = information_gain(axis.weights, marginal)
    order = np.argsort(axis.values)
    order = order[axis.weights[order] > 0]
    support = Axis(axis.values[order], axis.weights[order])
    # Categories have no edge, and nothing lies between them.
    is_range = axis.ordered and len(support) > 1
    return Summary(
        expectation(marginal, axis.values),
        quantile(axis, marginal, 0.5),
        *credible_interval(axis, marginal, level),
        information=information,
        barely_moved=(information < BARELY_MOVED_BITS) & (len(support) > 1),
        at_edge=_at_edge(support, marginal[..., order], limits) & is_range,
        too_coarse=_too_coarse(support, marginal[..., order], limits) & is_range,
        sd=_sd(axis, marginal),
    )


def _sd(axis: Axis, marginal: Floats) -> Floats:
    """NaN where the mean is not finite."""
    mean = expectation(marginal, axis.values)
    deviations = (
        np.where(np.isfinite(axis.values), axis.values, 0.0)
        - np.where(np.isfinite(mean), mean, np.nan)[..., None]
    )
    return np.asarray(np.sqrt((marginal * deviations**2).sum(axis=-1)))


def _open_ends(axis: Axis, limits: tuple[float, float]) -> list[int]:
    """The ends of a sorted axis beyond which it could be extended."""
    ends = ((0, axis.values[0] > limits[0]), (len(axis) - 1, axis.values[-1] < limits[1]))
    return [end for end, is_open in ends if is_open]


def _at_edge(axis: Axis, marginal: Floats, limits: tuple[float, float]) -> Bools:
    """The likelihood peaks at an open end, whose mass is large and whose odds the data raised."""
    likelihood = marginal / axis.weights
    flagged = np.zeros(marginal.shape[:-1], dtype=bool)
    for end in _open_ends(axis, limits):
        mass, prior = marginal[..., end], axis.weights[end]
        peaks = likelihood[..., end] >= likelihood.max(axis=-1) * (1 - _ROUNDING)
        raised = mass * (1 - prior) >= EDGE_ODDS * prior * (1 - mass)
        flagged |= peaks & raised & (mass >= min(EDGE_MASS, 4 * prior))
    return flagged


def _too_coarse(axis: Axis, marginal: Floats, limits: tuple[float, float]) -> Bools:
    """The data put nearly all the mass on one value, so the spacing sets the interval's width."""
    candidates = np.isfinite(axis.values) & (axis.weights < COARSE_MASS)
    # A pile at an open end calls for a wider grid before a finer one.
    candidates[_open_ends(axis, limits)] = False
    return np.asarray((marginal[..., candidates] >= COARSE_MASS).any(axis=-1))
