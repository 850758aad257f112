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
    """At the exact optimum's cost ratios, the answer if the bias decayed as `size·rate^i`."""
    tables = []
    for distance, trace in traces.groupby("distance"):
        decay = GeometricDecay.fit(trace["bias"].to_numpy())
        rows = optimum.loc[optimum["distance"] == distance, ["distance", "cost_ratio"]]
        costs = rows["cost_ratio"].to_numpy()
        tables.append(
            rows.assign(
                iterations=decay.iterations(costs),
                bias=decay.gap_left(costs),
                size=decay.size,
                rate=decay.rate,
            )
        )
    return pd.concat(tables, ignore_index=True)
