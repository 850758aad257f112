"""Delay choices: a smaller amount sooner, or a larger one later."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field

from biaslab.tasks.common.base import Events, Played, Task, TaskOf, Values
from biaslab.tasks.common.settings import TaskSettings

if TYPE_CHECKING:
    import pandas as pd

DAYS_IN = {
    **{"seconds": 1 / 86_400, "minutes": 1 / 1440, "hours": 1 / 24},
    **{"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25},
}


class Intertemporal(Task):
    actions = ("sooner", "later")
    columns = ("sooner_amount", "sooner_delay", "later_amount", "later_delay")
    unit = "days"
    _replays = True

    def show(self, trial: Values, world: Values, rng: Any) -> Values:
        """With no questions to repeat, it makes one up: 20 to 100, for 3 to 365 days of waiting."""
        if "later_amount" in trial:
            return {}
        later, wait = rng.integers(20, 101), np.rint(np.exp(rng.uniform(np.log(3), np.log(365))))
        first = rng.choice([0, 0, 14, 60])
        return {
            "sooner_amount": np.rint(later * rng.uniform(0.1, 0.97)),
            "sooner_delay": first / DAYS_IN[self.unit],
            "later_amount": later.astype(float),
            "later_delay": (first + wait) / DAYS_IN[self.unit],
        }

    def _rows(self, choices: "pd.DataFrame", task_of: TaskOf) -> "pd.DataFrame":
        """Each question is an episode, since nothing carries over to the next."""
        from biaslab.tables.questions import checked_questions

        rows = super()._rows(choices, task_of).drop(columns="horizon", errors="ignore")
        number = rows.groupby("participant", sort=False).cumcount() + 1
        return checked_questions(rows, (rows["action"] != "").to_numpy()).assign(
            episode=number.astype(str), episode_index=np.arange(len(rows)), step=0
        )

    def _patterns(self, played: Played) -> Iterator[Events]:
        trial = played.trial()
        sooner, later = (np.abs(trial[f"{option}_amount"]) for option in self.actions)
        wait, losses = trial["later_delay"] - trial["sooner_delay"], is_loss(trial)
        # Rounding keeps questions that are equal on paper together.
        rate = ((later / np.where(sooner > 0, sooner, np.nan) - 1) / wait).astype(np.float32)
        levels = {
            "delay": (trial["later_delay"], f"Later delay ({self.unit})"),
            "tie_rate": (rate.astype(float), f"Discount rate at a tie (per {self.unit[:-1]})"),
            "sooner_delay": (trial["sooner_delay"], f"Sooner delay ({self.unit})"),
        }
        chose = trial["action"] == "later"
        for name, (level, by) in levels.items():
            for kind, words, rows in (("later", "", ~losses), ("later_loss", " loss", losses)):
                if rows.any() and level.any():
                    label = f"Share choosing the later{words or ' amount'}"
                    events = Events(f"{kind}_by_{name}", played.episode, level, chose, label, by)
                    yield events.where(rows & ~np.isnan(level))


def is_loss(trial: Values) -> Any:
    return trial["sooner_amount"] + trial["later_amount"] < 0


class IntertemporalSettings(TaskSettings):
    """Each trial offered one amount sooner or another amount later."""

    optional_columns = ("sooner_delay",)
    default_rule = "discounting"
    standard_models = {
        rule: {"rule": rule}
        for rule in ("exponential", "hyperbolic", "hyperboloid", "quasi_hyperbolic", "itch")
    }

    name: Literal["intertemporal"] = Field(description="The built-in task.")
    delay_unit: Literal["seconds", "minutes", "hours", "days", "weeks", "months", "years"] = Field(
        default="days", description="The unit of the delays, and so of rates and half-lives."
    )

    def build(self) -> Task:
        task = Intertemporal()
        task.unit = self.delay_unit
        return task

    @property
    def has_length(self) -> bool:
        return True
