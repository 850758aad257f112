"""The summary of a `recovery` study."""

from biaslab import prose
from biaslab.experiments.recovery.summary import sections
from biaslab.settings.recovery import RecoveryStudy
from biaslab.steps.job import Job, run_step

_TABLES = ("procedure", "recovery", "calibration", "confusion", "power", "sample_size")


def run(job: Job) -> None:
    tables = {name: job.read(name, ["part", "fitted_model", "contrast"]) for name in _TABLES}
    found = sections(job.settings(RecoveryStudy), tables)
    job.write_text("summary", prose.page(job.study, found, simulated=True))


if __name__ == "__main__":
    run_step(run)
