"""When each chain of an `anchoring` study should stop, at every cost ratio."""

from biaslab.anchoring.policy import stopping_table
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    job.write("optimal_iterations", stopping_table(job.read("traces")))


if __name__ == "__main__":
    run_step(run)
