"""The facts that the summary of an `across_tasks` study states."""

from biaslab.report.templates import write_summary
from biaslab.studies.across_tasks.settings import AcrossTasksStudy
from biaslab.studies.choices.thresholds import VERDICT_FACTOR
from biaslab.studies.job import Job


def write(job: Job) -> None:
    study, sharing = job.settings(AcrossTasksStudy), job.read("sharing")
    write_summary(
        job,
        "across_tasks",
        study=study,
        simulated=study.simulated,
        source=study.source,
        whole=sharing.iloc[0],
        people=max(len(sharing) - 1, 1),
        agreement=job.read("agreement", ["first", "second"]).dropna(),
        typical=job.read("estimates", ["task"]).query("participant == '' and task != ''"),
        tasks=job.read("tasks", ["task"]).to_dict("records"),
        verdict_factor=VERDICT_FACTOR,
        citations=[c for part in study.tasks.values() for c in part.whole_model.model._citations],
    )
