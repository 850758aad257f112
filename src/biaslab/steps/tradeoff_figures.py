"""The figures of a `tradeoff` study."""

from biaslab.plots import tradeoff
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    optimum, distribution = job.read("optimal_iterations"), job.read("distribution")
    iterations = int(distribution["iteration"].max())
    job.save("bias_decay", tradeoff.bias_decay(job.read("traces"), iterations))
    job.save("trajectories", tradeoff.trajectories(job.read("trajectories"), distribution))
    job.save("optimal_iterations", tradeoff.optimal_iterations(optimum))
    job.save("optimal_bias", tradeoff.optimal_bias(optimum))
    job.save("closed_form", tradeoff.closed_form(job.read("closed_form")))
    job.save("binary_prediction", tradeoff.binary_prediction(job.read("binary_prediction")))


if __name__ == "__main__":
    run_step(run)
