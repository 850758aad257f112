"""The figures of a `hard_problems` study."""

from biaslab.plots import hard_problems
from biaslab.settings.hard_problems import HardCosts
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    stops, cost_ratio = job.read("optimal_stops"), job.settings(HardCosts).shown_cost_ratio
    job.save("bias_by_dimension", hard_problems.bias_by_dimension(stops, cost_ratio))
    job.save("bias_by_shape", hard_problems.bias_by_shape(stops))
    job.save("decay_by_dimension", hard_problems.decay_by_dimension(job.read("decay")))


if __name__ == "__main__":
    run_step(run)
