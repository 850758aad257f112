"""Anchoring experiments drawn from grids of hypotheses, and fitted with the beliefs known."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from biaslab.arrays import Floats, Ints
from biaslab.errors import InputError
from biaslab.inference.calibration import likelihood_ranks
from biaslab.inference.grid import Grid
from biaslab.inference.posterior import draw, normalise, update
from biaslab.models.anchoring.base import AnchoringModel
from biaslab.models.anchoring.numerics.design import Design
from biaslab.models.anchoring.numerics.responses import densities, lapse_density, simulate_answers
from biaslab.studies.anchoring.process.settings import AnswerPriors
from biaslab.studies.simulated.decisions import (
    NONE,
    best_model,
    contrast_of,
    decision_rows,
    higher_condition,
)
from biaslab.studies.simulated.expectations import check_apart, narrowed
from biaslab.studies.simulated.grids import grid_of, populations
from biaslab.studies.simulated.groups import Group
from biaslab.studies.simulated.simulator import Estimate, Fitted

_BATCH_CELLS = 10_000_000
_MOST_CELLS = 200_000_000
_MOST_IN_A_BATCH = 200
_DENSITY_WORK, _LOG_WORK = 5000, 15


class Sample(NamedTuple):
    """Answers in belief SDs, and who gave each: a number from 0, with none skipped."""

    design: Design
    answers: Floats
    people: Ints


class ChainSimulator:
    """`compared` holds the groups of every candidate, if this is one of a `design` study.

    All candidates then get the same default priors, which `run` narrows to what each condition
    expects.
    """

    def __init__(
        self,
        models: Sequence[AnchoringModel],
        priors: AnswerPriors,
        groups: Sequence[Group],
        compared: Sequence[Group] = (),
    ) -> None:
        self._models = {model.name: model for model in models}
        self.models, self._groups, self._trusts = list(self._models), groups, bool(compared)
        columns = zip(
            *(vars(group.questions).values() for group in compared or groups), strict=True
        )
        everything = Design(*map(np.concatenate, columns))
        self._grids = {model.name: grid_of(model, priors, everything) for model in models}
        self._expected = {
            (model, group.label): narrowed(self._models[model], grid, group)
            for model, grid in self._grids.items()
            for group in groups
        }
        for model in models:
            check_apart(
                model, groups, [self._expected[model.name, group.label] for group in groups]
            )

    def layout(self) -> pd.DataFrame:
        rows = [(group.label, group.people, group.items) for group in self._groups]
        return pd.DataFrame(rows, columns=["part", "people", "trials"])

    def batch_size(self, sizes: Sequence[int] = ()) -> int:
        cells = max(
            max(people * group.items * noises * values, people * spreads * values)
            + grid.size * max(len(sizes), 1)
            + people * len(sizes) * (group.items + len(self.models) * len(self._groups))
            for group in self._groups
            for people in [max(sizes, default=group.people)]
            for grid in self._grids.values()
            for noises, _, spreads, values in [grid.shape]
        )
        if cells > _MOST_CELLS:
            raise InputError(
                f"One simulated experiment takes {cells * 8 / 1e9:.2g} GB. Use fewer `people`, "
                "`items` or `sample_sizes`, or fewer values in `single_answers`."
            )
        return int(np.clip(_BATCH_CELLS // cells, 1, _MOST_IN_A_BATCH))

    def work(self, count: int, sizes: Sequence[int] = ()) -> float:
        return count * math.fsum(
            max(sizes, default=group.people)
            * (group.items * noises * (_DENSITY_WORK + lapses * values * _LOG_WORK)
               + grid.size * _LOG_WORK)
            for group in self._groups
            for grid in self._grids.values()
            for noises, lapses, _, values in [grid.shape]
        )  # fmt: skip

    def run(self, model: str, count: int, rng: np.random.Generator) -> Fitted:
        evidence = np.zeros((count, len(self.models)))
        estimates, ranks, answers = [], {}, 0
        for group in self._groups:
            grids = {
                name: self._expected[name, group.label] if self._trusts else grid
                for name, grid in self._grids.items()
            }
            truth = draw(np.exp(grids[model].log_prior), rng, count)
            sample = simulate_sample(
                self._models[model], grids[model], truth, group, group.people, rng
            )
            answers += len(sample.answers) // count
            for number, (name, grid) in enumerate(grids.items()):
                logs = log_likelihoods(self._models[name], grid, sample, group.people)
                posterior, log_evidence = update(grid.log_prior, logs)
                evidence[:, number] += log_evidence
                if name == model and grid.free:
                    estimates += _estimates(
                        self._models[model], grid, group.label, posterior, truth
                    )
                    ranks[group.label] = likelihood_ranks(posterior, logs, truth, rng)
        return Fitted(evidence, estimates, ranks, np.full(count, float(answers)))

    def decide(
        self, model: str, count: int, sizes: Sequence[int], rng: np.random.Generator
    ) -> pd.DataFrame:
        """People are as each condition expects, but the fit does not know that."""
        shape = (count * len(sizes), len(self.models))
        evidence, medians, truths = np.zeros(shape), {}, {}
        personal = np.zeros((*shape, len(self._groups), max(sizes)))
        for place, group in enumerate(self._groups):
            expected = self._expected[model, group.label]
            truth = draw(np.exp(expected.log_prior), rng, count)
            sample = simulate_sample(self._models[model], expected, truth, group, max(sizes), rng)
            for number, (name, grid) in enumerate(self._grids.items()):
                logs, fits = fits_by_size(self._models[name], grid, sample, sizes)
                posterior, log_evidence = update(grid.log_prior, logs)
                evidence[:, number] += log_evidence
                personal[:, number, place], marginals = fits, grid.marginal(posterior, "median")
                if name == model and "median" in grid.free:
                    medians[group.label] = np.reshape(marginals, (count, len(sizes), -1))
                    truths[group.label] = grid.indices("median")[truth]
        parts = _differences(medians, truths, sizes)
        if len(self.models) > 1:
            best = [
                best_model(logs, fits[..., :size].reshape(len(logs), -1))
                for logs, fits, size in zip(evidence, personal, itertools.cycle(sizes))
            ]
            found = np.reshape(best, (count, -1))
            parts.insert(0, decision_rows("model", sizes, found, self.models.index(model)))
        if not parts:
            raise InputError("sample_sizes: there is no decision to have power. Add a model.")
        return pd.concat(parts)


def simulate_sample(
    model: AnchoringModel,
    grid: Grid,
    truth: Ints,
    group: Group,
    people: int,
    rng: np.random.Generator,
) -> Sample:
    """A condition for each hypothesis in `truth`, with the people numbered straight through."""
    questions, person = group.asked(people)
    shares = populations(grid)
    values = grid.axes["median"].values[draw(shares[truth % len(shares)], rng, people)]
    design = group.questions.take(np.tile(questions, len(truth)))
    noise, lapse = (grid.column(name)[truth].repeat(len(person)) for name in ("noise", "lapse"))
    answers = simulate_answers(model, values[:, person].ravel(), design, noise, lapse, rng)
    return Sample(design, answers, (people * np.arange(len(truth))[:, None] + person).ravel())


def log_likelihoods(model: AnchoringModel, grid: Grid, sample: Sample, people: int) -> Floats:
    """(experiments, hypotheses), for experiments of so many people."""
    return np.hstack([logs.sum(axis=1) for logs in _by_person(model, grid, sample, people)])


def fits_by_size(
    model: AnchoringModel, grid: Grid, sample: Sample, sizes: Sequence[int]
) -> tuple[Floats, Floats]:
    """For the first so many people of each experiment, a row for each size: the log likelihood of
    each hypothesis, and each person's under the best one."""
    table, best, personal = [], np.array(-np.inf), np.zeros(())
    for logs in _by_person(model, grid, sample, max(sizes)):
        table.append(logs.cumsum(axis=1)[:, np.array(sizes) - 1])
        heights, picks = table[-1].max(axis=2, keepdims=True), table[-1].argmax(axis=2)
        own = np.take_along_axis(logs.swapaxes(1, 2), picks[..., None], axis=1)
        personal, best = np.where(heights > best, own, personal), np.maximum(heights, best)
    return np.concatenate(table, axis=2).reshape(-1, grid.size), personal.reshape(-1, max(sizes))


