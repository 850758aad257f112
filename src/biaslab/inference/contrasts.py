"""Intervals for population means, and for differences between conditions."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from biaslab.arrays import Floats, Ints


@dataclass(frozen=True)
class PopulationMean:
    """An estimate, with how far one person of each row moves it and the range that it can take."""

    value: float
    variance: float
    influence: Floats
    counts: Floats
    limits: tuple[float, float]

    @property
    def people(self) -> float:
        return float(self.counts.sum())

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """NaN with fewer than two people."""
        return _interval(self.value, self.variance, self.people - 1, self.limits, level)


def difference(
    first: PopulationMean,
    second: PopulationMean,
    pairs: tuple[Ints, Ints] | None = None,
    level: float = 0.95,
) -> tuple[float, float, float]:
    """`first - second` and its interval. `pairs` gives the rows, in each, of people in both."""
    variance = first.variance + second.variance
    if pairs is not None:
        here, there = pairs
        shared = np.minimum(first.counts[here], second.counts[there])
        variance -= 2 * float(shared @ (first.influence[here] * second.influence[there]))
    value = first.value - second.value
    limits = (first.limits[0] - second.limits[1], first.limits[1] - second.limits[0])
    freedom = min(first.people, second.people) - 1
    return value, *_interval(value, max(variance, 0.0), freedom, limits, level)


def _interval(
    value: float, variance: float, freedom: float, limits: tuple[float, float], level: float
) -> tuple[float, float]:
    if freedom < 1:
        return np.nan, np.nan
    margin = float(stdtrit(freedom, (1 + level) / 2) * np.sqrt(variance))
    return max(value - margin, limits[0]), min(value + margin, limits[1])
