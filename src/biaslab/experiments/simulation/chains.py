"""Anchoring experiments drawn from the priors of the fit to single answers, and fitted by it."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from biaslab.anchoring.answers.design import Design
from biaslab.anchoring.answers.hierarchy import populations
from biaslab.anchoring.answers.likelihood import densities, lapse_density
from biaslab.anchoring.answers.people import Sample
from biaslab.anchoring.answers.priors import grid_of
from biaslab.anchoring.answers.results import DECISIVE_ODDS
from biaslab.anchoring.answers.simulate import simulate_answers
from biaslab.anchoring.rivals import PARAMETERS
from biaslab.arrays import Floats, Ints
from biaslab.errors import InputError
from biaslab.experiments.simulation.groups import Group
from biaslab.experiments.simulation.simulator import Estimate, Fitted, decision_rows
from biaslab.inference.calibration import likelihood_ranks
from biaslab.inference.grid import Axis, Grid
from biaslab.inference.posterior import draw, normalise, update
from biaslab.settings.answers import AnswerPriors

SURE_OF_ORDER = 0.975
_BATCH_CELLS = 10_000_000
_MOST_CELLS = 200_000_000
_MOST_IN_A_BATCH = 200
_DENSITY_WORK, _LOG_WORK = 5000, 15


class ChainSimulator:
    """With `trusts_conditions`, `run` narrows the priors to what each condition expects."""

    def __init__(
        self,
        models: Sequence[str],
        priors: AnswerPriors,
        groups: Sequence[Group],
        trusts_conditions: bool = False,
    ) -> None:
        self.models, self._groups, self._trusts = list(models), groups, trusts_conditions
        columns = zip(*(vars(group.questions).values() for group in groups), strict=True)
        everything = Design(*map(np.concatenate, columns))
        self._grids = {model: grid_of(model, priors, everything) for model in models}
        self._expected = {
            (model, group.label): _narrowed(model, grid, group)
            for model, grid in self._grids.items()
            for group in groups
        }

    def layout(self) -> pd.DataFrame:
        rows = [(group.label, group.people, group.items) for group in self._groups]
        return pd.DataFrame(rows, columns=["part", "people", "trials"])

    def batch_size(self, sizes: Sequence[int] = ()) -> int:
        cells = max(
            max(people * group.items * noises * values, people * spreads * values)
            + grid.size * (len(sizes) or 1)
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
            sample = simulate_sample(model, grids[model], truth, group, group.people, rng)
            answers += len(sample.answers) // count
            for number, (name, grid) in enumerate(grids.items()):
                logs = log_likelihoods(name, grid, sample, [group.people])[:, 0]
                posterior, log_evidence = update(grid.log_prior, logs)
                evidence[:, number] += log_evidence
                if name == model and grid.free:
                    estimates += _estimates(model, grid, group.label, posterior, truth)
                    ranks[group.label] = likelihood_ranks(posterior, logs, truth, rng)
        return Fitted(evidence, estimates, ranks, np.full(count, float(answers)))

    def decide(
        self, model: str, count: int, sizes: Sequence[int], rng: np.random.Generator
    ) -> pd.DataFrame:
        """People are as each condition expects, but the fit does not know that."""
        evidence = np.zeros((count, len(sizes), len(self.models)))
        medians = {}
        for group in self._groups:
            expected = self._expected[model, group.label]
            truth = draw(np.exp(expected.log_prior), rng, count)
            sample = simulate_sample(model, expected, truth, group, max(sizes), rng)
            for number, (name, grid) in enumerate(self._grids.items()):
                fit = update(grid.log_prior, log_likelihoods(name, grid, sample, sizes))
                evidence[..., number] += fit.log_evidence
                if name == model and "median" in grid.free:
                    marginal = grid.marginal(fit.probabilities, "median")
                    medians[group.label] = (marginal, grid.indices("median")[truth])
        parts = []
        if len(self.models) > 1:
            lead = np.diff(np.sort(evidence)[..., -2:])[..., 0]
            found = np.where(lead >= np.log(DECISIVE_ODDS), evidence.argmax(axis=2), -1)
            parts.append(decision_rows("model", sizes, found, self.models.index(model)))
        for first, second in itertools.combinations(medians, 2):
            found, higher = _order(*medians[first], *medians[second])
            parts.append(decision_rows("difference", sizes, found, higher, f"{first} vs {second}"))
        if not parts:
            raise InputError("sample_sizes: there is no decision to have power. Add a model.")
        return pd.concat(parts)


def simulate_sample(
    model: str, grid: Grid, truth: Ints, group: Group, people: int, rng: np.random.Generator
) -> Sample:
    """A condition for each hypothesis in `truth`, with the people numbered straight through."""
    questions, person = group.asked(people)
    shares = populations(grid)
    values = grid.axes["median"].values[draw(shares[truth % len(shares)], rng, people)]
    design = group.questions.take(np.tile(questions, len(truth)))
    noise, lapse = (grid.column(name)[truth].repeat(len(person)) for name in ("noise", "lapse"))
    answers = simulate_answers(model, values[:, person].ravel(), design, noise, lapse, rng)
    return Sample(design, answers, (people * np.arange(len(truth))[:, None] + person).ravel())


def log_likelihoods(model: str, grid: Grid, sample: Sample, sizes: Sequence[int]) -> Floats:
    """(experiments, sizes, hypotheses), of each experiment's first so many people.

    This is `hierarchy.fit_model`'s likelihood, for many experiments with one pass of the chain.
    """
    values, noises, lapses = (grid.axes[name].values for name in ("median", "noise", "lapse"))
    attentive = densities(model, values, sample.design, sample.answers, noises)
    lapsed, shares = lapse_density(sample.answers)[:, None], populations(grid)
    answers = np.arange(len(sample.answers))
    gave = sparse.csr_array((np.ones(len(answers)), (sample.people, answers)))
    counted = (np.arange(max(sizes)) < np.array(sizes)[:, None]).astype(float)
    table = np.empty((gave.shape[0] // max(sizes), len(sizes), *grid.shape[:2], len(shares)))
    for noise, (lapse, rate) in itertools.product(range(len(noises)), enumerate(lapses)):
        relative, total = normalise(gave @ np.log((1 - rate) * attentive[noise] + rate * lapsed))
        by_person = np.log(np.maximum(relative, 1e-200) @ shares.T) + total[:, None]
        table[:, :, noise, lapse] = counted @ by_person.reshape(len(table), max(sizes), -1)
    return table.reshape(len(table), len(sizes), -1)


def _estimates(
    model: str, grid: Grid, condition: str, posterior: Floats, truth: Ints
) -> list[Estimate]:
    return [
        Estimate(
            condition,
            PARAMETERS[model] if name == "median" else name,
            grid.axes[name],
            grid.marginal(posterior, name),
            grid.indices(name)[truth],
        )
        for name in ("median", "spread", "noise", "lapse")
        if name in grid.free
    ]


def _narrowed(model: str, grid: Grid, group: Group) -> Grid:
    """The grid with all the weight on the medians that the condition expects."""
    ends = getattr(group.expected, PARAMETERS[model]) if PARAMETERS[model] else None
    if ends is None:
        return grid
    values, (low, high) = grid.axes["median"].values, (ends[0], ends[-1])
    inside = (values >= low) & (values <= high)
    if low == high and values[0] <= low <= values[-1]:
        inside[np.abs(values - low).argmin()] = True
    if not inside.any():
        raise InputError(
            f"conditions.{group.label}.{PARAMETERS[model]}: the fit has no such value in its list "
            f"from {values[0]:g} to {values[-1]:g}. Change this, or the list in `single_answers`."
        )
    return Grid(grid.axes | {"median": Axis(values, inside)})


def _order(first: Floats, its_truth: Ints, second: Floats, other_truth: Ints) -> tuple[Ints, Ints]:
    """Which condition is found to be higher, and which is: 0, 1, or -1 for neither."""
    above = (first[..., 1:] * second.cumsum(axis=-1)[..., :-1]).sum(axis=-1)
    below = (second[..., 1:] * first.cumsum(axis=-1)[..., :-1]).sum(axis=-1)
    found = np.select([above >= SURE_OF_ORDER, below >= SURE_OF_ORDER], [0, 1], -1)
    return found, np.select([its_truth > other_truth, its_truth < other_truth], [0, 1], -1)
