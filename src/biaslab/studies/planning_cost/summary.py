"""The facts that the summary of a `planning_cost` study states."""

import numpy as np
import pandas as pd

from biaslab.report.templates import write_summary
from biaslab.studies.choices.summary.priors import priors_in_words
from biaslab.studies.job import Job
from biaslab.studies.planning_cost.settings import PlanningCostStudy

_SHOWN_COSTS = 5


def write(job: Job) -> None:
    study, look_ahead = job.settings(PlanningCostStudy), job.read("look_ahead", ["task"])
    bounds = job.read("optimal_bounds", ["task"]).round({"utility_lost": 9})
    earned = look_ahead.groupby("task", sort=False)["expected_utility"]
    write_summary(
        job,
        "planning_cost",
        study=study,
        agent=priors_in_words(study.agent),
        earned=earned.agg(myopic="first", unbounded="last").reset_index(),
        bounds=_by_cost(bounds, "planning_cost"),
        chains=_by_cost(job.read("optimal_iterations").round({"bias": 9}), "cost_ratio"),
    )


def _by_cost(table: pd.DataFrame, cost: str) -> list[tuple[float, pd.DataFrame]]:
    """The rows of a few costs, from the least to the greatest."""
    values = np.unique(table[cost])
    shown = np.unique(values[np.linspace(0, len(values) - 1, _SHOWN_COSTS).round().astype(int)])
    return [(value, table[table[cost] == value]) for value in shown]
