"""People drawn from a model's prior, who play a set of tasks and are fitted like real ones."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from biaslab.arrays import Floats, Ints
from biaslab.errors import InputError
from biaslab.inference.calibration import likelihood_ranks
from biaslab.inference.posterior import draw, update
from biaslab.models.checks import find_task_fault
from biaslab.models.settings import Model
from biaslab.planning.task import Task
from biaslab.studies.choices.hypotheses import Hypotheses
from biaslab.studies.choices.scoring import Scorer, log_likelihoods
from biaslab.studies.choices.settings import Limits
from biaslab.studies.choices.simulation import simulate_choices
from biaslab.studies.choices.trials import Tasks, Trials, follow
from biaslab.studies.simulated.decisions import NONE, decision_rows, most_common_model
from biaslab.studies.simulated.simulator import WHOLE, Estimate, Fitted

EVEN_MIX = ""
"""Stands for the true model of a population in which all models are equally common."""

_BATCH_CELLS = 5_000_000
_BATCH_ROWS = 400_000
_MOST_IN_A_BATCH = 10_000
_ROW_WORK, _POSTERIOR_WORK, _SELECTION_WORK, _SAMPLING_WORK = 2000, 50, 2e6, 3e7


@dataclass(frozen=True)
class Block:
    """A task that everyone plays `episodes` times, with some features multiplied."""

    label: str
    task: Task
    episodes: int = 1
    prizes: Mapping[str, float] = field(default_factory=dict)


class _WithPrizes(Hypotheses):
    """Utility is linear in the features, so a larger prize is a larger weight."""

    def __init__(self, model: Model, prizes: Mapping[str, float]) -> None:
        super().__init__(model)
        self._prizes = prizes

    def columns(self, chosen: Ints) -> dict[str, Floats]:
        own = super().columns(chosen)
        return own | {name: own[name] * by for name, by in self._prizes.items() if name in own}


class AgentSimulator:
    def __init__(
        self,
        models: Mapping[str, Model],
        blocks: Sequence[Block],
        limits: Limits,
        majority: float = 1.0,
    ) -> None:
        for name, model in models.items():
            for block in blocks:
                if fault := find_task_fault(model, block.task):
                    raise InputError(f"model {name!r} in {block.label}: {': '.join(fault)}")
        self.models = list(models)
        self._blocks, self._limits, self._majority = blocks, limits, majority
        self._hypotheses = {name: Hypotheses(model) for name, model in models.items()}
        self._in_blocks = {
            name: [
                _WithPrizes(model, block.prizes) if block.prizes else self._hypotheses[name]
                for block in blocks
            ]
            for name, model in models.items()
        }
        self._sizes = [hypotheses.grid.size for hypotheses in self._hypotheses.values()]
        self._rows = sum(block.episodes * block.task.horizon for block in blocks)

    def layout(self) -> pd.DataFrame:
        rows = [(block.label, 1, block.episodes) for block in self._blocks]
        return pd.DataFrame(rows, columns=["part", "people", "trials"])

    def batch_size(self, sizes: Sequence[int] = ()) -> int:
        people = min(_BATCH_CELLS // max(self._sizes), _BATCH_ROWS // self._rows, _MOST_IN_A_BATCH)
        return max(1, people // max(sizes, default=1))

    def work(self, count: int, sizes: Sequence[int] = ()) -> float:
        people = count * max(sizes, default=1)
        each = self._rows * _ROW_WORK + (self._rows + _POSTERIOR_WORK) * sum(self._sizes)
        planning = math.ceil(people / self.batch_size()) * self._planning
        selection = _SAMPLING_WORK * len(self.models) if len(self.models) > 2 else _SELECTION_WORK
        return people * each + planning + count * len(sizes) * selection

    @cached_property
    def _planning(self) -> int:
        """A floor: what it takes to plan for the situations that one person meets."""
        played = self.play(self.models[0], np.zeros(1, dtype=np.int64), np.random.default_rng(0))
        return sum(
            Scorer(hypotheses, trials, self._limits).planning_work()
            for model in self.models
            for hypotheses, trials in zip(self._in_blocks[model], played, strict=True)
        )

    def play(self, model: str, truth: Ints, rng: np.random.Generator) -> list[Trials]:
        """The choices in each block, of one person for each hypothesis in `truth`."""
        played = []
        for block, hypotheses in zip(self._blocks, self._in_blocks[model], strict=True):
            chosen, limit = truth.repeat(block.episodes), self._limits.size_limit
            table = simulate_choices(hypotheses, block.task, chosen, rng, size_limit=limit)
            table = table.assign(
                participant=table["episode"] // block.episodes,
                episode_index=table["episode"],
                condition=WHOLE,
                source="simulated choices",
                line=table.index + 1,
            )
            played.append(follow(table, Tasks(block.task)))
        return played

    def log_likelihood(self, model: str, played: Sequence[Trials]) -> Floats:
        total = np.zeros((len(played[0].people), self._hypotheses[model].grid.size))
        for hypotheses, trials in zip(self._in_blocks[model], played, strict=True):
            total += log_likelihoods(hypotheses, trials, self._limits)
        return total

    def run(self, model: str, count: int, rng: np.random.Generator) -> Fitted:
        hypotheses = self._hypotheses[model]
        truth = draw(np.exp(hypotheses.grid.log_prior), rng, count)
        played = self.play(model, truth, rng)
        own = self.log_likelihood(model, played)
        posterior, own_evidence = update(hypotheses.grid.log_prior, own)
        evidence = [own_evidence if m == model else self._evidence(m, played) for m in self.models]
        estimates = []
        for name in hypotheses.free:
            axis, marginal = hypotheses.marginal(posterior, name)
            position = np.searchsorted(axis.values, hypotheses.column(name)[truth])
            estimates.append(Estimate(WHOLE, name, axis, marginal, position))
        ranks = {WHOLE: likelihood_ranks(posterior, own, truth, rng)} if estimates else {}
        choices = [np.bincount(one.person, one.menu.sum(axis=1) > 1) for one in played]
        return Fitted(np.column_stack(evidence), estimates, ranks, np.sum(choices, axis=0))

    def decide(
        self, model: str, count: int, sizes: Sequence[int], rng: np.random.Generator
    ) -> pd.DataFrame:
        shares = np.ones(len(self.models))
        truth = NONE if model == EVEN_MIX else self.models.index(model)
        if truth != NONE:
            shares *= (1 - self._majority) / (len(shares) - 1)
            shares[truth] = self._majority
        evidence = self._crowd(draw(shares, rng, count * max(sizes)), rng)
        groups = evidence.reshape(count, max(sizes), -1)
        found = np.array([[most_common_model(one[:size]) for size in sizes] for one in groups])
        return decision_rows("false_alarm" if truth == NONE else "model", sizes, found, truth)

    def _crowd(self, follows: Ints, rng: np.random.Generator) -> Floats:
        """The log evidence (people, models) of fresh people who follow these models."""
        evidence, size = np.empty((len(follows), len(self.models))), self.batch_size()
        for number, (model, hypotheses) in enumerate(self._hypotheses.items()):
            theirs = np.flatnonzero(follows == number)
            for start in range(0, len(theirs), size):
                people = theirs[start : start + size]
                truth = draw(np.exp(hypotheses.grid.log_prior), rng, len(people))
                played = self.play(model, truth, rng)
                evidence[people] = np.column_stack([self._evidence(m, played) for m in self.models])
        return evidence

    def _evidence(self, model: str, played: Sequence[Trials]) -> Floats:
        log_prior = self._hypotheses[model].grid.log_prior
        return update(log_prior, self.log_likelihood(model, played)).log_evidence
