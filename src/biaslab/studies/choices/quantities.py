"""What a series follows: free parameters, the mass on biased agents, and predictions."""

from functools import lru_cache

import numpy as np
import pandas as pd

from biaslab.arrays import Floats
from biaslab.models.hypotheses import Hypotheses, Points
from biaslab.studies.choices.scoring import Scorer
from biaslab.studies.choices.settings import Limits
from biaslab.tasks.common.base import Task
from biaslab.tasks.common.observed import Tasks, Trials, follow


class Quantities:
    def __init__(self, hypotheses: Hypotheses, trials: Trials, limits: Limits) -> None:
        self._hypotheses, self._trials = hypotheses, trials
        # A probe holds only actions, so it cannot ask a model that reads more.
        can_probe = trials.tasks.has_length and not hypotheses.model.model.columns
        can_probe &= bool(trials.tasks.usual._probes())  # a user's task may not be hashable
        self._probes = {
            name: Scorer(hypotheses, probe, limits, slice(-1, None))
            for name, probe in (_probes(trials.tasks.usual) if can_probe else {}).items()
        }

    def at(self, points: Points) -> dict[str, Floats]:
        """Each quantity's value at these points, always finite."""
        values = {}
        for name in self._hypotheses.free:
            column = points.column(name)
            values[name] = np.where(finite := np.isfinite(column), column, 0.0)
            if not finite.all():
                values[f"p_{name}_finite"] = finite.astype(float)
                values[f"{name} is infinite"] = (~finite).astype(float)
        if points.model.model.biases:
            values["p_biased"] = points.is_biased(self._trials).astype(float)
        for name, probe in self._probes.items():
            values[name] = np.exp(np.concatenate([logs[0] for _, logs in probe.chunks(points)]))
        return values

    def reported(self, means: dict[str, Floats]) -> dict[str, Floats]:
        """Their means as results show them. Any mass on an infinite bound makes its mean so."""
        shown = dict(means)
        for name in self._hypotheses.free:
            if np.isinf(self._hypotheses.parameters[name].values).any():
                unbounded, finite = shown.pop(f"{name} is infinite"), means[f"p_{name}_finite"]
                shown[name] = np.where(unbounded > 0, np.inf, means[name])
                shown[f"{name}_if_finite"] = means[name] / np.where(finite > 0, finite, np.nan)
                shown[f"p_{name}_finite"] = np.minimum(finite, 1.0)
        for name in shown.keys() & {"p_biased", "sophisticated", *self._probes}:
            shown[name] = np.minimum(shown[name], 1.0)
        return shown


@lru_cache(maxsize=8)
def _probes(task: Task) -> dict[str, Trials]:
    labels = dict.fromkeys(("participant", "condition", "episode", "source"), "")
    return {
        name: follow(pd.DataFrame({**labels, "episode_index": 0, "line": 0, **row}), Tasks(task))
        for name, row in task._probes().items()
    }
