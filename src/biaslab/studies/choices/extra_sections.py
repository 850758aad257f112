"""The sections that only some `choices` summaries have."""

from collections.abc import Iterator

from biaslab.report.prose import Section
from biaslab.studies.choices.extras import is_gridworld, models_of_both_bounds
from biaslab.studies.choices.myopia.summary import bounds_section
from biaslab.studies.choices.settings import ChoicesStudy
from biaslab.studies.choices.simulated_settings import Simulation
from biaslab.studies.choices.simulated_summary import simulation_section
from biaslab.studies.choices.variations import last_note
from biaslab.studies.choices.walks.summary import explanation_section, paths_section
from biaslab.studies.job import Job


def extra_sections(job: Job, study: ChoicesStudy) -> Iterator[Section]:
    note = last_note(study)
    if isinstance(study.choices, Simulation):
        yield simulation_section(study.choices)
    if is_gridworld(study):
        yield paths_section(job.read("paths"))
        yield explanation_section(job.read("explanations", ["favourite", "bias"]), note)
    if models_of_both_bounds(study):
        yield bounds_section(job.read("bounds"), job.read("exploration"), note)
