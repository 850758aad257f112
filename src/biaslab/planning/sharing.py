"""Sort a batch of agents into teams that can share a plan."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from biaslab.arrays import Floats, Ints
from biaslab.planning.batch import AgentBatch
from biaslab.planning.ragged import groups
from biaslab.planning.unroll import Outlook

Bounds = tuple[int, int]  # on the steps looked ahead after this one, and on the outcomes seen

_CHEAPER_THAN_COMPILING = 500  # agents solved


class Team(NamedTuple):
    """Each agent in `solved` is solved under all the bounds, which serves several members."""

    belief: Floats
    outlook: Outlook
    bounds: list[Bounds]
    solved: AgentBatch
    members: Ints  # positions in the batch, in order of their solutions
    solution: Ints  # each member's position in `solved`
    bounds_index: Ints  # each member's position in `bounds`


def teams(agents: AgentBatch, horizon: int, learns: bool) -> Iterator[Team]:
    """Teams for situations with at most `horizon` actions left."""
    last = horizon - 1
    reward_bound = np.minimum(agents.reward_bound, last).astype(np.int64)
    fades, present_biased = (agents.discount != 0) | (agents.delta != 1), agents.beta != 1
    bounded = reward_bound < last
    # Sophistication shows only where a later self would rank its options differently.
    foresees = (agents.sophisticated != 0) & (fades | present_biased | bounded)
    foresight = np.where(foresees, reward_bound, -1)
    last_distinct_delay = np.where(fades | (foresees & bounded), horizon, present_biased)
    # A sophisticated agent imagines its later selves as they are: they look to the end of the
    # episode, through one another, and they always learn.
    reach = np.where(foresees & (reward_bound > 0), last, reward_bound)
    limited = (agents.sophisticated == 0) & learns
    sight = np.minimum(np.where(limited, agents.update_bound, np.inf), reach).astype(np.int64)
    bounds = reach * horizon + sight

    for members in groups(agents.belief, foresight, last_distinct_delay):
        first = members[0]
        bound = int(foresight[first]) if foresees[first] else None
        outlook = Outlook(int(last_distinct_delay[first]), bound)
        for part, solution in _passes(agents, members, bounds[members]):
            codes, index = np.unique(bounds[part], return_inverse=True)
            firsts = np.flatnonzero(np.diff(solution, prepend=-1))
            yield Team(
                agents.beliefs[agents.belief[first]],
                outlook,
                [divmod(code, horizon) for code in codes.tolist()],
                agents.take(part[firsts]),
                part,
                solution,
                index,
            )


def _passes(agents: AgentBatch, members: Ints, bounds: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Members to solve together, and their solutions, which rise from 0.

    One pass serves all bounds if the agents form a grid; scattered ones get a pass per bounds.
    """
    if np.ptp(bounds) == 0 and not _may_repeat(agents, members):
        yield members, np.arange(len(members))
        return
    columns = (agents.alpha, agents.discount, agents.beta, agents.delta, *agents.utility)
    if (agents.expected_beta != agents.beta).any():
        columns += (agents.expected_beta,)
    tastes = np.array([column[members] for column in columns])
    order = np.lexsort(tastes)
    solution = np.append(0, np.cumsum(np.diff(tastes[:, order]).any(axis=0)))
    count, by_bounds = solution[-1] + 1, groups(bounds)
    if count <= _CHEAPER_THAN_COMPILING or count * len(by_bounds) <= 2 * len(members):
        yield members[order], solution
    else:
        for part in by_bounds:
            yield members[part], np.arange(len(part))


def _may_repeat(agents: AgentBatch, members: Ints) -> bool:
    """Whether the members differ in a parameter that makes no difference to them."""
    idle = (agents.reward_bound, agents.update_bound, agents.sophisticated)
    return any((column[members] != column[members[0]]).any() for column in idle)
