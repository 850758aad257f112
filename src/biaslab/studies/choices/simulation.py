"""Episodes acted out by given hypotheses of any model, habits included."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from biaslab.arrays import Floats, Ints
from biaslab.errors import InputError
from biaslab.models.settings import REWARD_RULES
from biaslab.planning import simulate as environment
from biaslab.planning.size import DEFAULT_SIZE_LIMIT
from biaslab.planning.task import Task
from biaslab.studies.choices.habits import with_habits
from biaslab.studies.choices.hypotheses import Hypotheses
from biaslab.studies.choices.planning_cost import CostlyPolicy
from biaslab.studies.choices.rivals import Moment, learn, memoryless_policy, softmax_policy
from biaslab.tasks.bernoulli_bandit import BernoulliBandit
from biaslab.tasks.procrastination import Procrastination


class Actors:
    """The policy for `agents.simulate.simulate`, in which episode i follows `chosen[i]`."""

    def __init__(
        self, hypotheses: Hypotheses, task: Task, chosen: Ints, size_limit: int = DEFAULT_SIZE_LIMIT
    ) -> None:
        self._rule, self._actions = hypotheses.model.rule, task.actions
        if self._rule in REWARD_RULES and not isinstance(task, BernoulliBandit):
            raise InputError(
                f"the rule {self._rule!r} needs rewards, and only `bernoulli_bandit` simulates "
                "them. Use that task, or leave this model out."
            )
        self._parameters = hypotheses.columns(chosen)
        self._values = np.zeros((len(chosen), len(task.actions), 1))
        self._planned: environment.Policy
        if hypotheses.pays_to_plan:
            self._planned = CostlyPolicy(hypotheses, task, chosen, size_limit)
        elif self._rule == "planner":
            run = hypotheses.habits_per_policy
            distinct, agent = np.unique(chosen // run * run, return_inverse=True)
            agents = hypotheses.agents(task, distinct)
            self._planned = environment.PlannedPolicy(task, agents, agent, size_limit=size_limit)

    def __call__(self, now: environment.Moment) -> Floats:
        parameters = {
            name: all_[now.episodes, None, None] for name, all_ in self._parameters.items()
        }
        moment = Moment(now.available, now.previous_action, now.previous_outcome.astype(float))
        if self._rule == "planner":
            own = self._planned(now)[..., None]
        elif self._rule == "delta_rule":
            values = learn(self._values[now.episodes] if now.step else None, moment, parameters)
            self._values[now.episodes] = values
            own = softmax_policy(values, moment, parameters)
        else:
            own = memoryless_policy(self._rule, moment, parameters, self._actions)
        log_previous = np.where(moment.took, own, -np.inf).max(axis=1, keepdims=True)
        options = now.available.sum(axis=1).astype(float)[:, None, None]
        habits = parameters["repeat"], parameters["lapse"]
        log_p = with_habits(own, log_previous, moment.took, options, *habits)
        return np.where(now.available, log_p[..., 0], -np.inf)


def simulate_choices(
    hypotheses: Hypotheses,
    task: Task,
    chosen: Ints,
    rng: np.random.Generator,
    worlds: str | Sequence[str] | Sequence[float] | None = None,
    horizons: Ints | None = None,
    size_limit: int = DEFAULT_SIZE_LIMIT,
) -> pd.DataFrame:
    """One episode per chosen hypothesis, as a choices table whose `episode` counts from 0."""
    actors = Actors(hypotheses, task, chosen, size_limit)
    episodes = environment.simulate(task, actors, len(chosen), rng, worlds, horizons)
    actions = np.array(task.actions, dtype=object)[episodes.action]
    table = pd.DataFrame({"episode": episodes.episode, "step": episodes.step, "action": actions})
    if isinstance(task, BernoulliBandit):
        table["reward"] = episodes.outcome
    else:
        table["next_state"] = np.array(task.outcomes, dtype=object)[episodes.outcome]
    if isinstance(task, Procrastination):
        return table.assign(deadline=task.deadline)
    return table.assign(horizon=task.horizon if horizons is None else horizons[episodes.episode])
