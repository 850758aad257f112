"""The figure of a `planning_cost` study."""

from biaslab.plots.planning_cost import two_biases
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    job.save("two_biases", two_biases(job.read("optimal_iterations"), job.read("optimal_bounds")))


if __name__ == "__main__":
    run_step(run)
