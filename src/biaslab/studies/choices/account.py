"""Counts of what a choices table held, so that the summary can account for every row."""

import pandas as pd

from biaslab.studies.choices.trials import Trials, late_days_of


def account_table(trials: Trials) -> pd.DataFrame:
    counts = {
        "participants": len(trials.people),
        "conditions": trials.table["condition"].nunique(),
        "episodes": trials.count[trials.step == 0].sum(),
        "actions": trials.count.sum(),
        "choices": trials.count[trials.menu.sum(axis=1) > 1].sum(),
        "filtered_rows": trials.table.attrs.get("filtered", 0),
    }
    for key in ("deadline", "horizon"):
        if key in trials.table:
            counts |= {
                f"least_{key}": trials.table[key].min(),
                f"most_{key}": trials.table[key].max(),
            }
    if "day" in trials.table:
        counts |= _timings(trials.table[trials.step == 0], trials)
    return pd.DataFrame({"quantity": list(counts), "value": [int(n) for n in counts.values()]})


def _timings(submissions: pd.DataFrame, trials: Trials) -> dict[str, int]:
    day, deadline = submissions["day"], submissions["deadline"]
    last_day = deadline + late_days_of(submissions, trials.tasks) + 1
    timings = {
        "before_start": day < 0,
        "on_time": day.between(0, deadline),
        "late": (day > deadline) & (day < last_day),
        "unrewarded": day == last_day,
        "after_last_day": day > last_day,
        "never": day.isna(),
    }
    return {name: int(submissions["count"][rows].sum()) for name, rows in timings.items()}
