"""Sampled chains, and the exact distribution that they come from."""

from biaslab.anchoring.tradeoff.traces import distribution, settling_time, trajectories
from biaslab.settings.tradeoff import Trajectories
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    chains = job.settings(Trajectories)
    iterations = settling_time(job.read("traces"))
    job.write("trajectories", trajectories(chains, iterations, job.rng()))
    job.write("distribution", distribution(chains, iterations))


if __name__ == "__main__":
    run_step(run)
