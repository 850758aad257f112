"""The figure of a `design` study."""

from biaslab.plots.design import information
from biaslab.settings.design import DesignDisplay
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    shown, table = job.settings(DesignDisplay), job.read("information", ["candidate"])
    job.save("information", information(table, shown.about, shown.is_anchoring))


if __name__ == "__main__":
    run_step(run)
