"""The summary of a `hidden_beliefs` study."""

from biaslab import prose
from biaslab.experiments.hidden_beliefs.summary import sections
from biaslab.settings.hidden_beliefs import HiddenBeliefsStudy
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    study = job.settings(HiddenBeliefsStudy)
    found = sections(study, job.read("experiments"), job.read("designs"))
    job.write_text("summary", prose.page(job.study, found, simulated=True))


if __name__ == "__main__":
    run_step(run)
