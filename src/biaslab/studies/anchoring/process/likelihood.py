"""Everyone's answers together. Each person's own value of the model's parameter is summed out."""

import numpy as np
from scipy import sparse

from biaslab.arrays import Floats, Ints
from biaslab.inference.laplace import Surface
from biaslab.inference.posterior import Posterior, update
from biaslab.studies.anchoring.effect.intervals import adder
from biaslab.studies.anchoring.process.answers import LOCALS, SPREAD_IN_SCORES, Answers, population
from biaslab.studies.anchoring.scales import floats

KINDS_OF_PEOPLE = 9
_NUDGE = 1e-5


class Likelihood:
    def __init__(self, answers: Answers, people: Ints) -> None:
        self.answers, self.people = answers, people
        varies = answers.layout.priors["spread"].value(np.inf) > 0
        self.kinds, self.shares = population(KINDS_OF_PEOPLE if varies else 1)
        self._gave = sparse.csr_array((np.ones(len(people)), (people, answers.distinct)))
        situations = answers.weights.shape[0] // len(LOCALS)
        rows = np.arange(len(LOCALS))[:, None] * situations + answers.situation
        self._weights = answers.weights[rows.ravel()]
        self._is_free = [answers.layout.maps[name].nnz > 0 for name in LOCALS]
        self._last: tuple[bytes, Floats] = (b"", np.empty(0))

    @property
    def surface(self) -> Surface:
        return Surface(self._height, self._gradient, self._information)

    def personal(self, point: Floats, count: int | None = None) -> Posterior:
        """Each person's posterior over the kinds of people, and their log likelihood."""
        kinds, shares = population(count) if count else (self.kinds, self.shares)
        return self._posterior(self.answers.densities(self.answers.locals_at(point), kinds), shares)

    def gradients(self, point: Floats, groups: Ints) -> "sparse.csr_array[np.float64]":
        """(groups of answers, parameters)."""
        summed = adder(np.tile(groups, len(LOCALS))).multiply(self._slopes(point).ravel())
        return sparse.csr_array(summed @ self._weights)

    def _posterior(self, densities: Floats, shares: Floats) -> Posterior:
        return update(np.log(shares), floats(self._gave @ np.log(densities).T))

    def _height(self, point: Floats) -> float:
        return float(self.personal(point).log_evidence.sum())

    def _gradient(self, point: Floats) -> Floats:
        return floats(self._slopes(point).ravel() @ self._weights)

    def _information(self, point: Floats) -> Floats:
        """The variance of people's gradients. Few people cannot give it, and answers help out."""
        by_person = self.gradients(point, self.people)
        by_answer = self.gradients(point, np.arange(len(self.people)))
        share = len(point) / (len(point) + 4 * by_person.shape[0])
        mixed = (1 - share) * (by_person.T @ by_person) + share * (by_answer.T @ by_answer)
        return floats(mixed.toarray())

    def _slopes(self, point: Floats) -> Floats:
        """(locals, answers): how the log likelihood changes with each answer's own locals."""
        if self._last[0] == point.tobytes():
            return self._last[1]
        answers, local = self.answers, self.answers.locals_at(point)
        estimates = answers.estimates(local, self.kinds)
        attentive = answers.attentive(local, estimates)
        usual = answers.with_lapses(local, attentive)
        chances = self._posterior(usual, self.shares).probabilities[self.people].T
        slopes = np.zeros((len(LOCALS), len(self.people)))
        for k, name in enumerate(LOCALS):
            if not self._is_free[k] or name == "spread":
                continue
            nudged = local + _NUDGE * (np.arange(len(LOCALS)) == k)[:, None]
            if name == "lapse":
                moved = attentive
            else:
                ends = estimates if name == "noise" else answers.estimates(nudged, self.kinds)
                moved = answers.attentive(nudged, ends)
            change = (answers.with_lapses(nudged, moved) / usual - 1) / _NUDGE
            by_kind = chances * change.take(answers.distinct, axis=1)
            slopes[k] = by_kind.sum(axis=0)
            if name == "median":
                # A wider spread moves each kind of person as the median does, times their score.
                spread, at = answers.layout.priors["spread"], local[k + 1]
                rate = SPREAD_IN_SCORES * (spread.value(at + _NUDGE) - spread.value(at)) / _NUDGE
                slopes[k + 1] = rate[answers.situation] * (self.kinds @ by_kind)
        self._last = (point.tobytes(), slopes)
        return slopes
