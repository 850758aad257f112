"""Each person's likelihood, for every value of a model's parameter."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from biaslab.arrays import Floats, Ints
from biaslab.errors import InputError
from biaslab.inference.grid import Grid
from biaslab.inference.posterior import normalise
from biaslab.models.anchoring.base import AnchoringModel
from biaslab.models.anchoring.numerics.design import Design, distinct_rows
from biaslab.studies.anchoring.answers.likelihood import densities, lapse_density

_BLOCK = 256
_DENSITIES_AT_ONCE = 20_000_000
_MOST_DENSITIES = 250_000_000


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


class _Distinct(NamedTuple):
    """A sample without its repeats: answers are often round numbers, and are computed once."""

    columns: Floats
    """The three columns of the design, then the answers."""
    answer_of: Ints
    people: Ints


def people_of(model: AnchoringModel, grid: Grid, samples: Iterable[Sample]) -> Iterator[People]:
    """The people of each sample. As many samples as memory allows share one run of the chains."""
    each = len(grid.axes["noise"]) * len(grid.axes["median"])
    batch: list[_Distinct] = []
    held = 0
    for sample in map(_distinct, samples):
        needed = each * sample.columns.shape[1]
        if needed > _MOST_DENSITIES:
            raise InputError(
                f"single_answers: {sample.columns.shape[1]:,} different answers in one condition "
                f"would take {needed * 8 / 1e9:.2g} GB. Round the answers, or list fewer values of "
                "`noise` and of the models' parameters."
            )
        if batch and held + needed > _DENSITIES_AT_ONCE:
            yield from _together(model, grid, batch)
            batch, held = [], 0
        batch.append(sample)
        held += needed + len(sample.people)
    if batch:
        yield from _together(model, grid, batch)


def _distinct(sample: Sample) -> _Distinct:
    design = sample.design
    columns = np.stack([design.distances, design.steps, design.error_units, sample.answers])
    first, answer_of = distinct_rows(*columns)
    return _Distinct(columns[:, first], answer_of, sample.people)


def _together(model: AnchoringModel, grid: Grid, batch: list[_Distinct]) -> Iterator[People]:
    *design, answers = np.concatenate([sample.columns for sample in batch], axis=1)
    values, noises, lapses = (grid.axes[name].values for name in ("median", "noise", "lapse"))
    attentive = densities(model, values, Design(*design), answers, noises)
    end = 0
    for columns, answer_of, people in batch:
        own = slice(end, end := end + columns.shape[1])
        yield People(people, answer_of, attentive[:, own], lapse_density(answers[own]), lapses)
