"""A `choices` study's summary and figures, after a test has changed some of its tables."""

from io import BytesIO

from biaslab.report.reading import question_and_answer
from biaslab.studies.choices.shown import Shown
from biaslab.studies.choices.summary import facts
from biaslab.tables.results import write_result


def job_of(study, **tables):
    inputs = dict(study._stored)
    for name, table in tables.items():
        write_result(table, file := BytesIO())
        inputs[name] = [file.getvalue()]
    return study._job(study._steps[-1], {}, inputs)


def shown(study, **tables):
    return Shown(job_of(study, **tables), study._settings)


def summary(study, **tables):
    """Without figures, which take most of the time."""
    facts.write(job := job_of(study, **tables))
    return job.made["summary"]


def answer(study, **tables):
    return question_and_answer(summary(study, **tables)).answer
