"""What the planner needs of a task."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from biaslab.arrays import Floats
from biaslab.errors import InputError, suggest
from biaslab.planning.checks import weights, whole_number
from biaslab.planning.graph import BeliefGraph


@dataclass(frozen=True, eq=False)
class Problem(ABC):
    """A decision problem in which agents plan.

    Attributes:
        horizon: The most actions in an episode.
        actions: Every action, though a state may offer only some.
        features: What an agent may value.
        worlds: The hidden ways the task may be.
        belief: The chance of each world, for an agent with no belief of its own.
        outcomes: What may follow an action: the states, or a Bernoulli bandit's rewards.
    """

    horizon: int
    actions: tuple[str, ...]
    features: tuple[str, ...]
    worlds: tuple[str, ...]
    belief: Mapping[str, float] = field(repr=False)
    outcomes: tuple[str, ...] = field(repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "horizon", whole_number("horizon", self.horizon, least=1))

    def with_horizon(self, horizon: int) -> Self:
        """The same task, with another number of actions."""
        return replace(self, horizon=horizon)

    @abstractmethod
    def _graph(self, merge_symmetric: bool) -> BeliefGraph: ...


def check_problem(task: object) -> None:
    """For the public functions, whose callers may pass anything."""
    if not isinstance(task, Problem):
        raise InputError("task: this is not a task to plan in. Use `read_task` or a built-in one.")


def belief_graph(task: Problem, *, merge_symmetric: bool = True) -> BeliefGraph:
    """A fresh graph of the task. Merging lets interchangeable actions trade slots."""
    return task._graph(merge_symmetric)


def world_chances(worlds: tuple[str, ...], belief: Mapping[str, float], name: str) -> Floats:
    """A weight per named world, as probabilities in the order of `worlds`."""
    if not worlds:
        if belief:
            raise InputError(
                f"{name} weighs worlds, but this task has none. Set the bandit's prior instead."
            )
        return np.empty(0)
    checked = weights(name, belief)
    for world in checked:
        if world not in worlds:
            raise InputError(
                f"{name} names {world!r}, which is not a world of the task. "
                + suggest(world, worlds)
            )
    values: Floats = np.array([checked.get(world, 0.0) for world in worlds])
    return values / float(values.sum())
