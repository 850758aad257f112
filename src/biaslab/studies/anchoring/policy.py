"""What a resource-rational person answers at each cost ratio: a step function for each chain."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from biaslab.arrays import Floats, Ints
from biaslab.chains.stopping import stopping_thresholds
from biaslab.studies.anchoring.experiment import Experiment
from biaslab.studies.anchoring.scales import floats
from biaslab.studies.anchoring.traces import by_chain

SMALLEST_GAIN = 1e-9
"""An iteration that cuts the error by less than this share of it counts as useless."""


@dataclass(frozen=True)
class Policy:
    """Arrays of (..., chain, step). Step k holds from `thresholds[k]` up to `thresholds[k − 1]`."""

    thresholds: Floats
    predicted: Floats
    """In belief SDs."""

    def of(self, chains: Ints) -> "Policy":
        return Policy(self.thresholds[..., chains, :], self.predicted[..., chains, :])

    def step_at(self, cost_ratios: Floats | float) -> Ints:
        """The step of each chain, at one cost ratio or at one each."""
        return np.asarray((self.thresholds > np.asarray(cost_ratios)[..., None]).sum(axis=-1))

    def predict(self, cost_ratios: Floats | float) -> Floats:
        steps = self.step_at(cost_ratios)[..., None]
        return np.take_along_axis(self.predicted, steps, axis=-1)[..., 0]


def stopping_table(traces: pd.DataFrame) -> pd.DataFrame:
    """As `optimal_iterations.csv`: the best iterations from `cost_low` up to `cost_high`."""
    errors = np.split(floats(traces["error"]), np.flatnonzero(traces["iteration"] == 0)[1:])
    lows = [stopping_thresholds(error, floor=SMALLEST_GAIN * error[-1]) for error in errors]
    low = np.concatenate(lows)
    high = np.where(traces["iteration"] == 0, np.inf, np.roll(low, 1))
    table = traces.assign(cost_low=low, cost_high=high)[low < high].reset_index(drop=True)
    table = table.rename(columns={"iteration": "iterations"})
    keys = ["proposal_sd", "chain", "item", "anchor", "cost_low", "cost_high", "iterations"]
    return table[[*keys, "bias", "predicted", "at_anchor"]]


def by_proposal(table: pd.DataFrame) -> list[pd.DataFrame]:
    """The rows of each proposal SD, smallest first, as in `AnchoringModel.proposals`."""
    return [part for _, part in table.groupby("proposal_sd")]


def policies_of(experiment: Experiment, stopping: pd.DataFrame) -> list[Policy]:
    """For each proposal SD, the policy of each cell."""
    policies = []
    for steps in by_proposal(stopping):
        chain = steps["chain"].to_numpy()
        predicted = experiment.in_belief_sds(floats(steps["predicted"]), chain)
        policy = Policy(by_chain(chain, floats(steps["cost_low"])), by_chain(chain, predicted))
        policies.append(policy.of(experiment.cells["chain"].to_numpy()))
    return policies
