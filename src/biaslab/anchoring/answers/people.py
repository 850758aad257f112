"""Each person's likelihood, for every value of a model's parameter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from biaslab.anchoring.answers.design import Design, distinct_rows
from biaslab.anchoring.answers.likelihood import densities, lapse_density
from biaslab.arrays import Floats, Ints
from biaslab.inference.grid import Grid
from biaslab.inference.posterior import normalise

_BLOCK = 256
_ANSWERS_AT_ONCE = 30_000


@dataclass(frozen=True)
class Sample:
    """Answers in belief SDs, and who gave each: a number from 0, with none skipped."""

    design: Design
    answers: Floats
    people: Ints


class People:
    """A row of likelihoods stands for `counts` people, and `kinds` gives each person's row."""

    def __init__(
        self, people: Ints, answer_of: Ints, attentive: Floats, lapsed: Floats, lapses: Floats
    ) -> None:
        self._attentive, self._lapsed, self._lapses = attentive, lapsed[:, None], lapses
        self._gave = sparse.csr_array((np.ones(len(people)), (people, answer_of)))
        self.kinds: Ints = np.arange(self._gave.shape[0])
        if len(self.kinds) == len(people):
            # With one answer each, people who gave the same one are alike.
            self.kinds[people] = answer_of
            self._gave = sparse.csr_array(sparse.identity(len(lapsed)))
        self.counts: Floats = np.bincount(self.kinds).astype(float)

    def likelihoods(self, noise: int, lapse: int) -> Iterator[tuple[slice, Floats, Floats]]:
        """Blocks of rows, with likelihoods that sum to one and the logs of their sums."""
        rate = self._lapses[lapse]
        logs = self._gave @ np.log((1 - rate) * self._attentive[noise] + rate * self._lapsed)
        for start in range(0, len(logs), _BLOCK):
            rows = slice(start, start + _BLOCK)
            relative, total = normalise(logs[rows])
            yield rows, np.maximum(relative, 1e-200, out=relative), total


def people_of(model: str, grid: Grid, samples: Sequence[Sample]) -> Iterator[People]:
    """The people of each sample. Small samples share one run of the chains."""
    size = max(1, _ANSWERS_AT_ONCE // max((len(sample.answers) for sample in samples), default=1))
    for start in range(0, len(samples), size):
        yield from _together(model, grid, samples[start : start + size])


def _together(model: str, grid: Grid, samples: Sequence[Sample]) -> Iterator[People]:
    questions = [(s.design.distances, s.design.steps, s.design.error_units) for s in samples]
    # Answers are often round numbers, and equal ones are computed once.
    kinds = [distinct_rows(*own, s.answers) for own, s in zip(questions, samples, strict=True)]
    distinct = [
        np.stack([*own, sample.answers])[:, first]
        for own, sample, (first, _) in zip(questions, samples, kinds, strict=True)
    ]
    *design, answers = np.concatenate(distinct, axis=1)
    values, noises, lapses = (grid.axes[name].values for name in ("median", "noise", "lapse"))
    attentive = densities(model, values, Design(*design), answers, noises)
    end = 0
    for sample, (first, answer_of) in zip(samples, kinds, strict=True):
        own = slice(end, end := end + len(first))
        yield People(
            sample.people, answer_of, attentive[:, own], lapse_density(answers[own]), lapses
        )
