"""The summary of a `hard_problems` study."""

from biaslab import prose
from biaslab.experiments.hard_problems.summary import sections
from biaslab.settings.hard_problems import HardProblemsStudy
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    study = job.settings(HardProblemsStudy)
    found = sections(study, job.read("optimal_stops"), job.read("verdicts"))
    job.write_text("summary", prose.page(job.study, found))


if __name__ == "__main__":
    run_step(run)
