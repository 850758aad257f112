"""The tables of a `design` study."""

from biaslab.experiments.design.information import information_table, pair_table
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    layout = job.read("layout", ["candidate", "part"])
    information = information_table(job.read("gains", ["candidate"]), layout)
    job.write("procedure", layout)
    job.write("information", information)
    job.write("candidate_pairs", pair_table(information))


if __name__ == "__main__":
    run_step(run)
