import numpy as np

from biaslab.models.base import Model
from biaslab.models.favouring import favouring
from biaslab.tasks.common.base import Values


class WinStayLoseShift(Model):
    """Tends to keep its action after a reward above 0, and to change it after any other."""

    _title = "win-stay-lose-shift"

    columns = ["reward"]
    priors = {"win_stay": 1, "lose_shift": 1}
    limits = {"win_stay": (0, 1), "lose_shift": (0, 1)}
    labels = {"win_stay": "P(stay after a win)", "lose_shift": "P(shift after a loss)"}

    def preferences(self, p: Values, trial: Values, memory: Values) -> Values:
        stay = np.where(trial["previous_reward"] > 0, p["win_stay"], 1 - p["lose_shift"])
        return favouring({a: trial["previous_action"] == a for a in self.actions}, stay, trial)
