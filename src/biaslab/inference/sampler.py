"""Adaptive importance sampling in scores, whose prior is standard normal, for many people at once.

A mixture of normals is moved from the prior to each person's posterior in tempered steps. The
points that are kept are then drawn afresh, so that adapting does not bias the evidence.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from biaslab.arrays import Bools, Floats, Ints
from biaslab.errors import InputError
from biaslab.inference import mixtures
from biaslab.inference.lattice import normal_points
from biaslab.inference.mixtures import Mixture, blend, effective
from biaslab.inference.posterior import normalise

LogLikelihood = Callable[[Ints, Floats], Floats]
Progress = Callable[[int, int], None]

MOST_DIMENSIONS = 12
FEWEST_DRAWS = 256
ENOUGH_EFFECTIVE = 400
_POINTS_A_CALL = 2**15
_MOST_STEPS = 80
# Each attempt: how many times the usual points it adapts on and draws, and its components.
_ATTEMPTS = ((1, 1, 3), (2, 1, 5), (4, 2, 8), (8, 4, 12), (16, 8, 20))


class Draws(NamedTuple):
    """`update(log_prior, log_likelihood)` gives each person's posterior and evidence."""

    scores: Floats  # (P, D, K)
    log_prior: Floats  # (P, D): each point's weight before the data
    log_likelihood: Floats  # (P, D)
    effective_draws: Floats
    evidence_error: Floats  # of the log evidence, were the points independent; they do better
    converged: Bools


class _Points(NamedTuple):
    scores: Floats  # (P, K, D)
    log_prior: Floats
    log_likelihood: Floats


