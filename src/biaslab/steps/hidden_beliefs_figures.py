"""The figures of a `hidden_beliefs` study."""

from biaslab.plots.hidden_beliefs import costs_without_controls, designs_without_controls
from biaslab.settings.hidden_beliefs import HiddenCriteria
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    criteria = job.settings(HiddenCriteria)
    job.save("designs_without_controls", designs_without_controls(job.read("designs"), criteria))
    job.save("costs_without_controls", costs_without_controls(job.read("experiments")))


if __name__ == "__main__":
    run_step(run)
