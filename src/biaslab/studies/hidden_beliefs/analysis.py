"""The steps that make the tables of a `hidden_beliefs` study."""

from biaslab.studies.hidden_beliefs.designs import designs
from biaslab.studies.hidden_beliefs.settings import HiddenCriteria, HiddenExperiments
from biaslab.studies.hidden_beliefs.simulation import experiments
from biaslab.studies.job import Job


def hidden_beliefs_experiments(job: Job) -> None:
    """Simulate and fit the experiments of a `hidden_beliefs` study."""
    job.write("experiments", experiments(job.settings(HiddenExperiments), job.seed, job.progress))


def hidden_beliefs_designs(job: Job) -> None:
    """Judge the designs of a `hidden_beliefs` study."""
    job.write("designs", designs(job.read("experiments"), job.settings(HiddenCriteria)))
