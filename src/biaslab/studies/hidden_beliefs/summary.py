"""The facts that the summary of a `hidden_beliefs` study states."""

import pandas as pd

from biaslab.report.templates import write_summary
from biaslab.studies.hidden_beliefs.designs import scored
from biaslab.studies.hidden_beliefs.joint import EDGES
from biaslab.studies.hidden_beliefs.settings import MISPLACEMENT, HiddenBeliefsStudy
from biaslab.studies.hidden_beliefs.simulation import TRIMMED
from biaslab.studies.job import Job


def write(job: Job) -> None:
    designs, experiments = job.read("designs"), scored(job.read("experiments"))
    by_stuck = experiments.groupby(experiments["stuck"] > 0)
    means = by_stuck[["covered", "centre_error", "midpoint_error"]].mean()
    write_summary(
        job,
        "hidden_beliefs",
        simulated=True,
        study=job.settings(HiddenBeliefsStudy),
        designs=designs,
        least=_least_demanding(designs),
        worst=designs.iloc[int(designs["coverage"].argmin())],
        stuck=means.assign(experiments=by_stuck.size()).reset_index(),
        misplacement=MISPLACEMENT,
        bins=len(EDGES) + 1,
        trimmed=TRIMMED,
    )


def _least_demanding(designs: pd.DataFrame) -> pd.DataFrame:
    """The smallest plan that works at every lopsidedness, which no experimenter can choose."""
    plan = ["people", "items", "distance"]
    working = designs[designs.groupby(plan)["works"].transform("all")]
    return working.merge(working[plan].sort_values(plan).head(1))
