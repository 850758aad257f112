"""The fit to single answers on published data: the ranking, CPU time and peak memory.

    python benchmarks/answers_data.py many_labs FILE [copies]
    python benchmarks/answers_data.py many_labs_typed FILE
    python benchmarks/answers_data.py spicer FILE

`copies` repeats the people, to time a larger study.
"""

import resource
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from biaslab.studies.anchoring.answers import results
from biaslab.studies.anchoring.answers.predicted import distribution_table
from biaslab.studies.anchoring.answers.settings import AnswerPriors
from biaslab.studies.anchoring.answers.study import fit_conditions
from biaslab.studies.anchoring.experiment import load_experiment
from biaslab.studies.anchoring.settings import AnchoringSetup

BELIEFS = Path(__file__).parents[1] / "data" / "anchoring" / "many_labs_beliefs.csv"


def experiments(name, rows):
    if name == "spicer":
        for label, part in rows.groupby("experiment"):
            beliefs = part[["item", "truth"]].rename(columns={"truth": "mean"})
            yield (
                f"experiment {label}",
                load_experiment(part, beliefs, AnchoringSetup(belief_sd=10)),
            )
        return
    model = AnchoringSetup(scale="log")
    if name == "many_labs_typed":
        rows = rows.assign(estimate=rows["typed"])
        model = AnchoringSetup(scale="log", outliers={"keep_above": 0})
    yield name, load_experiment(rows, pd.read_csv(BELIEFS), model)


if __name__ == "__main__":
    name, path, *copies = sys.argv[1:]
    rows = pd.read_csv(path, dtype=str)
    copied = range(int(copies[0]) if copies else 1)
    rows = pd.concat(rows.assign(participant=rows["participant"] + f"/{k}") for k in copied)
    for label, experiment in experiments(name, rows):
        start = time.process_time()
        fitted = fit_conditions(experiment, AnswerPriors(), 1.0, np.random.default_rng(0))
        evidence, posteriors = results.evidence_table(fitted), results.posterior_table(fitted)
        results.people_table(fitted)
        distribution_table(experiment, fitted, np.zeros(len(experiment.cells), int), 1.0)
        seconds = time.process_time() - start
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{label}: {len(experiment.rows):,} answers, {seconds:.1f} s, {megabytes:.0f} MB")
        table = posteriors.pivot(index="model", columns="parameter", values="estimate")
        table = evidence[["model", "difference", "difference_se"]].join(table, on="model")
        print(table.round(4).to_string(index=False, na_rep=""))
