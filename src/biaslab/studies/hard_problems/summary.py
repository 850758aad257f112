"""The facts that the summary of a `hard_problems` study states."""

import numpy as np
import pandas as pd

from biaslab.report.templates import write_summary
from biaslab.studies.hard_problems.optimum import SAME_BIAS
from biaslab.studies.hard_problems.settings import (
    BATCHES,
    LOSS_NAMES,
    SHAPE_NAMES,
    HardProblemsStudy,
)
from biaslab.studies.job import Job

_VERDICTS = ["more", "same", "less", "unclear"]


def write(job: Job) -> None:
    study = job.settings(HardProblemsStudy)
    stops, verdicts = job.read("optimal_stops"), job.read("verdicts")
    shown = stops[np.isclose(stops["cost_ratio"], study.shown_cost_ratio, rtol=1e-12, atol=0)]
    against = verdicts[verdicts["verdict"] == "less"]
    # A problem is harder by its shape, or by its dimensions with fixed or with summed stakes.
    way = verdicts["stakes"].where(verdicts["harder_by"] == "dimensions", "unusual").rename("way")
    counts = pd.crosstab([way, verdicts["loss"]], verdicts["verdict"])
    counts = counts.reindex(columns=_VERDICTS, fill_value=0)
    totals = counts.groupby("way").sum().assign(all=lambda table: table.sum(axis=1))
    write_summary(
        job,
        "hard_problems",
        study=study,
        shapes=SHAPE_NAMES,
        shape_names=[SHAPE_NAMES[shape] for shape in study.shapes],
        losses=LOSS_NAMES,
        batches=BATCHES,
        same_bias=SAME_BIAS,
        counts=counts.reset_index(),
        totals=totals.assign(mostly=totals["more"] > totals["all"] / 2).to_dict("index"),
        against=against.loc[(against["bias"] - against["easy_bias"]).sort_values().index],
        stop=shown.set_index(["shape", "loss", "stakes", "dimensions"]).to_dict("index"),
        largest=shown[shown["dimensions"] == max(study.dimensions)],
        optima=len(stops),
        later=stops["later_optimum"].value_counts().to_dict(),
    )
