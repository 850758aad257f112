"""One agent at one moment of an episode."""

from collections.abc import Iterable

import numpy as np

from biaslab.arrays import Ints
from biaslab.errors import InputError
from biaslab.planning.agent import Agent, check_agent
from biaslab.planning.batch import AgentBatch, batch_of
from biaslab.planning.graph import RULED_OUT
from biaslab.planning.planner import Planner
from biaslab.planning.problem import Problem, belief_graph, check_problem
from biaslab.planning.situations import Situations
from biaslab.planning.size import DEFAULT_SIZE_LIMIT
from biaslab.planning.walk import StepError, Walker, check_horizons

History = Iterable[str | tuple[str, str | float]]


def action_probabilities(
    task: Problem, agent: Agent, history: History = (), *, size_limit: int = DEFAULT_SIZE_LIMIT
) -> dict[str, float]:
    """The exact chance of each action that is open to the agent after this history.

    Args:
        task: The task, which the history follows from its start.
        agent: The agent.
        history: Pairs of an action and the next state, or the reward in a Bernoulli bandit.
            An action alone will do where its outcome is certain.
        size_limit: The most outcomes that the plan may imagine.

    Raises:
        InputError: If the task or the agent's belief rules the history out, if the episode is
            over, or if the plan is too big.
    """
    check_problem(task)
    check_agent(agent)
    batch = batch_of(task, [agent])
    now, slots = situation_after(task, batch, history)
    chances = np.exp(Planner(now, size_limit=size_limit).log_probabilities(batch)[:, 0])
    return {
        action: float(chances[slot])
        for action, slot in zip(task.actions, slots, strict=True)
        if slot >= 0
    }


def situation_after(
    task: Problem, agent: AgentBatch, history: History, *, merge_symmetric: bool = True
) -> tuple[Situations, Ints]:
    """The one situation that a history leads to, and the slot of each action there."""
    steps = [_step(number, item) for number, item in enumerate(history)]
    graph = belief_graph(task, merge_symmetric=merge_symmetric)
    position, belief = graph.start(1), agent.beliefs[agent.belief[0]]
    try:
        walker = Walker(task, graph, [step[0] for step in steps], [step[1] for step in steps])
        check_horizons(np.arange(len(steps)), np.full(len(steps), task.horizon))
        for step in range(len(steps)):
            row = np.array([step])
            walker.locate(position, row)
            position = walker.advance(position, row, needed=True)
            if graph.believing(graph.locate(position)[0], belief)[0] == RULED_OUT:
                raise StepError(
                    step,
                    "the agent's belief rules this outcome out, so its choice is undefined. "
                    "Give some weight to a world in which it can happen.",
                )
    except StepError as error:
        raise InputError(f"history[{error.position}]: {error.problem}") from None
    nodes, slots = graph.locate(position)
    if len(steps) == task.horizon or (slots < 0).all():
        raise InputError("The episode is over after this history. Leave out its last step.")
    return Situations(graph, nodes, np.array([task.horizon - len(steps)])), slots[0]


def _step(number: int, item: object) -> tuple[str, str]:
    match item:
        case str():
            return item, ""
        case (action, bool() | float() | np.bool_() as reward) if reward in (0, 1):
            return str(action), str(int(reward))
        case (action, outcome):
            return str(action), "" if outcome is None else str(outcome)
    raise InputError(f"history[{number}] is {item!r}. Give an action, or (action, outcome).")
