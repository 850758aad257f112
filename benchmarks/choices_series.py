"""The chapter's procrastination series for both models, in process."""

import statistics
import time
from pathlib import Path

import pandas as pd
import yaml

import biaslab

ROOT = Path(__file__).parents[1]
TARGET_MS = 100


def main():
    study = yaml.safe_load((ROOT / "config.yaml").read_text("utf-8"))["studies"]["procrastination"]
    choices = pd.read_csv(ROOT / study["choices"])
    series, times = biaslab.posterior_series, []
    for _ in range(21):
        start = time.process_time()
        for model in study["models"].values():
            series(biaslab.procrastination(deadline=8), choices, study["priors"] | model)
        times.append(1000 * (time.process_time() - start))
    print("Both models, 240 hypotheses, CPU time")
    print(f"first call    {times[0]:6.0f} ms")
    print(f"median of 20  {statistics.median(times[1:]):6.0f} ms (target {TARGET_MS})")


if __name__ == "__main__":
    main()
