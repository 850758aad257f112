"""What the rivals of the resource-rational model predict, at each value of their parameter."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from biaslab.arrays import Floats
from biaslab.chains.passage import first_within
from biaslab.studies.anchoring.experiment import Experiment
from biaslab.studies.anchoring.policy import by_proposal
from biaslab.studies.anchoring.scales import floats
from biaslab.studies.anchoring.traces import by_chain, by_step, kernel_for, summarise

CHAIN_MODELS = ("resource_rational", "fixed_iterations", "until_plausible")


@dataclass(frozen=True)
class Candidates:
    """The values of a parameter, and the (chain, value) predictions in belief SDs."""

    values: Floats
    predicted: Floats


def rival_candidates(experiment: Experiment, traces: pd.DataFrame) -> dict[str, list[Candidates]]:
    """Each rival's candidates; for a rival that runs the chain, one set per proposal SD."""
    return {
        "fixed_iterations": [_fixed_iterations(experiment, part) for part in by_proposal(traces)],
        "until_plausible": [_until_plausible(experiment, sd) for sd in experiment.model.proposals],
        "linear_pull": [_linear_pull(experiment, np.arange(1001) / 1000)],
        "no_anchoring": [_linear_pull(experiment, np.zeros(1))],
    }


def _fixed_iterations(experiment: Experiment, traces: pd.DataFrame) -> Candidates:
    chain = traces["chain"].to_numpy()
    predicted = by_chain(chain, experiment.in_belief_sds(floats(traces["predicted"]), chain))
    return Candidates(np.arange(predicted.shape[1], dtype=float), predicted)


def _until_plausible(experiment: Experiment, proposal_sd: float) -> Candidates:
    distances, spreads = floats(experiment.chains["distance"]), floats(experiment.chains["spread"])
    # Steps of 0.05 SD, widening to 2.5% beyond 2 SDs, until every anchor is plausible.
    widths = np.r_[np.arange(1, 40) / 20, np.round(2 * 1.025 ** np.arange(300), 2)]
    widths = widths[: np.searchsorted(widths, np.abs(distances).max()) + 1]
    predicted = np.empty((len(distances), len(widths)))
    for step, members in by_step(experiment, proposal_sd):
        kernel = kernel_for(distances[members], step, experiment.statistic, spreads[members])
        for k, answers in enumerate(first_within(kernel, distances[members], widths)):
            predicted[members, k] = summarise(answers, experiment.statistic, spreads[members])
    return Candidates(widths, predicted)


def _linear_pull(experiment: Experiment, weights: Floats) -> Candidates:
    predicted = floats(experiment.chains["distance"])[:, None] * weights
    if experiment.statistic == "log_mean":
        predicted += floats(experiment.chains["spread"])[:, None] * (1 - weights) ** 2 / 2
    return Candidates(weights, predicted)
