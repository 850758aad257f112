"""Cuts simulations into batches with their own random numbers, so that jobs change no result."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from biaslab.errors import InputError
from biaslab.studies.simulated.procedure import Simulation

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Batch:
    purpose: str
    model: str
    first: int
    count: int

    def rng(self, seed: int) -> np.random.Generator:
        """By name, so that adding a candidate leaves the others' numbers as they were."""
        digest = hashlib.sha256(repr((self.purpose, self.model)).encode()).digest()
        return np.random.default_rng([seed, int.from_bytes(digest[:8]), self.first])


@dataclass(frozen=True)
class Share:
    """One of several jobs, numbered from 1."""

    part: int = 1
    jobs: int = 1
    progress: Progress = lambda what, done, total: None

    def of(self, batches: Sequence[Batch]) -> Iterator[tuple[int, Batch]]:
        """This job's batches, each with its place among all of them."""
        own = range(self.part - 1, len(batches), self.jobs)
        for done, number in enumerate(own):
            self.progress("batches simulated", done, len(own))
            yield number, batches[number]


def batches_of(purpose: str, models: Sequence[str], total: int, size: int) -> list[Batch]:
    return [
        Batch(purpose, model, first, min(size, total - first))
        for model in models
        for first in range(0, total, size)
    ]


def check_work(work: float, study: Simulation, smaller: str) -> None:
    if work > study.work_limit:
        each = "`people`" if study.is_anchoring else "`episodes`"
        raise InputError(
            f"The simulations take about {work:.2g} evaluations, over the limit of "
            f"{study.work_limit:.2g}. Use fewer {smaller}, {each}, `models` or values in the "
            "priors, or raise `work_limit` and split the work with `jobs`."
        )
