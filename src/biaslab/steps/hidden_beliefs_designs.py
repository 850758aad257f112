"""Judge the designs of a `hidden_beliefs` study."""

from biaslab.experiments.hidden_beliefs.designs import designs
from biaslab.settings.hidden_beliefs import HiddenCriteria
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    job.write("designs", designs(job.read("experiments"), job.settings(HiddenCriteria)))


if __name__ == "__main__":
    run_step(run)
