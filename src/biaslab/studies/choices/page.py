"""The step that writes the summary of a `choices` study."""

from biaslab.report import prose
from biaslab.studies.choices.extra_sections import extra_sections
from biaslab.studies.choices.group import summary as group
from biaslab.studies.choices.methods import data_section, models_section
from biaslab.studies.choices.settings import ChoicesStudy
from biaslab.studies.choices.summary import comparison_section, parameter_section, series_section
from biaslab.studies.job import Job


def write(job: Job) -> None:
    """The summary of a `choices` study."""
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
    notes = list(job.read("notes", ["note"])["note"])
    job.write("summary", prose.page(job.study, sections, study.simulated, study.source, notes))
