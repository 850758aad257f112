import numpy as np

from biaslab.models.base import Model
from biaslab.tasks.common.base import Values


class DeltaRule(Model):
    """Moves the chosen action's value towards its reward at a fixed rate, and chooses by a
    softmax of the values.
    """

    _title = "delta-rule learner"

    columns = ["reward"]
    priors = {
        "alpha": {"log_normal": [3, 1.5]},
        "learning_rate": {"logit_normal": [0.3, 1.5]},
        "initial_value": 0.5,
    }
    limits = {"alpha": (0, np.inf), "learning_rate": (0, 1)}
    labels = {
        "alpha": "Precision α (per unit of utility)",
        "learning_rate": "Learning rate",
        "initial_value": "Initial value (reward)",
    }

    def start(self, p: Values) -> Values:
        return dict.fromkeys(self.actions, p["initial_value"])

    def preferences(self, p: Values, trial: Values, memory: Values) -> Values:
        return {action: p["alpha"] * memory[action] for action in self.actions}

    def update(self, p: Values, trial: Values, memory: Values) -> Values:
        return {
            action: value
            + (trial["action"] == action) * p["learning_rate"] * (trial["reward"] - value)
            for action, value in memory.items()
        }
