"""What each reward bound earns, and which is best at each cost."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from biaslab.errors import InputError
from biaslab.models.checks import find_task_fault
from biaslab.models.choices.planner import plannable
from biaslab.models.hypotheses import Hypotheses
from biaslab.models.planned import as_written
from biaslab.models.settings import ModelSettings
from biaslab.planning.look_ahead import best_bounds, utility_by_bound
from biaslab.tasks.common.base import Task


def look_ahead_table(task: Task, agent: ModelSettings, size_limit: int) -> pd.DataFrame:
    """`utility_lost` is against the agent with no bound, and negative where a bound helps."""
    if fault := find_task_fault(agent, task):
        raise InputError(f"agent.{fault[0]}: {fault[1]}")
    one = as_written(agent, plannable(task), Hypotheses(agent).columns())
    (earned,) = utility_by_bound(plannable(task), one, size_limit)
    bounds = np.arange(task.horizon)
    return pd.DataFrame(
        {"reward_bound": bounds, "expected_utility": earned, "utility_lost": earned[-1] - earned}
    )


def optimal_bounds(look_ahead: pd.DataFrame, planning_costs: Sequence[float]) -> pd.DataFrame:
    costs = np.unique(planning_costs)
    best = look_ahead.take(best_bounds(look_ahead["expected_utility"].to_numpy(), costs))
    best.insert(0, "planning_cost", costs)
    return best
