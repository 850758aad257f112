"""The exact chain from each anchor of an `anchoring` study, by iteration."""

from biaslab.anchoring.traces import trace_table
from biaslab.settings.anchoring import AnchoringData
from biaslab.steps.anchoring_data import load_experiment
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    data = job.settings(AnchoringData)
    job.write("traces", trace_table(load_experiment(data.estimates, data.beliefs, data)))


if __name__ == "__main__":
    run_step(run)
