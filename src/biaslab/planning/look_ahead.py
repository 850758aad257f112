"""How far it pays to look ahead, when each step of look-ahead has a cost."""

from dataclasses import replace

import numpy as np

from biaslab.arrays import Floats, Ints
from biaslab.planning.batch import AgentBatch
from biaslab.planning.expected_utility import expected_utility
from biaslab.planning.problem import Problem
from biaslab.planning.ragged import groups
from biaslab.planning.size import DEFAULT_SIZE_LIMIT

_TIE = 1e-10
"""Net utilities closer than this share of the largest utility differ by rounding alone."""


def utility_by_bound(
    task: Problem, agents: AgentBatch, size_limit: int = DEFAULT_SIZE_LIMIT
) -> Floats:
    """(agents, horizon): what each agent really earns with the reward bound 0, 1, and so on.

    The last bound sees the whole episode. Worlds occur as the agent itself believes.
    """
    utilities = np.empty((len(agents), task.horizon))
    for members in groups(agents.belief):
        belief = agents.beliefs[agents.belief[members[0]]].tolist()
        bounds = np.tile(np.arange(task.horizon, dtype=np.float64), len(members))
        bounded = replace(agents.take(np.repeat(members, task.horizon)), reward_bound=bounds)
        truth = dict(zip(task.worlds, belief, strict=True))
        earned = expected_utility(task, bounded, truth, size_limit)
        utilities[members] = earned.reshape(-1, task.horizon)
    return utilities


def best_bounds(utilities: Floats, costs: Floats) -> Ints:
    """The least bound that maximises `utilities[..., bound] - cost·bound`, for each cost."""
    net = utilities - costs[:, None] * np.arange(utilities.shape[-1])
    slack = _TIE * np.abs(utilities).max(axis=-1, keepdims=True)
    return np.asarray((net >= net.max(axis=1, keepdims=True) - slack).argmax(axis=1), np.int64)


def with_best_bounds(
    task: Problem, agents: AgentBatch, costs: Floats, size_limit: int = DEFAULT_SIZE_LIMIT
) -> AgentBatch:
    """The agents, each with the reward bound that is worth its cost. Cost 0 changes nothing."""
    paying = np.flatnonzero(costs > 0)
    if not len(paying):
        return agents
    payers = agents.take(paying)
    traits = [payers.belief, payers.alpha, payers.discount, payers.beta, payers.delta]
    traits += [payers.sophisticated, payers.update_bound, payers.expected_beta, *payers.utility]
    _, first, kind = np.unique(traits, axis=1, return_index=True, return_inverse=True)
    utilities = utility_by_bound(task, payers.take(first), size_limit)
    bounds = agents.reward_bound.copy()
    bounds[paying] = best_bounds(utilities[kind.ravel()], costs[paying])
    return replace(agents, reward_bound=bounds)
