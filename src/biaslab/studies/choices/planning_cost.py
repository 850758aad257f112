"""Keeps episodes of different lengths apart, since a planning cost buys each its own bound."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from biaslab.arrays import Floats, Ints
from biaslab.planning.ragged import groups
from biaslab.planning.simulate import Moment, PlannedPolicy
from biaslab.planning.task import Task
from biaslab.planning.walk import Walk
from biaslab.studies.choices.hypotheses import Hypotheses
from biaslab.studies.choices.trials import Stage, Trials


def stages_by_horizon(trials: Trials) -> Iterator[Stage]:
    """The stages, split so that each task's horizon is that of all its rows."""
    for stage in trials.stages:
        walk = stage.walk
        horizons = walk.situations.steps_left[walk.situation] + trials.step[stage.rows]
        for at in groups(horizons):
            part = Walk(walk.situations, walk.situation[at], walk.action[at], walk.menu[at])
            yield Stage(_lasting(stage.task, int(horizons[at[0]])), stage.rows[at], part)


class CostlyPolicy:
    """A `PlannedPolicy` whose agents choose their bounds once they see their episodes' lengths."""

    def __init__(self, hypotheses: Hypotheses, task: Task, chosen: Ints, size_limit: int) -> None:
        self._hypotheses, self._task, self._size_limit = hypotheses, task, size_limit
        self._chosen = chosen

    def __call__(self, now: Moment) -> Floats:
        if now.step == 0:
            self._planned = self._start(now.steps_left)
        return self._planned(now)

    def _start(self, horizons: Ints) -> PlannedPolicy:
        hypotheses, limit = self._hypotheses, self._size_limit
        (chosen, lengths), agent = np.unique([self._chosen, horizons], axis=1, return_inverse=True)
        bounds = np.empty(len(chosen))
        for at in groups(lengths):
            task = _lasting(self._task, int(lengths[at[0]]))
            bounds[at] = hypotheses.agents(task, chosen[at], limit).reward_bound
        agents = replace(hypotheses.as_written(self._task, chosen), reward_bound=bounds)
        return PlannedPolicy(self._task, agents, agent.ravel(), limit)


def _lasting(task: Task, horizon: int) -> Task:
    return task if horizon == task.horizon else task.with_horizon(horizon)
