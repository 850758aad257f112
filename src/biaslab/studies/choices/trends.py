"""The typical course of each quantity over people, small enough to draw."""

import numpy as np
import pandas as pd

from biaslab.arrays import Floats

MOST_POINTS = 60


def trend_table(series: pd.DataFrame, only_last: bool = False) -> pd.DataFrame:
    """Quartiles over people at common steps. A person counts with their latest value so far."""
    seen = np.unique(series["step"])
    steps = seen[np.unique(np.linspace(0, len(seen) - 1, MOST_POINTS).round().astype(int))]
    steps = steps[-1:] if only_last else steps
    parts = []
    for (model, quantity), rows in series.groupby(["model", "quantity"], sort=False):
        step = rows["step"].to_numpy()
        person = np.cumsum(step == 0) - 1
        stride = int(seen[-1]) + 1
        wanted = np.arange(person[-1] + 1)[:, None] * stride + steps
        latest = np.searchsorted(person * stride + step, wanted, side="right") - 1
        columns = _quartiles(rows["value"].to_numpy()[latest])
        parts.append(pd.DataFrame({"model": model, "quantity": quantity, "step": steps, **columns}))
    return pd.concat(parts, ignore_index=True)


def _quartiles(values: Floats) -> dict[str, Floats]:
    """Of each column's known values. `np.nanquantile` would turn infinite ones into NaN."""
    ordered, known = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)
    columns = np.arange(values.shape[1])
    quartiles = {}
    for name, share in (("median", 0.5), ("low", 0.25), ("high", 0.75)):
        position = np.maximum(known - 1, 0) * share
        below, above = (ordered[f(position).astype(int), columns] for f in (np.floor, np.ceil))
        part = np.where(position % 1 > 0, position % 1, 0.5)
        quartiles[name] = below * (1 - part) + above * part
    return {**quartiles, "participants": known}
