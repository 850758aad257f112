"""Default priors in the units of the rewards."""

from typing import TYPE_CHECKING, Any

import numpy as np

from biaslab.arrays import Floats

if TYPE_CHECKING:
    from biaslab.tasks.common.observed import Trials


def known_rewards(trials: "Trials") -> Floats:
    rewards = np.asarray(trials.column("reward") if trials.has("reward") else [], dtype=np.float64)
    return rewards[~np.isnan(rewards)]


def alpha_for_rewards(trials: "Trials") -> dict[str, Any]:
    """As precise per SD of the rewards as the default is for a fair coin's 0 and 1."""
    rewards = known_rewards(trials)
    if np.isin(rewards, (0, 1)).all() or not np.ptp(rewards):
        return {}
    return {"alpha": {"log_normal": [float(f"{1.5 / rewards.std():.3g}"), 1.5]}}
