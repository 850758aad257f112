"""The summary of a `design` study."""

from biaslab import prose
from biaslab.experiments.design.summary import sections
from biaslab.settings.design import DesignStudy
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    labels = ("candidate", "part", "first", "second")
    tables = (job.read(name, labels) for name in ("information", "candidate_pairs", "procedure"))
    found = sections(job.settings(DesignStudy), *tables)
    job.write_text("summary", prose.page(job.study, found, simulated=True))


if __name__ == "__main__":
    run_step(run)
