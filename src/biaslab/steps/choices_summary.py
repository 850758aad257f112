"""The summary of a `choices` study."""

from biaslab import prose
from biaslab.choices.group import summary as group
from biaslab.choices.methods import data_section, models_section
from biaslab.choices.summary import comparison_section, parameter_section, series_section
from biaslab.settings.choices import ChoicesStudy
from biaslab.steps.choice_extras import extra_sections
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    study = job.settings(ChoicesStudy)
    comparison, parameters = job.read("comparison"), job.read("parameters")
    sections = [
        data_section(study, job.read("observations")),
        models_section(study),
        *extra_sections(job, study),
        series_section(study, job.read("trends")),
        comparison_section(study, comparison, job.read("held_out"), parameters),
        parameter_section(study, parameters),
    ]
    if study.group:
        labels = ["first", "second", "measure", "reason"]
        sections += group.group_sections(study, {n: job.read(n, labels) for n in group.TABLES})
    else:
        sections.append(group.left_out_section(comparison))
    job.write_text("summary", prose.page(job.study, sections, study.simulated, study.source))


if __name__ == "__main__":
    run_step(run)
