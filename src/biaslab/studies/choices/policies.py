"""A rule's own probabilities for observed choices, before habits.

An option is an action in a situation. Rows in the same situation share their options, so the
work grows with the situations that people met and not with the number of people.
"""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from biaslab.arrays import Floats, Ints
from biaslab.models.settings import REWARD_RULES
from biaslab.planning.planner import Planner
from biaslab.studies.choices.hypotheses import BOUNDS, Hypotheses
from biaslab.studies.choices.planning_cost import stages_by_horizon
from biaslab.studies.choices.rivals import Moment, learn, memoryless_policy, softmax_policy
from biaslab.studies.choices.trials import Trials


class Policy(Protocol):
    chosen: Ints
    """Per row, the option taken."""
    repeated: Ints
    """Per row, the option that repeats the previous action, or -1."""
    size: int
    """About how many options the whole study has, whichever rows this policy covers."""
    together: int
    """Runs of this many policies are cheaper to work out at once."""

    def log_probabilities(self, chosen: Ints) -> Floats:
        """(options, chosen hypotheses)."""

    def work(self, chosen: Ints) -> int:
        """The imagined outcomes that these hypotheses plan through, in all."""


def policy_of(hypotheses: Hypotheses, trials: Trials, rows: slice, size_limit: int) -> Policy:
    if hypotheses.model.rule == "planner":
        return PlannerPolicy(hypotheses, trials, rows, size_limit)
    return RivalPolicy(hypotheses, trials, rows)


class PlannerPolicy:
    """Plans for the whole study, so that no row's rounding depends on how people are split."""

    def __init__(
        self, hypotheses: Hypotheses, trials: Trials, rows: slice, size_limit: int
    ) -> None:
        self._hypotheses, self._size_limit = hypotheses, size_limit
        self._stages = list(stages_by_horizon(trials) if hypotheses.pays_to_plan else trials.stages)
        self._planners = []
        chosen, repeated = np.empty((2, len(trials)), dtype=np.int64)
        has_repeat = hypotheses.parameters["repeat"].values.any()
        self.size = 0
        for stage in self._stages:
            previous = trials.previous[stage.rows]
            again = stage.walk.menu[np.arange(len(previous)), previous]
            again = np.where((previous >= 0) & has_repeat, again, -1)
            needed = np.union1d(stage.walk.chosen, again[again >= 0])
            chosen[stage.rows] = self.size + np.searchsorted(needed, stage.walk.chosen)
            repeated[stage.rows] = np.where(
                again >= 0, self.size + np.searchsorted(needed, again), -1
            )
            self._planners.append(Planner(stage.walk.situations, needed, size_limit))
            self.size += len(needed)
        self.chosen, self.repeated = chosen[rows], repeated[rows]
        axes = hypotheses.grid.axes
        self.together = int(np.prod([len(axes[name]) for name in BOUNDS if name in axes]))

    def log_probabilities(self, chosen: Ints) -> Floats:
        parts = [
            planner.log_probabilities(self._hypotheses.agents(stage.task, chosen, self._size_limit))
            for planner, stage in zip(self._planners, self._stages, strict=True)
        ]
        return np.concatenate(parts) if len(parts) > 1 else parts[0]

    def work(self, chosen: Ints) -> int:
        return sum(
            planner.work(self._hypotheses.as_written(stage.task, chosen))
            # An agent with a planning cost tries every bound first.
            * (stage.task.horizon if self._hypotheses.pays_to_plan else 1)
            for planner, stage in zip(self._planners, self._stages, strict=True)
        )


class RivalPolicy:
    together = 1

    def __init__(self, hypotheses: Hypotheses, trials: Trials, rows: slice) -> None:
        self._hypotheses, self._actions = hypotheses, trials.tasks.usual.actions
        rule = hypotheses.model.rule
        reward = _previous_rewards(trials, rule) if rule in REWARD_RULES else np.zeros(len(trials))
        seen = Moment(trials.menu[rows], trials.previous[rows], reward[rows])
        kind = _distinct_moments(seen)
        step = trials.step[rows] if rule == "delta_rule" else np.zeros_like(kind)
        history = np.empty_like(kind)
        self._layers: list[tuple[Ints, Moment]] = []
        start = earlier_start = 0
        for depth, at in enumerate(_by_step(step)):
            parent = history[at - 1] - earlier_start if depth else np.zeros_like(at)
            keys = parent * len(kind) + kind[at]
            _, first, position = np.unique(keys, return_index=True, return_inverse=True)
            history[at] = start + position
            one = at[first]
            moment = Moment(seen.menu[one], seen.previous[one], seen.reward[one])
            self._layers.append((parent[first], moment))
            earlier_start, start = start, start + len(first)
        width = len(self._actions)
        can_repeat = (seen.took[..., 0] & seen.menu).any(axis=1)
        self.chosen = history * width + trials.action[rows]
        self.repeated = np.where(can_repeat, history * width + seen.previous, -1)
        self.size = len(trials) * width

    def log_probabilities(self, chosen: Ints) -> Floats:
        rule, parameters = self._hypotheses.model.rule, self._hypotheses.columns(chosen)
        if rule != "delta_rule":
            moment = self._layers[0][1]
            return memoryless_policy(rule, moment, parameters, self._actions).reshape(
                -1, len(chosen)
            )
        layers, values = [], None
        for parent, moment in self._layers:
            values = learn(None if values is None else values[parent], moment, parameters)
            layers.append(softmax_policy(values, moment, parameters))
        return np.concatenate(layers).reshape(-1, len(chosen))

    def work(self, chosen: Ints) -> int:
        return 0


def _previous_rewards(trials: Trials, rule: str) -> Floats:
    known = trials.table["reward"] if "reward" in trials.table else np.full(len(trials), np.nan)
    previous = np.where(trials.step > 0, np.roll(np.asarray(known, dtype=float), 1), 0.0)
    if (missing := np.isnan(previous)).any():
        problem = f"the rule {rule!r} needs what this action paid. Give it in the column `reward`."
        raise trials.fault(int(missing.argmax()) - 1, problem)
    return previous


def _distinct_moments(seen: Moment) -> Ints:
    """The same number for rows that a rival cannot tell apart, memory aside."""
    kind = np.unique(seen.reward, return_inverse=True)[1]
    for column in (seen.previous + 1, *np.packbits(seen.menu, axis=1).T.astype(np.int64)):
        kind = np.unique(kind * (column.max() + 1) + column, return_inverse=True)[1]
    return kind.astype(np.int64)


def _by_step(step: Ints) -> Iterator[Ints]:
    order = np.argsort(step, kind="stable")
    yield from np.split(order, np.cumsum(np.bincount(step))[:-1])
