"""The facts that the summary of a `tradeoff` study states."""

import pandas as pd

from biaslab.report.templates import write_summary
from biaslab.studies.job import Job
from biaslab.studies.tradeoff.settings import TradeoffStudy

_FEW_ITERATIONS = 10
_SMALL_LOSS = 0.02
_SHARES = (0.1, 0.01, 0.001)


def write(job: Job) -> None:
    optimum, closed = job.read("optimal_iterations"), job.read("closed_form")
    costs = optimum["cost_ratio"].unique()
    most = optimum.groupby("cost_ratio")["iterations"].max()
    misses = optimum.assign(miss=(closed["iterations"] - optimum["iterations"]).abs())
    write_summary(
        job,
        "tradeoff",
        study=job.settings(TradeoffStudy),
        distances=optimum["distance"].unique(),
        cheapest=optimum[optimum["cost_ratio"] == costs.min()],
        dearest=optimum[optimum["cost_ratio"] == costs.max()],
        # The least cost at which no distance calls for more than so many iterations.
        enough={n: min(most.index[most <= n], default=None) for n in (_FEW_ITERATIONS, 0)},
        shares=_SHARES,
        decay=_decay(job.read("traces")),
        mean_miss=misses["miss"].mean(),
        worst=misses.iloc[int(misses["miss"].argmax())],
        small_loss=_SMALL_LOSS,
        predictions=_bearable(job.read("binary_prediction")),
    )


def _decay(traces: pd.DataFrame) -> pd.DataFrame:
    """The iterations until each share of the bias is left."""
    rows = []
    for distance, trace in traces[traces["distance"] > 0].groupby("distance"):
        bias = trace["bias"].to_numpy()
        reached = [bias <= share * bias[0] for share in _SHARES]
        rows.append([distance, *(r.argmax() if r.any() else f"over {len(r) - 1}" for r in reached)])
    return pd.DataFrame(rows, columns=["distance", *_SHARES])


def _bearable(predictions: pd.DataFrame) -> pd.DataFrame:
    """The accuracy without bias, and the largest bias that costs little of it."""
    best = predictions.groupby("predictability")["accuracy"].transform("first")
    cheap = predictions[predictions["accuracy"] >= best - _SMALL_LOSS]
    return cheap.groupby("predictability", as_index=False).agg({"accuracy": "first", "bias": "max"})
