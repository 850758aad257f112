"""Simulate and fit the experiments of a `hidden_beliefs` study."""

from biaslab.experiments.hidden_beliefs.simulation import experiments
from biaslab.settings.hidden_beliefs import HiddenExperiments
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    job.write("experiments", experiments(job.settings(HiddenExperiments), job.seed, job.progress))


if __name__ == "__main__":
    run_step(run)
