"""For rules that give one action a set chance, and the others equal ones."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from biaslab.tasks.common.base import Values


def favouring(is_favourite: Mapping[str, Any], chance: Any, trial: Values) -> Values:
    """Where the favourite is not on offer, or is all that is, the choice is uniform."""
    offered = trial["offered"]
    others = sum(offered.values()) - 1
    applies = (others > 0) & (sum(offered[action] & is_favourite[action] for action in offered) > 0)
    rest = (1 - chance) / np.maximum(others, 1)
    return {
        action: np.log(np.where(applies, np.where(is_favourite[action], chance, rest), 1.0))
        for action in offered
    }
