"""An estimate's distribution as a mixture of normals. An SD of zero is an atom."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logsumexp, ndtr

from biaslab.arrays import Bools, Floats

Curve = Callable[[Floats, Floats | float], Floats]
"""A normal density or distribution function, of a gap and an SD."""


class Normals(NamedTuple):
    """The components lie on the first axis."""

    shares: Floats
    means: Floats
    sds: Floats

    @classmethod
    def of(cls, given: Any, shape: tuple[int, ...]) -> "Normals":
        """From what a model's `estimate` returned."""
        parts = given if isinstance(given[0], tuple | list) else [(1.0, *given)]
        return cls(
            *(
                np.stack([np.broadcast_to(np.asarray(one, dtype=float), shape) for one in field])
                for field in zip(*parts, strict=True)
            )
        )

    def faults(self) -> Iterator[tuple[str, str, Bools]]:
        """Each problem, with its remedy and where it occurs."""
        checks = (
            (
                "NaN or infinity",
                "Check for division by zero and roots or logs of negatives, or narrow the prior.",
                ~np.isfinite(self.shares + self.means + self.sds).all(axis=0),
            ),
            ("a negative SD", "Correct it, or narrow the prior.", (self.sds < 0).any(axis=0)),
            (
                "shares that are negative or do not sum to 1",
                "Correct them, or narrow the prior.",
                (self.shares < 0).any(axis=0) | (np.abs(self.shares.sum(axis=0) - 1) > 1e-6),
            ),
        )
        return ((what, remedy, np.asarray(at)) for what, remedy, at in checks if at.any())

    def blurred(self, curve: Curve, answers: Floats, noise: Floats | float) -> Floats:
        sds = np.sqrt(self.sds**2 + noise**2)
        return np.asarray((self.shares * curve(answers - self.means, sds)).sum(axis=0))

    def draw(self, rng: np.random.Generator) -> Floats:
        picked = np.zeros((1, *self.means.shape[1:]), dtype=np.int64)
        if len(self.shares) > 1:
            picked += (self.shares.cumsum(axis=0)[:-1] < rng.random(picked.shape)).sum(axis=0)
        means, sds = (np.take_along_axis(field, picked, axis=0)[0] for field in self[1:])
        return np.asarray(rng.normal(means, sds))

    def mean(self) -> Floats:
        return np.asarray((self.shares * self.means).sum(axis=0))

    def log_mean_exp(self, rates: Floats) -> Floats:
        """`log E[exp(rate·X)] / rate`: the arithmetic mean of a quantity modelled in logs."""
        logs = rates * self.means + (rates * self.sds) ** 2 / 2
        return np.asarray(logsumexp(logs, b=self.shares, axis=0) / rates)

    def median(self) -> Floats:
        low, high = self.means.min(axis=0), self.means.max(axis=0)
        for _ in range(40 * (len(self.shares) > 1)):
            middle = (low + high) / 2
            is_short = self.blurred(share_below, middle, 1e-12) < 0.5
            low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
        return np.asarray(high)


def density(gap: Floats, sd: Floats | float) -> Floats:
    # The cap, at e^-200, keeps products clear of subnormal numbers, which are very slow.
    found = np.minimum(np.abs(gap), 1e40) ** 2 * (-0.5 / sd**2)
    np.exp(np.maximum(found, -200.0, out=found), out=found)
    found /= sd * np.sqrt(2 * np.pi)
    return np.asarray(found)


def share_below(gap: Floats, sd: Floats | float) -> Floats:
    return np.asarray(ndtr(gap / sd))
