"""CPU time to read and check a million simulated rows, beside a bare `pandas.read_csv`."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from biaslab.settings.files import TableFile
from biaslab.tables.choices import read_choices
from biaslab.tables.estimates import read_estimates

ROWS = 1_000_000


def simulated_tables():
    rng, row = np.random.default_rng(0), np.arange(ROWS)
    design = {"participant": row // 20, "item": row % 20, "anchor": rng.choice([20, 900], ROWS)}
    typed = [f"{value:,}" for value in rng.integers(1, 5000, ROWS) * 100]
    yield "typed estimates", read_estimates, design | {"estimate": typed}
    yield "estimates, all distinct", read_estimates, design | {"estimate": rng.normal(0, 99, ROWS)}
    steps = {"participant": row // 2000, "episode": row // 10 % 200, "step": row % 10}
    outcomes = {"action": rng.integers(2, size=ROWS), "reward": rng.integers(2, size=ROWS)}
    yield "choices", read_choices, steps | outcomes
    start = pd.Timestamp("2024-01-01")
    days = start + pd.to_timedelta(rng.integers(40 * 86400, size=ROWS), unit="s")
    dates = {"start": start, "deadline": "2024-02-01", "day": days}
    yield "submissions with times", read_choices, {"participant": row // 5} | dates


def seconds(function, argument):
    began = time.process_time()
    function(argument)
    return time.process_time() - began


def main():
    print(f"{'table':26}{'seconds':>8}{'x read_csv':>12}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, read, columns in simulated_tables():
            pd.DataFrame(columns).to_csv(path, index=False)
            ours = seconds(read, TableFile(path=path))
            print(f"{name:26}{ours:8.1f}{ours / seconds(pd.read_csv, path):12.1f}")


if __name__ == "__main__":
    main()
