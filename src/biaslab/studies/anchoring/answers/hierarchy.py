"""One model fitted to one condition, with a parameter that varies between people.

A hypothesis is a response noise, a lapse rate and a population: a normal distribution over the
ranks of the parameter's values, whose tails pile up on the first and the last value. Each person's
own value is summed out, so the posterior and the evidence are sums over a grid.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from biaslab.arrays import Floats
from biaslab.inference.grid import Axis, Grid
from biaslab.inference.posterior import pool, update
from biaslab.models.anchoring.base import AnchoringModel
from biaslab.studies.anchoring.answers.people import People, Sample, people_of

_NEGLIGIBLE = 1e-6
_DEPTH = 8.0


@dataclass(frozen=True)
class Fit:
    grid: Grid
    posterior: Floats
    log_evidence: float
    personal: Floats
    """Each person's posterior over the parameter's values, given everyone's answers."""
    personal_fit: Floats
    """Each person's log likelihood, averaged over the posterior."""
    personal_evidence: Floats
    """Each person's log evidence: all values equally likely, the condition's noise and lapse."""

    def predictive(self) -> Floats:
        """The chance of each noise, lapse rate and value of the parameter, for a new person."""
        by_pair = self.posterior.reshape(*self.grid.shape[:2], -1)
        return by_pair @ populations(self.grid)


def hypotheses(values: Floats, spreads: Floats, noises: Floats, lapses: Floats) -> Grid:
    """Uniform priors. `values` ascend, and a spread is an SD as a share of the range of ranks."""
    spreads = spreads if len(values) > 1 else np.zeros(1)
    axes = {"noise": noises, "lapse": lapses, "spread": spreads, "median": values}
    return Grid({name: Axis(points) for name, points in axes.items()})


def populations(grid: Grid) -> Floats:
    """The share of people at each value: (spreads × medians, values)."""
    count = len(grid.axes["median"])
    edges = np.r_[-np.inf, np.arange(count - 1) + 0.5, np.inf]
    sds = np.maximum(grid.axes["spread"].values * (count - 1), 1e-9)
    scores = (edges - np.arange(count)[:, None]) / sds[:, None, None]
    # Each side is read from its own tail, where the differences do not round to zero.
    shares = np.where(scores[..., :-1] > 0, -np.diff(ndtr(-scores)), np.diff(ndtr(scores)))
    return np.where(shares > 1e-100, shares, 0.0).reshape(-1, count)


def fit_model(model: AnchoringModel, grid: Grid, sample: Sample) -> Fit:
    return next(fit_each(model, grid, [sample]))


def fit_each(
    model: AnchoringModel, grid: Grid, samples: Iterable[Sample], depth: float = _DEPTH
) -> Iterator[Fit]:
    """A fit to each sample. The search for noise and lapse goes `depth` below the best log
    likelihood."""
    shares = populations(grid)
    for people in people_of(model, grid, samples):
        yield _fit(people, shares, grid, depth)


def _fit(people: People, shares: Floats, grid: Grid, depth: float) -> Fit:
    log_likelihood = _log_likelihood(people, shares, grid, depth)
    posterior, log_evidence = update(grid.log_prior, log_likelihood.ravel())

    by_pair = posterior.reshape(log_likelihood.shape)
    personal = np.zeros((len(people.counts), shares.shape[1]))
    personal_fit, alone = np.zeros(len(personal)), np.full(len(personal), -np.inf)
    for noise, lapse in np.argwhere(by_pair.max(axis=2) > _NEGLIGIBLE * posterior.max()):
        kept = by_pair[noise, lapse] > _NEGLIGIBLE * posterior.max()
        weights, likely = by_pair[noise, lapse, kept], shares[kept]
        for rows, relative, total in people.likelihoods(noise, lapse):
            marginal = relative @ likely.T
            personal[rows] += relative * ((weights / marginal) @ likely)
            personal_fit[rows] += (np.log(marginal) + total[:, None]) @ weights
            alone[rows] = np.logaddexp(alone[rows], total + np.log(weights.sum() / len(shares.T)))
    personal /= personal.sum(axis=1, keepdims=True)
    own = (table[people.kinds] for table in (personal, personal_fit, alone))
    return Fit(grid, posterior, float(log_evidence), *own)


def _log_likelihood(people: People, shares: Floats, grid: Grid, depth: float) -> Floats:
    """(noises, lapses, populations). Pairs of noise and lapse that cannot matter stay at -inf.

    Every noise is tried, since answers on the anchor can give the smallest a peak of its own.
    From there the search spreads to the neighbours of each pair that is nearly the best.
    """
    table = np.full((*grid.shape[:2], len(shares)), -np.inf)
    wanted = np.zeros(grid.shape[:2], dtype=bool)
    wanted[:, grid.shape[1] // 2] = True
    while len(fresh := np.argwhere(wanted & np.isneginf(table[..., 0]))):
        for noise, lapse in fresh:
            table[noise, lapse] = sum(
                pool(np.log(relative @ shares.T), people.counts[rows]) + people.counts[rows] @ total
                for rows, relative, total in people.likelihoods(noise, lapse)
            )
        near = np.pad(table.max(axis=2) > table.max() - depth, 1)
        near = near[:-2] | near[1:-1] | near[2:]
        wanted[:] = near[:, :-2] | near[:, 1:-1] | near[:, 2:]
    return table
