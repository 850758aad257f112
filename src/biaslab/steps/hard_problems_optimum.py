"""Where the chains of a `hard_problems` study should stop."""

from biaslab.experiments.hard_problems.optimum import optimal_stops, verdicts
from biaslab.settings.hard_problems import HardCosts
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    stops = optimal_stops(job.read("batch_means"), job.read("problems"), job.settings(HardCosts))
    job.write("optimal_stops", stops)
    job.write("verdicts", verdicts(stops))


if __name__ == "__main__":
    run_step(run)
