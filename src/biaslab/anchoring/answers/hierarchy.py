"""One model fitted to one condition, with a parameter that varies between people.

A hypothesis is a response noise, a lapse rate and a population: a normal distribution over the
ranks of the parameter's values, whose tails pile up on the first and the last value. Each person's
own value is summed out, so the posterior and the evidence are sums over a grid.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse
from scipy.special import ndtr

from biaslab.anchoring.answers.design import Design, distinct_rows
from biaslab.anchoring.answers.likelihood import densities, lapse_density
from biaslab.arrays import Floats, Ints
from biaslab.inference.grid import Axis, Grid
from biaslab.inference.posterior import normalise, pool, update

_BLOCK = 256
_NEGLIGIBLE = 1e-6
_DEPTH = 8.0


@dataclass(frozen=True)
class Sample:
    """Answers in belief SDs, and who gave each: a number from 0, with none skipped."""

    design: Design
    answers: Floats
    people: Ints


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


def fit_model(model: str, grid: Grid, sample: Sample, depth: float = _DEPTH) -> Fit:
    """`depth` is how far below the best, in log likelihood, the search over lapse rates goes."""
    people, shares = _People(model, grid, sample), populations(grid)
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


def _log_likelihood(people: "_People", shares: Floats, grid: Grid, depth: float) -> Floats:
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
        wanted[:] = sliding_window_view(near, (3, 3)).any(axis=(2, 3))
    return table


class _People:
    """People's likelihoods. Answers are often round numbers, so equal ones are computed once."""

    def __init__(self, model: str, grid: Grid, sample: Sample) -> None:
        design, answers = sample.design, sample.answers
        first, answer_of = distinct_rows(
            design.steps, design.error_units, design.distances, answers
        )
        values, noises = grid.axes["median"].values, grid.axes["noise"].values
        self._attentive = densities(model, values, design.take(first), answers[first], noises)
        self._lapsed = lapse_density(answers[first])[:, None]
        self._lapses = grid.axes["lapse"].values
        gave = sparse.csr_array((np.ones(len(answers)), (sample.people, answer_of)))
        self.kinds: Ints = np.arange(gave.shape[0])
        if gave.shape[0] == len(answers):
            # With one answer each, people who gave the same one are alike.
            self.kinds[sample.people] = answer_of
            gave = sparse.csr_array(sparse.identity(len(first)))
        self.counts: Floats = np.bincount(self.kinds).astype(float)
        self._gave = gave

    def likelihoods(self, noise: int, lapse: int) -> Iterator[tuple[slice, Floats, Floats]]:
        """Blocks of people: their rows, likelihoods that sum to one, and the logs of the sums."""
        rate = self._lapses[lapse]
        logs = self._gave @ np.log((1 - rate) * self._attentive[noise] + rate * self._lapsed)
        for start in range(0, len(logs), _BLOCK):
            rows = slice(start, start + _BLOCK)
            relative, total = normalise(logs[rows])
            yield rows, np.maximum(relative, 1e-200, out=relative), total
