"""Posterior summaries that build up as runs of hypotheses go by, so that memory stays flat.

Sums use `einsum` and never BLAS, whose rounding of one row depends on the rows around it.
That keeps a person's results the same to the last digit in whichever job they are fitted.
"""

from itertools import pairwise

import numpy as np

from biaslab.arrays import Floats, Ints
from biaslab.inference.posterior import Exp, normalise
from biaslab.inference.series import Series, merge
from biaslab.studies.choices.scoring import CACHED_CELLS

_NEGLIGIBLE_MASS = 1e-30
_WIDE_ROW = 256


class Runs:
    """Adjacent rows that belong to one person."""

    def __init__(self, person: Ints) -> None:
        lengths = np.bincount(person)
        starts = np.cumsum(lengths) - lengths
        self._by_length = [np.arange(n)[:, None] + starts[lengths == n] for n in np.unique(lengths)]

    def so_far(self, values: Floats) -> Floats:
        """Running sums down the rows, which start afresh with each person."""
        sums = np.empty_like(values)
        for rows in self._by_length:
            sums[rows] = _accumulated(values.take(rows, axis=0))
        return sums

    def others(self, values: Floats) -> Floats:
        """The sum of the person's other rows. Subtracting would fail on minus infinity."""
        sums = np.zeros_like(values)
        for rows in self._by_length:
            before = _accumulated(values.take(rows[:-1], axis=0))
            after = _accumulated(values.take(rows[:0:-1], axis=0))[::-1]
            sums[rows[:1]] = after[:1] if len(after) else 0.0
            before[:-1] += after[1:]
            sums[rows[1:]] = before
        return sums


def _accumulated(values: Floats) -> Floats:
    """`cumsum` down the first axis, in place. On wide rows a loop is faster, digit for digit."""
    if values[:1].size < _WIDE_ROW:
        return np.cumsum(values, axis=0, out=values)
    for before, row in pairwise(values):
        row += before
    return values


class RunningMeans:
    """The evidence and the posterior means at each of a series' rows."""

    def __init__(self, person: Ints, quantities: Floats, exp: Exp) -> None:
        self._runs, self._quantities, self._exp = Runs(person), quantities, exp
        self.series = Series(
            np.full(len(person), -np.inf), np.zeros((len(person), len(quantities)))
        )

    def add(self, chunk: slice, log_prior: Floats, log_likelihood: Floats) -> None:
        """`log_likelihood` is that of the choices since the person's previous row."""
        probabilities, log_mass = normalise(
            self._runs.so_far(log_likelihood) + log_prior, self._exp
        )
        means = np.einsum("rh,qh->rq", probabilities, self._quantities[:, chunk])
        self.series = merge(self.series, Series(log_mass, means))


class EvidenceWithout:
    """Per episode, the person's evidence with that one episode left out."""

    def __init__(self, person: Ints, count: Floats, exp: Exp) -> None:
        self._runs, self._count, self._exp = Runs(person), count[:, None], exp
        self._repeated = np.flatnonzero(count > 1)
        self.log_evidence = np.full(len(person), -np.inf)

    def add(self, log_prior: Floats, log_likelihood: Floats) -> None:
        """`log_likelihood` is that of each episode, once."""
        again = self._repeated
        rest = self._runs.others(log_likelihood * self._count if len(again) else log_likelihood)
        rest[again] += log_likelihood[again] * (self._count[again] - 1)
        rest += log_prior
        least = self.log_evidence + np.log(_NEGLIGIBLE_MASS)
        rows = np.flatnonzero((rest > least[:, None]).any(axis=1))
        added = normalise(rest[rows], self._exp).log_evidence
        self.log_evidence[rows] = np.logaddexp(self.log_evidence[rows], added)


class ChoiceProbabilities:
    """The posterior mean probability of each choice, given all of the person's choices."""

    def __init__(self, person: Ints, case: Ints, exp: Exp) -> None:
        cases, self._exp = int(case.max()) + 1, exp
        pairs, self._pair = np.unique(person * cases + case, return_inverse=True)
        self._person, self._case = np.divmod(pairs, cases)
        self._means = np.zeros(len(pairs))
        self._log_mass = np.full(int(person.max()) + 1, -np.inf)

    def add(self, log_joint: Floats, log_p: Floats) -> None:
        """`log_joint` has a row per person, and `log_p` one per case."""
        weights, log_mass = normalise(log_joint)
        shares, self._log_mass = normalise(np.stack([self._log_mass, log_mass], axis=-1))
        weights *= shares[:, 1:]
        self._means *= shares[self._person, 0]
        open_pairs = np.flatnonzero((shares[:, 1] > _NEGLIGIBLE_MASS)[self._person])
        if not len(open_pairs):
            return
        chances, length = self._exp(log_p), max(1, CACHED_CELLS // log_p.shape[1])
        person, case = self._person[open_pairs], self._case[open_pairs]
        gains = np.empty(len(open_pairs))
        for start in range(0, len(gains), length):
            at = slice(start, start + length)
            own = weights.take(person[at], axis=0), chances.take(case[at], axis=0)
            np.einsum("ph,ph->p", *own, out=gains[at])
        self._means[open_pairs] += gains

    def result(self) -> Floats:
        """NaN for a person whom every hypothesis finds impossible."""
        is_possible = np.isfinite(self._log_mass)[self._person]
        return np.where(is_possible, np.minimum(self._means, 1.0), np.nan)[self._pair]
