"""Alternate between the population's posterior and the people's points until they agree."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from biaslab.arrays import Bools, Floats
from biaslab.inference.hierarchy.layout import Layout, Place, Populations
from biaslab.inference.hierarchy.peak import Target, Weighted
from biaslab.inference.hierarchy.people import People, Reach
from biaslab.inference.hierarchy.reweighting import (
    Curves,
    Points,
    Shrunk,
    log_evidence,
    match_curves,
    shrink,
)
from biaslab.inference.lattice import normal_points
from biaslab.inference.sampler import Draws

_MOST_REDRAWS = 4
_MOST_ROUNDS = 5
_MOST_GROWTH = 16
_MOST_BYTES = 2**29
_ENOUGH_POINTS = 100
_MOST_VARIANCE = 0.03
# Noise in the log posterior, as a variance across it. Much more would make false peaks.
_MOST_ROUGHNESS = 0.15
_POPULATIONS_A_CALL = 512


class Fit(NamedTuple):
    posterior: Weighted
    shrunk: Shrunk
    enough: Bools
    evidence_error: float
    sound: bool  # whether the people's points can bear this posterior
    converged: bool


@dataclass
class Search:
    """Its arrays are replaced and never changed, so a shallow copy can search on its own."""

    people: People
    points: Points
    curves: Curves
    rng: np.random.Generator
    progress: Callable[[str, int, int], None]
    most_points: int
    reached: tuple[int, int] = (0, 0)
    """The population's effective draws so far, and those wanted."""

    @classmethod
    def start(
        cls,
        people: People,
        own: Draws,
        rng: np.random.Generator,
        progress: Callable[[str, int, int], None],
    ) -> "Search":
        means = np.zeros(own.scores.shape[::2])
        points = people.points(np.arange(len(means)), own, means, means + 1)
        curves, most = match_curves(points, means, means + 1), _MOST_GROWTH * own.scores.shape[1]
        return cls(people, points, curves, rng, progress, most)

    def target(self, layout: Layout) -> Target:
        def log_terms(scores: Floats) -> Floats:
            parts = []
            for first in range(0, len(scores), _POPULATIONS_A_CALL):
                self.progress("effective draws", *self.reached)
                some = layout.populations(scores[first : first + _POPULATIONS_A_CALL])
                parts.append(log_evidence(self.curves, layout, some))
            return np.hstack(parts)

        return Target(log_terms, layout.is_spread)

    def log_bayes_factor(
        self, layout: Layout, fit: Fit, place: Place, wanted: float
    ) -> tuple[float, bool]:
        """For a term against the same model without it, and whether that converged."""
        near = self.target(layout).log_density_ratio(fit.posterior, place.coefficients)
        if near is not None:
            return near, True
        start = np.delete(fit.posterior.weights @ fit.posterior.scores, place.coefficients)
        rival = replace(self).settle(layout.without(place), start, wanted / 4, fit)
        return fit.posterior.log_evidence - rival.posterior.log_evidence, rival.converged

    def settle(self, layout: Layout, at: Floats, wanted: float, like: Fit | None = None) -> Fit:
        """`like` is a similar model's fit, whose points are kept if they serve as well here."""
        target, size = self.target(layout), self.points.log_volume.shape[1]
        self.reached = 0, int(wanted)
        fair = np.full(len(layout.design), max(1 / size, 0.1 / len(layout.design)))
        if like is not None:
            fair = np.maximum(fair, 2 * like.shrunk.variance)
        for redraws in range(_MOST_REDRAWS):
            at, root = peak = target.climb(at)
            noise = normal_points(self.rng.random((1, len(at))), 16)[0]
            likely = layout.populations(at + (root @ noise).T)
            shrunk = shrink(self.curves, layout, likely)
            short = ~self._enough(shrunk) | ((shrunk.variance > fair) & (redraws == 0))
            if short.any() or like is None:
                self._redraw(layout, likely, short, size)
            if self._enough(shrunk).all():
                break
        for left in reversed(range(_MOST_ROUNDS)):
            sound = not left
            for posterior in target.weigh(peak, wanted, self.rng):
                self.reached = int(min(posterior.effective_draws, wanted)), int(wanted)
                # Slow progress may be the fault of the people's points, so look at them early.
                if not sound and len(posterior.weights) > 3 * wanted:
                    sound = (fit := self._judge(layout, posterior, wanted)).sound
                    if not sound:
                        break
            else:
                fit = self._judge(layout, posterior, wanted)
            if fit.sound or not left:
                break
            roughness, held = (
                fit.shrunk.roughness,
                sum(f.nbytes for f in (*self.points, *self.curves)),
            )
            if (left < _MOST_ROUNDS - 1 or roughness.sum() > 2 * _MOST_ROUGHNESS) and (
                2 * held < _MOST_BYTES
            ):
                size = min(2 * size, self.most_points)
            short = ~fit.enough | (roughness > _MOST_ROUGHNESS / len(roughness) / 2)
            self._redraw(layout, layout.populations(posterior.evenly(256)), short, size)
            peak = target.climb(posterior.weights @ posterior.scores)
        return fit

    def _judge(self, layout: Layout, posterior: Weighted, wanted: float) -> Fit:
        likely = layout.populations(posterior.evenly(min(int(wanted / 6), 256)))
        shrunk = shrink(self.curves, layout, likely)
        enough = self._enough(shrunk)
        sound = bool(enough.all() and shrunk.roughness.sum() <= _MOST_ROUGHNESS)
        own_variance = 1 / posterior.effective_draws - 1 / len(posterior.weights)
        error = float(np.sqrt(shrunk.variance.sum() + own_variance))
        return Fit(
            posterior, shrunk, enough, error, sound, sound and posterior.effective_draws >= wanted
        )

    def _enough(self, shrunk: Shrunk) -> Bools:
        least = min(_ENOUGH_POINTS, shrunk.probabilities.shape[1] / 8)
        return (shrunk.effective_draws >= least) & (shrunk.variance <= _MOST_VARIANCE)

    def _redraw(self, layout: Layout, likely: Populations, short: Bools, size: int) -> None:
        """Draw the `short` people under a prior that spans the likely populations."""
        reach = Reach.of(layout, likely)
        everyone = size != self.points.log_volume.shape[1]
        if len(rows := np.flatnonzero(short | everyone)):
            progress = partial(self.progress, "people within the population")
            new = self.people.redraw(rows, self.curves, reach, size, self.rng, progress)
            self.points = new if len(rows) == len(short) else self.points.replaced(rows, new)
        self.curves = match_curves(self.points, reach.means, reach.sds)
