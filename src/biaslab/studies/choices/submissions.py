"""Assignments with a deadline and a day, as the waiting and the work that they imply."""

import numpy as np
import pandas as pd

from biaslab.arrays import Ints
from biaslab.errors import InputError

MOST_DAYS_IN_ALL = 20_000_000


def as_daily_choices(submissions: pd.DataFrame, late_days: Ints) -> pd.DataFrame:
    """A row per day of each assignment, up to the work or the end of the task.

    Work before the start counts as work on day 0. Work after the task's last day looks the same
    as none: the person waited on every day that the task has.
    """
    horizon = submissions["deadline"].to_numpy() + 2 + late_days
    day = submissions["day"].clip(lower=0).fillna(np.inf).to_numpy()
    lengths = np.minimum(day + 1, horizon).astype(np.int64)
    if lengths.sum() > MOST_DAYS_IN_ALL:
        raise InputError(
            f"{submissions['source'].iloc[0]}: the assignments span {lengths.sum():,} days in all, "
            f"and the limit is {MOST_DAYS_IN_ALL:,}. Check that `deadline` and `day` count from "
            "the start of each assignment, or give `start`."
        )
    assignment = np.repeat(np.arange(len(submissions)), lengths)
    step = np.arange(len(assignment)) - (np.cumsum(lengths) - lengths)[assignment]
    daily = submissions.iloc[assignment].reset_index(drop=True)
    return daily.assign(step=step, action=np.where(step == day[assignment], "work", "wait"))
