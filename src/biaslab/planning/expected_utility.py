"""What agents really earn, as opposed to what they imagine."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from biaslab.arrays import Floats
from biaslab.errors import InputError
from biaslab.planning.batch import AgentBatch
from biaslab.planning.planner import Planner
from biaslab.planning.problem import Problem, belief_graph, world_chances
from biaslab.planning.reach import Layer, nodes_and_steps, reachable
from biaslab.planning.situations import Situations
from biaslab.planning.size import DEFAULT_SIZE_LIMIT

_ITEMS_AT_ONCE = 2**23


def expected_utility(
    task: Problem,
    agents: AgentBatch,
    truth: Mapping[str, float] | None = None,
    size_limit: int = DEFAULT_SIZE_LIMIT,
) -> Floats:
    """Each agent's exact mean utility for an episode, undiscounted and by its own weights.

    Worlds occur as `truth` weighs them: by default, as the task's own belief or prior does.
    """
    graph = belief_graph(task)
    chances = world_chances(task.worlds, task.belief if truth is None else truth, "truth")
    start, _ = graph.locate(graph.start(1))
    layers = reachable(graph, start, task.horizon, size_limit, truth=chances)
    nodes, steps = nodes_and_steps(layers)
    situations = Situations(graph, nodes, task.horizon - steps)
    planner = Planner(situations, size_limit=size_limit)
    flows = [_flow(layer) for layer in layers]

    utilities = np.empty(len(agents))
    width = max(_ITEMS_AT_ONCE // situations.option_count, 1)
    for first in range(0, len(agents), width):
        some = agents.take(slice(first, first + width))
        logs = planner.log_probabilities(some)
        if np.isneginf(logs).any():
            raise InputError(
                "An agent's belief rules out something that can truly happen, and its choices "
                "are undefined from then on. Give every true world some weight in its belief."
            )
        features = _expected_features(layers, flows, np.exp(logs, out=logs))
        utilities[first : first + width] = (features * np.array(some.utility)).sum(axis=0)
    return utilities


def _flow(layer: Layer) -> csr_array:
    """From the chances of a layer's options to those of the next layer's nodes."""
    shape = (int(layer.target.max(initial=-1)) + 1, len(layer.ahead.actions))
    return csr_array((layer.chance, (layer.target, layer.source)), shape)


def _expected_features(layers: list[Layer], flows: list[csr_array], policy: Floats) -> Floats:
    totals = np.zeros((layers[0].ahead.features.shape[1], policy.shape[1]))
    present: Floats = np.ones((1, policy.shape[1]))
    for layer, flow in zip(layers, flows, strict=True):
        chosen, policy = np.split(policy, [len(layer.ahead.actions)])
        taken = np.repeat(present, layer.ahead.menu_sizes, axis=0) * chosen
        totals += layer.ahead.features.T @ taken
        present = flow @ taken
    return totals
