"""The best number of iterations by cost ratio: exact, and in the paper's closed form."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from biaslab.chains.stopping import GeometricDecay, optimal_iterations


def exact_optimum(traces: pd.DataFrame, cost_ratios: Sequence[float]) -> pd.DataFrame:
    costs = np.unique(cost_ratios)
    tables = []
    for distance, trace in traces.groupby("distance"):
        best = optimal_iterations(trace["error"].to_numpy(), costs)
        bias = trace["bias"].to_numpy()[best]
        columns = {"distance": distance, "cost_ratio": costs, "iterations": best, "bias": bias}
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def closed_form_optimum(traces: pd.DataFrame, optimum: pd.DataFrame) -> pd.DataFrame:
    """The optimum if the gap, the error above its limit, decayed as `size·rate^i`."""
    tables = []
    for distance, trace in traces.groupby("distance"):
        gaps = trace["error"].to_numpy() - trace["error"].iloc[-1]
        decay = GeometricDecay.fit(gaps)
        rows = optimum[optimum["distance"] == distance]
        costs = rows["cost_ratio"].to_numpy()
        tables.append(
            rows[["distance", "cost_ratio"]].assign(
                iterations=decay.iterations(costs),
                gap=decay.gap_left(costs),
                exact_iterations=rows["iterations"],
                exact_gap=gaps[rows["iterations"].to_numpy()],
                size=decay.size,
                rate=decay.rate if decay.size else np.nan,
            )
        )
    return pd.concat(tables, ignore_index=True)
