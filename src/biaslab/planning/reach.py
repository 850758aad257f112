"""Every node that can follow from one, step by step."""

from typing import NamedTuple

import numpy as np

from biaslab.arrays import Floats, Ints
from biaslab.planning.graph import BeliefGraph, Expansion, Next
from biaslab.planning.ragged import owners
from biaslab.planning.size import SizeBudget


class Layer(NamedTuple):
    """The nodes at one step, and the edges from their options to the next layer's nodes."""

    nodes: Ints
    ahead: Expansion
    source: Ints
    target: Ints
    chance: Floats


def reachable(
    graph: BeliefGraph,
    nodes: Ints,
    steps: int,
    size_limit: int,
    *,
    sight: float = np.inf,
    truth: Floats | None = None,
) -> list[Layer]:
    """The layers of the next `steps` choices, if only the first `sight` outcomes are seen."""
    budget = SizeBudget(size_limit, steps)
    layers: list[Layer] = []
    while len(nodes):
        budget.spend(graph.branches(nodes))
        learnt = Next.SEEN if len(layers) < sight else Next.BLIND
        ahead = graph.expand(nodes, learnt if len(layers) < steps - 1 else Next.NOTHING, truth)
        goes_on = (graph.menu_sizes(ahead.children) > 0) & (ahead.probabilities > 0)
        children, target = np.unique(ahead.children[goes_on], return_inverse=True)
        source = owners(ahead.edge_counts)[goes_on]
        layers.append(Layer(nodes, ahead, source, target, ahead.probabilities[goes_on]))
        nodes = children
    return layers


def nodes_and_steps(layers: list[Layer]) -> tuple[Ints, Ints]:
    """All the layers' nodes in order, and the step at which each is met."""
    counts = np.array([len(layer.nodes) for layer in layers])
    return np.concatenate([layer.nodes for layer in layers]), owners(counts)
