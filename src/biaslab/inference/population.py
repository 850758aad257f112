"""The distribution of hypotheses among people, learned from all their likelihoods at once.

The population is the prior times `exp(tilts @ coefficients)`, at the most probable coefficients.
Used as each person's prior, it shrinks their estimate towards the others'.
"""

from dataclasses import dataclass

import numpy as np

from biaslab.arrays import Floats
from biaslab.inference.contrasts import PopulationMean
from biaslab.inference.grid import Grid
from biaslab.inference.posterior import normalise
from biaslab.inference.tilts import Tilts

_MOST_STEPS = 500
_TOLERANCE = 1e-10
_STRIDES = (1.0, 0.3, np.inf)
"""The most that a step may change the log weights, on average. Each may reach another peak."""
_SDS_TO_A_PEAK = 1.9


@dataclass(frozen=True)
class Population:
    """`counts` is zero for people whose data every hypothesis rules out."""

    log_weights: Floats
    counts: Floats
    _tilts: Floats
    _scores: Floats
    _covariance: Floats
    _peaks: Floats
    """The weights at which each climb ended."""

    def log_tilt(self, log_prior: Floats) -> Floats:
        """What to add to a log likelihood so that the population replaces this prior."""
        return self.log_weights - np.where(np.isfinite(log_prior), log_prior, 0.0)

    def mean(self, quantity: Floats) -> PopulationMean:
        """The population's mean of a finite quantity (H,), and what makes it uncertain."""
        weights = np.exp(self.log_weights)
        value = float(weights @ quantity)
        slope = (weights * (quantity - value)) @ self._tilts
        response = self._covariance @ slope
        people = float(self.counts.sum())
        influence = self._scores @ response
        influence -= self.counts @ influence / max(people, 1.0)
        influence *= np.sqrt(people / (people - 1)) if people > 1 else 0.0
        # The sandwich adds the spread between people to what the data leave to the prior. It
        # survives a population of the wrong shape, but runs low in small samples.
        sandwich = self.counts @ influence**2 + response @ response
        # Climbs that disagree show that a higher peak may remain, so the interval spans them all.
        doubt = np.abs(self._peaks @ quantity - value).max() / _SDS_TO_A_PEAK
        possible = quantity[np.isfinite(self.log_weights)]
        return PopulationMean(
            value=value,
            variance=float(max(sandwich, slope @ response) + doubt**2),
            influence=influence,
            counts=self.counts,
            limits=(float(possible.min()), float(possible.max())),
        )


def fit_population(grid: Grid, log_likelihood: Floats, counts: Floats | None = None) -> Population:
    """Fit the population to likelihoods (people, H). A row stands for `counts` people."""
    if not (allowed := np.isfinite(grid.log_prior)).all():
        log_likelihood = np.where(allowed, log_likelihood, -np.inf)
    likelihood, total = normalise(log_likelihood)
    possible = np.isfinite(total)
    likelihood[~possible] = 1.0
    counts = possible * (np.ones(len(likelihood)) if counts is None else counts)
    tilts = Tilts(grid)
    problem = _Problem(tilts, likelihood, counts)
    strides = _STRIDES if len(grid.free) > 1 else _STRIDES[-1:]
    peaks = sorted(map(problem.peak, strides), key=problem.objective, reverse=True)
    scores, curvature, basis = problem.derivatives(peaks[0])
    logs = np.array([tilts.log_weights(peak) for peak in peaks])
    return Population(
        logs[0], counts, tilts.table @ basis, scores, _inverse(curvature), np.exp(logs)
    )


def _inverse(curvature: Floats) -> Floats:
    """The inverse, kept positive definite: away from its peak the objective need not be concave."""
    sizes, directions = np.linalg.eigh(curvature)
    inverse: Floats = directions / np.maximum(np.abs(sizes), 0.5) @ directions.T
    return inverse


@dataclass(frozen=True)
class _Problem:
    tilts: Tilts
    likelihood: Floats
    counts: Floats

    def objective(self, coefficients: Floats) -> float:
        evidence = self.likelihood @ np.exp(self.tilts.log_weights(coefficients))
        if not evidence.all():
            return -np.inf
        standard = self.tilts.standard(coefficients)
        return float(self.counts @ np.log(evidence) - standard @ standard / 2)

    def derivatives(self, coefficients: Floats) -> tuple[Floats, Floats, Floats]:
        """Each person's gradient, and minus the Hessian of the whole objective.

        Both are along the standard numbers. The third result turns their steps into coefficients.
        """
        weights = np.exp(self.tilts.log_weights(coefficients))
        centred = self.tilts.table - weights @ self.tilts.table
        evidence = self.likelihood @ weights
        scores = self.likelihood @ (weights[:, None] * centred) / evidence[:, None]
        surplus = weights * (self.counts.sum() - (self.counts / evidence) @ self.likelihood)
        curvature = (centred.T * surplus) @ centred + (scores.T * self.counts) @ scores
        jacobian, bend = self.tilts.derivatives(coefficients)
        basis: Floats = np.linalg.pinv(jacobian).astype(float)
        return scores @ basis, basis.T @ (curvature + bend) @ basis + np.eye(len(basis)), basis

    def peak(self, stride: float) -> Floats:
        """The coefficients that Newton's method reaches from the prior."""
        coefficients = np.zeros(self.tilts.table.shape[1])
        for _ in range(_MOST_STEPS):
            scores, curvature, basis = self.derivatives(coefficients)
            gradient = self.counts @ scores - self.tilts.standard(coefficients)
            step = _inverse(curvature) @ gradient
            if gradient @ step < _TOLERANCE:
                break
            step = basis @ step
            weights, change = np.exp(self.tilts.log_weights(coefficients)), self.tilts.table @ step
            size = weights @ np.abs(change - weights @ change)
            better = self.climb(coefficients, step * stride / size if size > stride else step)
            if better is None:
                break
            coefficients = better
        return coefficients

    def climb(self, coefficients: Floats, step: Floats) -> Floats | None:
        """A higher point along the step, if rounding leaves one."""
        start = self.objective(coefficients)
        for halvings in range(40):
            trial = coefficients + step * 0.5**halvings
            if self.objective(trial) > start:
                return trial
        return None
