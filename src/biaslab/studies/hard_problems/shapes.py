"""Beliefs of several shapes, all with mean 0 and SD 1, and what an answer loses under each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, stdtr

from biaslab.arrays import Floats
from biaslab.chains.kernel import LogDensity

_GUMBEL_RATE = np.pi / np.sqrt(6)
_PEAK = 0.9
_PEAK_VARIANCE = 1 - _PEAK**2
_SPACING = 0.005


@dataclass(frozen=True)
class Belief:
    """`reach` is the number of SDs beyond which its mass no longer matters."""

    log_density: LogDensity
    below: LogDensity
    """The cumulative distribution."""
    reach: float

    @cached_property
    def points(self) -> Floats:
        return np.linspace(-self.reach, self.reach, round(2 * self.reach / _SPACING) + 1)

    @cached_property
    def masses(self) -> Floats:
        density = np.exp(self.log_density(self.points))
        return np.asarray(density / density.sum())

    @cached_property
    def roughness(self) -> float:
        """The Fisher information of its location: 1 for a normal belief, more for any other."""
        return float(self.masses @ np.gradient(self.log_density(self.points), _SPACING) ** 2)


class Scores:
    """The expected losses of an answer, with the truth drawn from the belief."""

    def __init__(self, belief: Belief, tolerance: float) -> None:
        self._belief = belief
        self._edge = belief.reach + tolerance
        count = round(2 * self._edge / _SPACING)
        points, self._spacing = np.linspace(-self._edge, self._edge, count + 1, retstep=True)
        # The absolute loss has slope 2F − 1, and is the distance to the mean far outside.
        slopes = 2 * belief.below(points[:-1] + self._spacing / 2) - 1
        absolute = self._edge + self._spacing * np.concatenate([[0], np.cumsum(slopes)])
        missed = 1 - belief.below(points + tolerance) + belief.below(points - tolerance)
        self._tables = [(table, np.diff(table, append=table[-1])) for table in (absolute, missed)]
        self.least = np.array([absolute.min(), 1.0, missed.min()])
        """The loss of the best answer there is."""

    @property
    def limit(self) -> Floats:
        """The losses of a chain that has run for ever."""
        return (self(self._belief.points) @ self._belief.masses)[1:]

    def __call__(self, answers: Floats) -> Floats:
        """The answers, then their absolute, squared and hit-or-miss loss, on a new first axis."""
        inside = np.clip(answers, -self._edge, self._edge)
        position = (inside + self._edge) / self._spacing
        cell = position.astype(np.int64)
        position -= cell
        absolute, missed = (table[cell] + position * rise[cell] for table, rise in self._tables)
        return np.stack([answers, absolute + np.abs(answers - inside), 1 + answers**2, missed])


def _gumbel(x: Floats) -> Floats:
    reduced = -_GUMBEL_RATE * x - np.euler_gamma
    return np.asarray(reduced - np.exp(reduced))


def _gumbel_below(x: Floats) -> Floats:
    return np.asarray(np.exp(-np.exp(-_GUMBEL_RATE * x - np.euler_gamma)))


def _two_peaks(x: Floats) -> Floats:
    far = np.abs(x)
    other_peak = np.log(1 + np.exp(far * (-2 * _PEAK / _PEAK_VARIANCE)))
    return np.asarray(other_peak - (far - _PEAK) ** 2 * (0.5 / _PEAK_VARIANCE))


def _two_peaks_below(x: Floats) -> Floats:
    sd = np.sqrt(_PEAK_VARIANCE)
    return np.asarray((ndtr((x - _PEAK) / sd) + ndtr((x + _PEAK) / sd)) / 2)


# The anchor lies above the mean, so `skewed_towards` has its long tail on the right.
BELIEFS = {
    "normal": Belief(lambda x: -0.5 * x**2, ndtr, 7),
    "skewed_towards": Belief(_gumbel, _gumbel_below, 14),
    "skewed_away": Belief(lambda x: _gumbel(-x), lambda x: 1 - _gumbel_below(-x), 14),
    "heavy_tailed": Belief(
        lambda x: -3 * np.log(1 + x**2 / 3), lambda x: stdtr(5, x * np.sqrt(5 / 3)), 40
    ),
    "two_peaked": Belief(_two_peaks, _two_peaks_below, 4),
}