def _by_person(model: AnchoringModel, grid: Grid, sample: Sample, people: int) -> Iterator[Floats]:
    """For each noise and lapse rate in turn: log likelihoods (experiments, people, populations)."""
    values, noises, lapses = (grid.axes[name].values for name in ("median", "noise", "lapse"))
    attentive = densities(model, values, sample.design, sample.answers, noises)
    lapsed, shares = lapse_density(sample.answers)[:, None], populations(grid)
    answers = np.arange(len(sample.answers))
    gave = sparse.csr_array((np.ones(len(answers)), (sample.people, answers)))
    for noise, rate in itertools.product(range(len(noises)), lapses):
        relative, total = normalise(gave @ np.log((1 - rate) * attentive[noise] + rate * lapsed))
        by_person = np.log(np.maximum(relative, 1e-200) @ shares.T) + total[:, None]
        yield by_person.reshape(-1, people, len(shares))


def _differences(
    medians: Mapping[str, Floats], truths: Mapping[str, Ints], sizes: Sequence[int]
) -> list[pd.DataFrame]:
    return [
        decision_rows(
            "difference",
            sizes,
            higher_condition(medians[first], medians[second]),
            np.select(
                [truths[first] > truths[second], truths[first] < truths[second]], [0, 1], NONE
            ),
            contrast_of(first, second),
        )
        for first, second in itertools.combinations(medians, 2)
    ]


def _estimates(
    model: AnchoringModel, grid: Grid, condition: str, posterior: Floats, truth: Ints
) -> list[Estimate]:
    return [
        Estimate(
            condition,
            model.parameter if name == "median" else name,
            grid.axes[name],
            grid.marginal(posterior, name),
            grid.indices(name)[truth],
        )
        for name in ("median", "spread", "noise", "lapse")
        if name in grid.free
    ]
