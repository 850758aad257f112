"""When to stop: the number of iterations that minimises error plus the cost of time."""

from dataclasses import dataclass

import numpy as np

from biaslab.arrays import Floats, Ints


def stopping_thresholds(errors: Floats, floor: float = 0.0) -> Floats:
    """For each iteration i, the cost ratio below which it pays to go on beyond i.

    `errors` has the iteration on its last axis and must reach convergence; the result has its shape
    and ends in zero. These are the slopes of the error's lower convex hull, so they never rise, and
    the best number of iterations is the count of them above the cost ratio. Slopes of `floor` or
    less, which rounding would decide, become zero.
    """
    curves = errors.reshape(-1, errors.shape[-1])
    gains = -np.diff(curves, axis=1, append=curves[:, -1:])
    best = curves.argmin(axis=1)
    gains[np.arange(curves.shape[1]) >= best[:, None]] = 0
    is_bent = (np.diff(np.maximum(gains, floor), axis=1) > 0).any(axis=1)
    for row in np.flatnonzero(is_bent):
        gains[row, : best[row]] = _hull_slopes(gains[row, : best[row]])
    return np.where(gains > floor, gains, 0.0).reshape(errors.shape)


def optimal_iterations(errors: Floats, cost_ratios: Floats) -> Ints:
    """The least i that minimises `errors[i] + cost_ratio·i`, for one curve and each cost ratio."""
    return iterations_at(stopping_thresholds(errors), cost_ratios)


def iterations_at(thresholds: Floats, cost_ratios: Floats) -> Ints:
    """Read one chain's step function at each cost ratio."""
    return np.asarray(np.searchsorted(-thresholds, -cost_ratios, side="left"), dtype=np.int64)


def _hull_slopes(gains: Floats) -> Floats:
    """Pool each gain with those before it until the pooled gains only fall."""
    totals: list[float] = []
    lengths: list[int] = []
    for total in gains.tolist():
        length = 1
        while totals and totals[-1] / lengths[-1] < total / length:
            total, length = total + totals.pop(), length + lengths.pop()
        totals.append(total)
        lengths.append(length)
    return np.repeat(np.divide(totals, lengths), lengths)


@dataclass(frozen=True)
class GeometricDecay:
    """The closed-form approximation: a gap of `size·rate^i` after i iterations."""

    size: float
    rate: float

    @classmethod
    def fit(cls, gaps: Floats, down_to: float = 1e-3) -> "GeometricDecay":
        """Least squares on the log gap, until it first falls below `down_to` of its start."""
        if gaps[0] <= 0:
            return cls(0.0, 0.5)
        small = np.flatnonzero(gaps < down_to * gaps[0])
        used = np.maximum(gaps[: max(small[0], 2)] if len(small) else gaps, down_to * gaps[0])
        slope, intercept = np.polyfit(np.arange(len(used)), np.log(used), 1)
        return cls(float(np.exp(intercept)), float(np.exp(slope)))

    def iterations(self, cost_ratios: Floats) -> Floats:
        """The best number of iterations, not rounded."""
        speed = -np.log(self.rate)
        if self.size <= 0 or speed <= 0:
            return np.zeros_like(cost_ratios)
        with np.errstate(divide="ignore"):
            return np.asarray(np.maximum(0, np.log(self.size * speed / cost_ratios) / speed))

    def gap_left(self, cost_ratios: Floats) -> Floats:
        """`cost_ratio / log(1/rate)`, or the whole gap where no step pays."""
        return self.size * self.rate ** self.iterations(cost_ratios)
