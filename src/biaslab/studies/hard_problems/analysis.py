"""The steps that make the tables of a `hard_problems` study."""

from biaslab.studies.hard_problems import curves
from biaslab.studies.hard_problems.optimum import optimal_stops, verdicts
from biaslab.studies.hard_problems.settings import HardChains, HardCosts
from biaslab.studies.job import Job


def hard_problems_chains(job: Job) -> None:
    """The chains of a `hard_problems` study."""
    settings = job.settings(HardChains)
    batches = curves.batch_means(settings, job.seed, job.progress)
    job.write("problems", curves.problems(settings))
    job.write("batch_means", batches)
    job.write("decay", curves.traces(batches))


def hard_problems_optimum(job: Job) -> None:
    """Where the chains of a `hard_problems` study should stop."""
    stops = optimal_stops(job.read("batch_means"), job.read("problems"), job.settings(HardCosts))
    job.write("optimal_stops", stops)
    job.write("verdicts", verdicts(stops))
