"""What `recovery` and `design` need of a simulated experiment, be it of agents or of chains.

A simulation is one data set that is fitted alone: a person's choices, or a whole anchoring
experiment, whose fit pools its people.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from biaslab.arrays import Floats, Ints
from biaslab.inference.grid import Axis

WHOLE = "all"
"""The condition of an experiment that has only one."""


@dataclass(frozen=True)
class Estimate:
    """One parameter under the true model, with a row per simulation. The axis ascends."""

    condition: str
    parameter: str
    axis: Axis
    marginal: Floats
    truth: Ints


@dataclass(frozen=True)
class Fitted:
    log_evidence: Floats
    """(simulations, models)."""
    estimates: list[Estimate]
    likelihood_ranks: dict[str, Floats]
    """By condition."""
    responses: Floats
    """How many answers, or choices among several actions, each simulation holds."""


class Simulator(Protocol):
    models: list[str]

    def layout(self) -> pd.DataFrame:
        """A row per task or condition, which says what is simulated."""

    def batch_size(self, sizes: Sequence[int] = ()) -> int:
        """How many simulations, or groups of these sizes, to do at once."""

    def work(self, count: int, sizes: Sequence[int] = ()) -> float:
        """The evaluations for this many simulations, or groups, of one true model."""

    def run(self, model: str, count: int, rng: np.random.Generator) -> Fitted:
        """Simulate from the model's prior, and fit every model."""

    def decide(
        self, model: str, count: int, sizes: Sequence[int], rng: np.random.Generator
    ) -> pd.DataFrame:
        """As `decision_rows`, for `count` groups. A smaller group is the start of a larger."""