def usual_draws(dimensions: int) -> int:
    return 1024 << min(max(dimensions - 1, 0) // 2, 3)


def sample(
    log_likelihood: LogLikelihood,
    seeds: Ints,
    dimensions: int,
    progress: Progress = lambda done, total: None,
    draws: int | None = None,
) -> Draws:
    """Weighted points for each person, which depend only on their own seed and likelihood.

    `log_likelihood(people (n,), scores (n, D, K))` gives (n, D). Everyone gets the same number of
    points, `draws` rounded up to a multiple of 256. A quarter lie between prior and posterior.
    Where no point is possible, there are no effective draws and `converged` is false.
    """
    if not 1 <= dimensions <= MOST_DIMENSIONS:
        raise InputError(
            f"A model can have up to {MOST_DIMENSIONS} continuous parameters a person, and this "
            f"one has {dimensions}. Fix some at one value."
        )
    size = -(-(draws or usual_draws(dimensions)) // FEWEST_DRAWS) * FEWEST_DRAWS
    start = mixtures.standard(len(seeds), dimensions)
    return Sampler(log_likelihood, size).run(seeds, start, progress)


@dataclass(frozen=True)
class Sampler:
    """Draws `size` points a person, and works until `wanted` of them are effective."""

    log_likelihood: LogLikelihood
    size: int

    @property
    def wanted(self) -> float:
        return min(self.size / 4, ENOUGH_EFFECTIVE)

    def run(self, seeds: Ints, start: Mixture, progress: Progress) -> Draws:
        count, _, dimensions = start.means.shape
        kept = _Points(np.empty((count, dimensions, self.size)), *np.empty((2, count, self.size)))
        reached = np.full(count, -1.0)
        rngs = [np.random.default_rng(int(seed)) for seed in seeds]

        def attempt(people: Ints, last: _Points | None, level: int) -> None:
            adapting, drawing, components = _ATTEMPTS[level]
            step = max(self.size // 4, 128) * adapting
            if last is None:
                first = Mixture(*(field[people] for field in start))
                last = self._evaluate(people, first, step, rngs)
            proposal = self._adapt(people, last, step, components, rngs)
            drawn = self._evaluate(people, proposal, self.size * drawing, rngs)
            thin = _thinned(drawn, self.size, [rngs[person] for person in people])
            # Thinning evens out the weights, but cannot add to what the points knew.
            counts = np.minimum(_effective(drawn), _effective(thin))
            for field, values in zip(kept, thin, strict=True):
                field[people] = values
            reached[people] = counts
            short = np.flatnonzero(counts < self.wanted)
            if level + 1 < len(_ATTEMPTS):
                for rows in blocks(short, self.size * _ATTEMPTS[level + 1][1]):
                    attempt(people[rows], _Points(*(field[rows] for field in drawn)), level + 1)

        for block in blocks(np.arange(count), self.size):
            attempt(block, None, 0)
            progress(int(block[-1]) + 1, count)
        variance = 1 / np.where(reached > 0, reached, np.nan) - 1 / self.size
        error = np.sqrt(np.maximum(variance, 0.0))
        return Draws(kept.scores.swapaxes(1, 2), *kept[1:], reached, error, reached >= self.wanted)

    def _evaluate(
        self, people: Ints, proposal: Mixture, size: int, rngs: list[np.random.Generator]
    ) -> _Points:
        shifts = np.array([rngs[person].random(proposal.means.shape[2]) for person in people])
        points, drawn = mixtures.draw(proposal, normal_points(shifts, size))
        scores = points.swapaxes(1, 2)
        logs = np.hstack(
            [
                self.log_likelihood(people, scores[:, first : first + _POINTS_A_CALL])
                for first in range(0, size, _POINTS_A_CALL)
            ]
        )
        if not (logs < np.inf).all():
            raise InputError(
                "The likelihood is undefined for some values that the priors allow. Check the "
                "model for overflow and division by zero, or narrow the priors."
            )
        return _Points(points, mixtures.log_ratio(drawn, points) - np.log(size), logs)

    def _adapt(
        self,
        people: Ints,
        last: _Points,
        size: int,
        components: int,
        rngs: list[np.random.Generator],
    ) -> Mixture:
        """Step until the weights need no tempering, or until the fit has stopped improving."""
        active = np.arange(len(people))
        best, stalls = np.full(len(people), -np.inf), np.zeros(len(people))
        proposals: list[Mixture] = []
        order: list[Ints] = []
        for step in range(_MOST_STEPS):
            weights, power = mixtures.flattened(last.log_prior + last.log_likelihood, size / 5)
            whole, parts = mixtures.fit(last.scores, weights, components)
            density = np.maximum(last.log_likelihood, -1e300) - (last.scores**2).sum(axis=1) / 2
            height = (weights * density).sum(axis=1)
            stalls[active] = np.where(height > best[active] + 0.1, 0, stalls[active] + 1)
            best[active] = np.maximum(best[active], height)
            hopeless = np.isneginf(last.log_likelihood).all(axis=1)
            done = (power == 1) | (stalls[active] >= 3) | hopeless | (step == _MOST_STEPS - 1)
            proposals.append(Mixture(*(field[done] for field in self._final(whole, parts))))
            order.append(active[done])
            active = active[~done]
            if not len(active):
                break
            wide = blend((0.875, parts.widened(1.2)), (0.125, whole.widened(3.0)))
            wide = Mixture(*(field[~done] for field in wide))
            last = self._evaluate(people[active], wide, size, rngs)
        back = np.argsort(np.concatenate(order))
        return Mixture(*(np.concatenate(field)[back] for field in zip(*proposals, strict=True)))

    def _final(self, whole: Mixture, parts: Mixture) -> Mixture:
        rows, _, dimensions = whole.means.shape
        parts, wide = parts.widened(1 + 0.7 / dimensions), whole.widened(1 + 3 / dimensions)
        prior = mixtures.standard(rows, dimensions)
        return blend((0.625, parts), (0.125, wide), (0.125, prior), (0.125, _bridges(whole)))


def _bridges(whole: Mixture) -> Mixture:
    """Normal approximations to the posteriors after two shares of the data."""
    precision = np.linalg.inv(whole.covariances)
    dimensions = precision.shape[-1]
    sharpest = np.maximum(np.linalg.eigvalsh(precision)[..., -1:, None], 8.0)
    share = sharpest ** -np.array([1 / 3, 2 / 3])[:, None, None]
    covariances = np.linalg.inv(share * precision + (1 - share) * np.eye(dimensions))
    means = covariances @ (share * precision) @ whole.means[..., None]
    return Mixture(np.full(means.shape[:2], 0.5), means[..., 0], 1.3 * covariances)


def _effective(points: _Points) -> Floats:
    return effective(normalise(points.log_prior + points.log_likelihood).probabilities)


def _thinned(points: _Points, size: int, rngs: list[np.random.Generator]) -> _Points:
    """A systematic sample that favours heavy points, reweighted so that sums stay unbiased."""
    scores, log_prior, log_likelihood = points
    if log_prior.shape[1] == size:
        return points
    chances = 0.6 * normalise(log_prior + log_likelihood).probabilities
    chances += 0.1 * normalise(log_prior).probabilities + 0.3 / log_prior.shape[1]
    chances /= chances.sum(axis=1, keepdims=True)
    picked = np.array(
        [
            np.searchsorted(np.cumsum(row)[:-1], (np.arange(size) + rng.random()) / size)
            for row, rng in zip(chances, rngs, strict=True)
        ]
    )
    return _Points(
        np.take_along_axis(scores, picked[:, None], axis=2),
        np.take_along_axis(log_prior - np.log(size * chances), picked, axis=1),
        np.take_along_axis(log_likelihood, picked, axis=1),
    )


def blocks(rows: Ints, size: int) -> list[Ints]:
    step = max(_POINTS_A_CALL // size, 1)
    return [rows[first : first + step] for first in range(0, len(rows), step)]
