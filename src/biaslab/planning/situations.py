"""The distinct moments of choice in many episodes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from biaslab.arrays import Ints
from biaslab.planning.graph import BeliefGraph
from biaslab.planning.ragged import starts_of


@dataclass(frozen=True)
class Situations:
    """Each is the evidence so far, as a node, and the number of actions left.

    Their options are numbered situation by situation, in the order of their slots.
    """

    graph: BeliefGraph
    nodes: Ints
    steps_left: Ints

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def menu_sizes(self) -> Ints:
        return self.graph.menu_sizes(self.nodes)

    @property
    def option_count(self) -> int:
        return int(self.menu_sizes.sum())

    def options(self, situation: Ints, slots: Ints) -> Ints:
        """The option in each row of slots at that row's situation; -1 stays -1."""
        return np.where(slots < 0, -1, starts_of(self.menu_sizes)[situation, None] + slots)


def distinct_situations(
    graph: BeliefGraph, nodes: Ints, steps_left: Ints
) -> tuple[Situations, Ints]:
    """The situations, sorted by node and then steps left, and the number of each one given."""
    span = steps_left.max(initial=0) + 1
    keys, situation = np.unique(nodes * span + steps_left, return_inverse=True)
    return Situations(graph, keys // span, keys % span), situation
