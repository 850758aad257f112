"""The summary of a `tradeoff` study."""

from biaslab import prose
from biaslab.anchoring.tradeoff.summary import decay_section, optimum_section, prediction_section
from biaslab.settings.tradeoff import TradeoffStudy
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    study = job.settings(TradeoffStudy)
    sections = [
        decay_section(study, job.read("traces")),
        optimum_section(job.read("optimal_iterations"), job.read("closed_form")),
        prediction_section(study, job.read("binary_prediction")),
    ]
    job.write_text("summary", prose.page(job.study, sections))


if __name__ == "__main__":
    run_step(run)
