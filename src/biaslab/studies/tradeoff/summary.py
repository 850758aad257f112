"""The findings of a `tradeoff` study, in sentences."""

import numpy as np
import pandas as pd

from biaslab.arrays import Bools
from biaslab.report import prose
from biaslab.report.prose import Section, number
from biaslab.studies.job import Job
from biaslab.studies.tradeoff.settings import TradeoffStudy

_FEW_ITERATIONS = 10
_SMALL_LOSS = 0.02
_SHARES = (0.1, 0.01, 0.001)


def decay_section(study: TradeoffStudy, traces: pd.DataFrame) -> Section:
    distances = np.unique(traces["distance"])
    rows = []
    for distance in distances[distances > 0]:
        bias = traces.loc[traces["distance"] == distance, "bias"].to_numpy()
        rows.append([number(distance), *(_first(bias <= share * bias[0]) for share in _SHARES)])
    header = ["Distance (prior SDs)", *(f"Until {100 * share:g}% is left" for share in _SHARES)]
    return Section(
        "How the bias decays",
        [
            "The table counts the iterations that the bias takes to fall. Under geometric decay, "
            "each tenfold fall takes as many as the last. That holds once the chain is near the "
            "belief. A far anchor first closes in a straight line.",
            prose.table(header, rows),
        ],
        figures=["bias_decay", "trajectories"],
        methods=[
            "We modelled adjustment as a Metropolis-Hastings chain (Lieder, Griffiths & Goodman, "
            f"2012) that starts at the mean of a normal prior with SD {study.prior_sd:g}.",
            f"The likelihood had SD {study.likelihood_sd:g} and proposals had SD "
            f"{study.proposal_sd:g}; the paper states neither, so these values are ours.",
            f"The belief then had SD {number(study.belief_sd)}, and its mean lay "
            f"{prose.joined(f'{d:g}' for d in distances)} prior SDs from the anchor.",
            "The distribution of the estimate was computed on a grid, without sampling.",
        ],
        citations=[prose.ANCHORING_PAPER],
    )


def optimum_section(optimum: pd.DataFrame, closed: pd.DataFrame) -> Section:
    most = optimum.groupby("cost_ratio")["iterations"].max()
    ends = optimum[optimum["cost_ratio"].isin([most.index[0], most.index[-1]])]
    gap = (closed["iterations"] - optimum["iterations"]).abs()
    worst = optimum.iloc[int(gap.argmax())]
    findings = [
        f"At a cost ratio of {number(cost)}, the best number of iterations is "
        f"{_span(rows['iterations'])}, which leaves a bias of {_span(rows['bias'])}."
        for cost in np.unique(ends["cost_ratio"])
        for rows in [ends[ends["cost_ratio"] == cost]]
    ]
    findings += [
        _from_which_cost(most <= _FEW_ITERATIONS, f"{_FEW_ITERATIONS} iterations"),
        _from_which_cost(most == 0, "answering with the anchor"),
        f"The closed form differs from the exact optimum by {number(gap.mean(), 2)} iterations on "
        f"average, and by {number(gap.max(), 2)} at most (distance {number(worst['distance'])}, "
        f"cost ratio {number(worst['cost_ratio'])}).",
    ]
    return Section(
        "When it is rational to stop",
        ["Ranges are over the distances.", prose.bullets(findings)],
        figures=["optimal_iterations", "optimal_bias", "closed_form"],
        methods=[
            "For each cost ratio, the best number of iterations was the global minimum of the "
            "expected absolute error plus the cost of the iterations.",
            "The closed form took the error above its limit to decay geometrically, fitted by "
            "least squares on its logarithm.",
        ],
    )


def prediction_section(study: TradeoffStudy, predictions: pd.DataFrame) -> Section:
    rows = []
    for predictability in np.unique(predictions["predictability"]):
        curve = predictions[predictions["predictability"] == predictability]
        best = curve["accuracy"].iloc[0]
        bearable = curve.loc[curve["accuracy"] >= best - _SMALL_LOSS, "bias"].max()
        rows.append([number(predictability), number(best), number(bearable)])
    header = ["Predictability", "Accuracy without bias", f"Bias that costs at most {_SMALL_LOSS}"]
    return Section(
        "What bias costs in binary predictions",
        [
            "The paper's caption can be read in two ways. We take one prediction to be the "
            "majority of all samples. One prediction per sample would make accuracy a straight "
            "line in the bias, which contradicts the paper's text.",
            prose.table(header, rows),
        ],
        figures=["binary_prediction"],
        methods=[
            f"A binary prediction was the majority of {prose.counted(study.samples, 'sample')} "
            "from the biased belief, with a coin flip on a tie."
        ],
    )


def _first(holds: Bools) -> str:
    return str(holds.argmax()) if holds.any() else f"over {len(holds) - 1}"


def _span(values: "pd.Series[float]") -> str:
    low, high = number(values.min()), number(values.max())
    return low if low == high else f"{low} to {high}"


def _from_which_cost(holds: "pd.Series[bool]", policy: str) -> str:
    if not holds.any():
        return f"At every cost ratio tried, some distance calls for more than {policy}."
    cost = number(holds.index[holds].min())
    return f"From a cost ratio of {cost} up, no distance calls for more than {policy}."


def write(job: Job) -> None:
    """The summary of a `tradeoff` study."""
    study = job.settings(TradeoffStudy)
    sections = [
        decay_section(study, job.read("traces")),
        optimum_section(job.read("optimal_iterations"), job.read("closed_form")),
        prediction_section(study, job.read("binary_prediction")),
    ]
    job.write("summary", prose.page(job.study, sections))
