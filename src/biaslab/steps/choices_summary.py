"""The summary of a `choices` study."""

from biaslab import prose
from biaslab.choices.methods import data_section, models_section
from biaslab.choices.summary import comparison_section, parameter_section, series_section
from biaslab.settings.choices import ChoicesStudy
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    study = job.settings(ChoicesStudy)
    sections = [
        data_section(study, job.read("observations")),
        models_section(study),
        series_section(study, job.read("trends")),
        comparison_section(study, job.read("comparison"), job.read("held_out")),
        parameter_section(study, job.read("parameters")),
    ]
    job.write_text("summary", prose.page(job.study, sections, study.simulated, study.source))


if __name__ == "__main__":
    run_step(run)
